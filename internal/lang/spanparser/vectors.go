package spanparser

import (
	"bufio"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// ReadVectors reads word vectors in GloVe's text format. Of words that the parser does not tell
// apart, such as "The" and "the", the first is kept.
func ReadVectors(name string, r io.Reader) (map[string][]float32, error) {
	vectors := map[string][]float32{}
	lines := bufio.NewScanner(r)
	line := 1
	for ; lines.Scan(); line++ {
		fields := strings.Fields(lines.Text())
		if len(fields) == 0 {
			continue
		}
		if len(fields) != 1+VectorSize {
			return nil, fault.Inputf("%s:%d: the line has %d fields; it needs a word and %d numbers",
				name, line, len(fields), VectorSize)
		}
		vector := make([]float32, VectorSize)
		for i := range vector {
			x, err := strconv.ParseFloat(fields[1+i], 32)
			if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
				return nil, fault.Inputf("%s:%d: %q is not a finite number", name, line, fields[1+i])
			}
			vector[i] = float32(x)
		}
		if form, _ := appendForm(nil, fields[0]); vectors[string(form)] == nil {
			vectors[string(form)] = vector
		}
	}
	if err := lines.Err(); err != nil {
		return nil, fault.Inputf("%s:%d: %w", name, line, err)
	}
	return vectors, nil
}
