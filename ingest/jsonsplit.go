package ingest

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// valueScanner finds where a JSON value ends, one byte at a time. It checks nothing else.
type valueScanner struct {
	depth, deepest    int
	inString, escaped bool
}

// ends takes the next byte and reports whether it lies after the value.
func (s *valueScanner) ends(c byte) bool {
	switch {
	case s.escaped:
		s.escaped = false
	case s.inString:
		s.escaped, s.inString = c == '\\', c != '"'
	case c == '"':
		s.inString = true
	case c == '{' || c == '[':
		if s.depth == 0 && s.deepest > 0 {
			return true
		}
		s.depth++
		s.deepest = max(s.deepest, s.depth)
	case s.depth == 0:
		return c == '}' || c == ']' || c == ',' || c == ':' || c <= ' '
	case c == '}' || c == ']':
		s.depth--
	}
	return false
}

// valueEnd returns the length and the nesting of the value that starts text.
func valueEnd(text string) (end, depth int) {
	var s valueScanner
	for end < len(text) && !s.ends(text[end]) {
		end++
	}
	return end, s.deepest
}

// members returns the values of a valid array, or the names and values of a valid object in turn.
func members(value string) []string {
	parts := make([]string, 0, 8)
	for rest := value[1 : len(value)-1]; ; {
		if rest = strings.TrimLeft(rest, " \t\r\n,:"); rest == "" {
			return parts
		}
		end, _ := valueEnd(rest)
		parts, rest = append(parts, rest[:end]), rest[end:]
	}
}

// arrayReader streams the values of JSON arrays, and objects outside any. Unlike json.Decoder it
// counts lines and bounds the size of a value.
type arrayReader struct {
	file    File
	source  *bufio.Reader
	line    int
	inArray bool
	value   []byte
}

// jsonValues yields each value, not yet decoded, with the line that it starts on.
func (t *textFile) jsonValues(ctx context.Context) lines {
	return func(yield func(line, error) bool) {
		s, err := t.open(ctx)
		if err != nil {
			yield(line{}, err)
			return
		}
		defer s.close()
		r := arrayReader{file: t.File, source: bufio.NewReaderSize(s, headBytes), line: 1}
		if start, _ := r.source.Peek(len(byteOrderMark)); string(start) == byteOrderMark {
			_, _ = r.source.Discard(len(start))
		}
		for {
			l, err := r.next()
			if (err == nil && l.number == 0) || !yield(l, err) || err != nil {
				return
			}
		}
	}
}

// next returns the next value, or a zero line at the end.
func (r *arrayReader) next() (line, error) {
	for {
		c, err := r.source.ReadByte()
		switch {
		case errors.Is(err, io.EOF) && !r.inArray:
			return line{}, nil
		case errors.Is(err, io.EOF):
			return line{}, fault.Inputf("%s:%d: the JSON array is not closed; the file may be cut off", r.file.Name, r.line)
		case err != nil:
			return line{}, readError(r.file, err)
		case c == '\n':
			r.line++
		case c <= ' ' || c == ',':
		case c == '[' && !r.inArray, c == ']' && r.inArray:
			r.inArray = !r.inArray
		case c == '{' || (r.inArray && c != '}' && c != ':'):
			_ = r.source.UnreadByte()
			return r.readValue()
		default:
			return line{}, fault.Inputf("%s:%d: not valid JSON: found %q where an array or an object should start", r.file.Name, r.line, c)
		}
	}
}

func (r *arrayReader) readValue() (line, error) {
	var s valueScanner
	first := r.line
	for r.value = r.value[:0]; ; {
		c, err := r.source.ReadByte()
		switch {
		case errors.Is(err, io.EOF) && s.depth == 0:
			return line{number: first, text: string(r.value)}, nil
		case errors.Is(err, io.EOF):
			return line{}, fault.Inputf("%s:%d: the JSON value is not closed; the file may be cut off", r.file.Name, first)
		case err != nil:
			return line{}, readError(r.file, err)
		case s.ends(c):
			return line{number: first, text: string(r.value)}, r.source.UnreadByte()
		case s.depth > maxNesting:
			return line{}, tooDeep(r.file, first)
		case len(r.value) == maxLineBytes:
			return line{}, tooLong(r.file, first, "JSON value, which should be one row,")
		case c == '\n' && s.inString:
			// From here on strings and structure cannot be told apart, and so neither can rows.
			return line{}, fault.Inputf("%s:%d: not valid JSON: a string is not closed", r.file.Name, r.line)
		case c == '\n':
			r.line++
		}
		r.value = append(r.value, c)
	}
}
