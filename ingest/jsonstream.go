package ingest

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// lenientReader turns what Python and people write into JSON of the same length: NaN and Infinity become empty
// strings, and a comma before a closing bracket, or outside any value, becomes a space.
type lenientReader struct {
	source            *bufio.Reader
	depth             int
	inString, escaped bool
}

const (
	lenientChunk     = 2048
	lenientLookahead = 256
)

func newLenientReader(source io.Reader) *lenientReader {
	return &lenientReader{source: bufio.NewReader(source)}
}

func (r *lenientReader) Read(p []byte) (int, error) {
	n := min(len(p), lenientChunk)
	ahead, err := r.source.Peek(n + lenientLookahead)
	if len(ahead) == 0 {
		return 0, err
	}
	n = min(n, len(ahead))
	for i := range n {
		if !r.inString {
			r.mend(ahead[i:])
		}
		r.inString = r.inString != (ahead[i] == '"' && !r.escaped)
		r.escaped = ahead[i] == '\\' && !r.escaped
	}
	return r.source.Read(p[:n])
}

// mend rewrites the start of text, which is outside any string.
func (r *lenientReader) mend(text []byte) {
	switch text[0] {
	case '[', '{':
		r.depth++
	case ']', '}':
		r.depth--
	case ',':
		next := bytes.TrimLeft(text[1:], " \t\r\n")
		if r.depth == 0 || (len(next) > 0 && (next[0] == ']' || next[0] == '}')) {
			text[0] = ' '
		}
	case 'N', 'I', '-':
		for _, word := range []string{"NaN", "Infinity", "-Infinity"} {
			if bytes.HasPrefix(text, []byte(word)) {
				copy(text, `""`+strings.Repeat(" ", len(word)-2))
			}
		}
	}
}

// jsonStream is a json.Decoder that knows its line and bounds the size of a value.
type jsonStream struct {
	*json.Decoder
	file     File
	source   io.Reader
	bytes    int64 // bytes and newlines count what the decoder has been given.
	newlines int
	rest     bytes.Buffer
}

// withJSON opens the file for one use, and words the decoder's errors.
func (t *textFile) withJSON(ctx context.Context, use func(*jsonStream) error) error {
	content, err := t.open(ctx)
	if err != nil {
		return err
	}
	defer content.close()
	source := newLenientReader(content)
	// An error here comes again with the first read.
	start, _ := source.source.Peek(len(byteOrderMark))
	if string(start) == byteOrderMark {
		copy(start, "   ")
	}
	s := &jsonStream{file: t.File, source: source}
	s.Decoder = json.NewDecoder(s)
	s.UseNumber()
	err = use(s)
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fault.Inputf("%s:%d: not valid JSON: %w", t.Name, s.nextLine(), err)
	}
	return readError(t.File, err)
}

func (s *jsonStream) Read(p []byte) (int, error) {
	if s.bytes-s.InputOffset() > maxLineBytes {
		return 0, tooLong(s.file, s.nextLine(), "JSON value, which should be one row,")
	}
	n, err := s.source.Read(p)
	s.bytes += int64(n)
	s.newlines += bytes.Count(p[:n], []byte("\n"))
	return n, err
}

// unread returns what the decoder has been given and has not used.
func (s *jsonStream) unread() []byte {
	s.rest.Reset()
	_, _ = s.rest.ReadFrom(s.Buffered())
	return s.rest.Bytes()
}

// lineBefore returns the line on which text starts, if it runs to the end of what the decoder has been given.
func (s *jsonStream) lineBefore(text []byte) int {
	return 1 + s.newlines - bytes.Count(text, []byte("\n"))
}

func (s *jsonStream) nextLine() int { return s.lineBefore(bytes.TrimLeft(s.unread(), ", \t\r\n")) }

var errStopped = errors.New("the caller wants no more values")

// jsonVisitor gets the dotted name of a member, alone and then with each of its items if it is a list.
type jsonVisitor func(name string, item line) bool

// item reads the next value as a whole. Its text is not decoded to UTF-8 yet.
func (s *jsonStream) item(name string, visit jsonVisitor) error {
	var raw json.RawMessage
	if err := s.Decode(&raw); err != nil {
		return err
	}
	number := s.lineBefore(s.unread()) - bytes.Count(raw, []byte("\n"))
	if !visit(name, line{number: number, text: string(raw)}) {
		return errStopped
	}
	return nil
}

// walk reads the next value piece by piece, so that a list of any length fits in memory.
func (s *jsonStream) walk(name string, visit jsonVisitor) error {
	first, err := s.Token()
	if _, ok := first.(json.Delim); !ok {
		return err
	}
	for err == nil && s.More() {
		if first == json.Delim('[') {
			err = s.item(name, visit)
		} else {
			err = s.member(name, visit)
		}
	}
	if err == nil {
		_, err = s.Token()
	}
	return err
}

func (s *jsonStream) member(parent string, visit jsonVisitor) error {
	key, err := s.Token()
	name := strings.TrimPrefix(fmt.Sprint(parent, ".", key), ".")
	switch {
	case err != nil:
		return err
	case !visit(name, line{}):
		return errStopped
	case len(name) > maxNameBytes:
		return s.Decode(new(json.RawMessage))
	}
	return s.walk(name, visit)
}

// jsonValues yields the items of lists, and objects outside any. If wrapper is not empty, it yields instead the
// items of the list that objects have under that name.
func (t *textFile) jsonValues(ctx context.Context, wrapper string) lines {
	return sequence(func(yield func(line) bool) error {
		visit := func(name string, item line) bool { return name != wrapper || item.text == "" || yield(item) }
		return t.withJSON(ctx, func(s *jsonStream) error {
			for s.More() {
				read := s.walk
				if wrapper == "" && s.unread()[0] != '[' {
					read = s.item
				}
				if err := read("", visit); err != nil {
					return err
				}
			}
			if _, err := s.Token(); !errors.Is(err, io.EOF) {
				return err
			}
			return nil
		})
	})
}
