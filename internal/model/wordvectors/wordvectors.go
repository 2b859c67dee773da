// Package wordvectors reads word vectors in GloVe's text format: on each line a word and its numbers,
// with spaces between. It also takes the line of counts that word2vec and fastText put first, and gzip.
package wordvectors

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// maxLine is ample for 10,000 numbers.
const maxLine = 1 << 18

// Read returns the vectors of the words that are wanted, by the word in lower case, and their length.
// A word that is written in lower case wins over its other forms; of those, the first does.
func Read(ctx context.Context, path string, wanted func(string) bool) (_ map[string][]float32, width int, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, fault.Inputf("%w", err)
	}
	defer func() { _ = file.Close() }() // It was only read.
	buffered := bufio.NewReader(file)
	var text io.Reader = buffered
	if magic, _ := buffered.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		text, err = gzip.NewReader(buffered)
		if err != nil {
			return nil, 0, fault.Inputf("%s: %w", path, err)
		}
	}
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, maxLine)
	number := 0
	vectors := map[string][]float32{}
	for lines.Scan() && ctx.Err() == nil {
		number++
		fields := strings.FieldsFunc(strings.TrimPrefix(lines.Text(), "\uFEFF"), isSeparator)
		if len(fields) == 0 || (width == 0 && isHeader(fields)) {
			continue
		}
		if width == 0 {
			width = max(len(fields)-1, 2)
		}
		// A few of GloVe's words, such as ". . .", have spaces in them.
		words := len(fields) - width
		if words < 1 || (words > 1 && isNumber(fields[words-1]) && isNumber(fields[1])) {
			return nil, 0, fault.Inputf("%s:%d: the line has %d fields, where a word and %d numbers are expected",
				path, number, len(fields), width)
		}
		word := strings.ToLower(fields[0])
		if words > 1 || !wanted(word) || (vectors[word] != nil && word != fields[0]) {
			continue
		}
		vectors[strings.Clone(word)], err = numbers(fields[1:])
		if err != nil {
			return nil, 0, fault.Inputf("%s:%d: %w", path, number, err)
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil, 0, ctx.Err()
	case lines.Err() != nil:
		return nil, 0, fault.Inputf("%s:%d: %w", path, number+1, lines.Err())
	case len(vectors) == 0:
		return nil, 0, fault.Inputf("%s has no vector for any word of the corpus: "+
			"give a text file with a word and its numbers on each line", path)
	}
	return vectors, width, nil
}

// isSeparator takes only ASCII spaces, since some words of the published files are other white space.
func isSeparator(r rune) bool { return r == ' ' || r == '\t' }

func isHeader(fields []string) bool {
	return len(fields) == 2 && strings.Trim(fields[0]+fields[1], "0123456789") == ""
}

func isNumber(field string) bool {
	_, err := strconv.ParseFloat(field, 32)
	return err == nil
}

func numbers(fields []string) ([]float32, error) {
	vector := make([]float32, len(fields))
	for i, field := range fields {
		x, err := strconv.ParseFloat(field, 32)
		if err != nil || math.IsNaN(x-x) {
			return nil, fmt.Errorf("%.20q is not a finite number", field)
		}
		vector[i] = float32(x)
	}
	return vector, nil
}
