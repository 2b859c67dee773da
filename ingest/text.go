package ingest

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"iter"
	"strings"

	"golang.org/x/text/transform"

	"github.com/phrasemill/phrasemill/internal/fault"
)

const byteOrderMark = "\ufeff"

// textFile reads a file as lines of UTF-8.
type textFile struct {
	File
	head    string // head is the start of the content, in an encoding that agrees with ASCII.
	charset charset
	crEnds  bool // crEnds means that a lone carriage return ends a line.
}

// line is a line without its end, or one value of a JSON array.
type line struct {
	number  int
	text    string
	garbled bool // garbled means that the text is not in the file's encoding.
}

type lines = iter.Seq2[line, error]

func openText(file File, head []byte, encodingName string) (*textFile, error) {
	if err := refuseForeign(file, head); err != nil {
		return nil, err
	}
	set, err := declaredCharset(head, encodingName)
	if err != nil {
		return nil, err
	}
	if set.wide {
		// The head may end inside a character, which costs only that character.
		head, _ = set.encoding.NewDecoder().Bytes(head)
	}
	if isBinary(head) {
		return nil, fault.Inputf("%s:1: the file holds binary data, not text; "+
			"if it is text, name its encoding with %s", file.Name, encodingOption)
	}
	t := &textFile{File: file, charset: set, head: strings.TrimPrefix(string(head), byteOrderMark)}
	t.crEnds = !strings.Contains(t.head, "\n") && strings.Contains(t.head, "\r")
	return t, nil
}

// isBinary allows for a few stray control characters. Random bytes have them in one place of nine.
func isBinary(head []byte) bool {
	controls := 0
	for _, c := range head {
		if c < '\t' || ('\r' < c && c < ' ' && c != 0x1b) {
			controls++
		}
	}
	return controls > 8 && controls*16 > len(head)
}

// open returns the content in an encoding that agrees with ASCII.
func (t *textFile) open(ctx context.Context) (*stream, error) {
	s, err := openStream(ctx, t.File)
	if err == nil && t.charset.wide {
		s.Reader = transform.NewReader(s.Reader, t.charset.encoding.NewDecoder())
	}
	return s, err
}

// rawLines yields lines that are not decoded yet.
func (t *textFile) rawLines(ctx context.Context) lines {
	return sequence(func(yield func(line) bool) error {
		s, err := t.open(ctx)
		if err != nil {
			return err
		}
		defer s.close()
		scanner := bufio.NewScanner(s)
		scanner.Buffer(make([]byte, headBytes), maxLineBytes+len("\r\n"))
		if t.crEnds {
			scanner.Split(scanAnyLineEnd)
		}
		number := 1
		for ; scanner.Scan() && scanner.Err() == nil; number++ {
			// Files that were joined with cat keep each part's byte order mark, and DOS tools
			// end a file with Ctrl-Z.
			text := strings.TrimPrefix(strings.TrimRight(scanner.Text(), "\r\x1a"), byteOrderMark)
			if !yield(line{number: number, text: text}) {
				return nil
			}
		}
		if errors.Is(scanner.Err(), bufio.ErrTooLong) {
			return tooLong(t.File, number, "line")
		}
		return readError(t.File, scanner.Err())
	})
}

func tooLong(file File, line int, what string) error {
	return fault.Inputf("%s:%d: the %s is longer than the limit of %d MiB", file.Name, line, what, maxLineBytes>>20)
}

func tooWide(file File, line int) error {
	return fault.Inputf("%s:%d: there are more columns than the limit of %d", file.Name, line, maxColumns)
}

func scanAnyLineEnd(data []byte, atEOF bool) (advance int, token []byte, err error) {
	i := bytes.IndexAny(data, "\r\n")
	if i >= 0 && data[i] == '\r' && i+1 < len(data) && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

// decode converts raw lines to UTF-8.
func (t *textFile) decode(raw lines) lines {
	return func(yield func(line, error) bool) {
		convert := t.charset.converter()
		for l, err := range raw {
			l.text, l.garbled = convert(l.text)
			if !yield(l, err) {
				return
			}
		}
	}
}

func (t *textFile) lines(ctx context.Context) lines { return t.decode(t.rawLines(ctx)) }

func (t *textFile) garbledReason() string {
	const advice = "if the file is in another encoding, name it with --encoding"
	return "the line is not valid " + t.charset.name + " text; " + advice
}
