package thesaurus

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"
	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/phrasemill/phrasemill/internal/fault"
)

const (
	maxLineBytes = 1 << 20

	// The encoding is told from this much of a file's start.
	sniffBytes = 64 << 10
)

func openFile(path string) (Thesaurus, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.Inputf("opening the thesaurus: %w", err)
	}
	defer func() { _ = file.Close() }()
	content := bufio.NewReaderSize(file, sniffBytes)
	head, _ := content.Peek(sniffBytes) // An error comes again on reading.
	if !bytes.HasPrefix(head, []byte(storedMagic)) {
		return readText(path, content, isGBK(head))
	}
	data, err := io.ReadAll(content)
	if err != nil {
		return nil, fault.Inputf("reading the thesaurus: %w", err)
	}
	thesaurus, err := Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return thesaurus, nil
}

// isGBK reports whether a file that starts so is Chinese and no UTF-8. Nearly any bytes decode as GBK,
// but those of a European code page give few Chinese characters, among many letters.
func isGBK(head []byte) bool {
	if bytes.HasPrefix(head, []byte{0xff, 0xfe}) || bytes.HasPrefix(head, []byte{0xfe, 0xff}) {
		return false
	}
	var lines, damaged, balance int
	for line := range bytes.Lines(head) {
		lines++
		if !utf8.Valid(line) {
			damaged++
		}
	}
	text, _ := simplifiedchinese.GB18030.NewDecoder().Bytes(head) // It replaces what it cannot read.
	for _, r := range string(text) {
		if unicode.Is(unicode.Han, r) {
			balance += 3
		} else if unicode.IsLetter(r) {
			balance--
		}
	}
	return 2*damaged > lines && balance > 0
}

// readText reads Cilin or a list, as the first entry shows it to be.
func readText(path string, content io.Reader, gbk bool) (Thesaurus, error) {
	var decoder transform.Transformer = transform.Nop
	if gbk {
		decoder = simplifiedchinese.GB18030.NewDecoder()
	}
	lines := bufio.NewScanner(transform.NewReader(content, utf.BOMOverride(decoder)))
	lines.Buffer(nil, maxLineBytes)
	entries := list{}
	groups := &cilin{byWord: map[string][]int{}}
	number := 0
	var add func(string) error
	for lines.Scan() && lines.Err() == nil {
		number++
		// Some spreadsheets end lines with a lone carriage return.
		for i, line := range strings.Split(lines.Text(), "\r") {
			number += min(i, 1)
			switch {
			case gbk && strings.ContainsRune(line, utf8.RuneError):
				return nil, fault.Inputf("%s:%d: the line is not valid GBK, as the others are; "+
					"save the thesaurus as UTF-8 text", path, number)
			case !utf8.ValidString(line) || strings.ContainsRune(line, 0):
				return nil, fault.Inputf("%s:%d: the line is not valid UTF-8; save the thesaurus as UTF-8 text",
					path, number)
			case strings.TrimSpace(strings.Trim(line, "\ufeff\x1a")) == "" || strings.HasPrefix(line, "#"):
				continue
			case add == nil && cilinLine.MatchString(line):
				add = groups.add
			case add == nil:
				add = entries.add
			}
			if err := add(line); err != nil {
				return nil, fault.Inputf("%s:%d: %w", path, number, err)
			}
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fault.Inputf("%s:%d: the line is longer than the limit of %d bytes", path, number+1, maxLineBytes)
	case err != nil:
		return nil, fault.Inputf("reading the thesaurus: %w", err)
	case len(groups.groups) > 0:
		return groups, nil
	case len(entries) == 0:
		return nil, fault.Inputf("%s: the thesaurus lists no synonyms", path)
	}
	return entries, nil
}
