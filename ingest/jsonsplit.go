package ingest

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// valueScanner finds where a JSON value ends. It checks nothing else.
type valueScanner struct {
	depth, deepest    int
	inString, escaped bool
	lines             int
	brokenString      bool // a line ends inside a string
}

// scan takes the value's next bytes, and returns how many of them belong to it.
func scan[T string | []byte](s *valueScanner, text T) int {
	for i := 0; i < len(text); i++ {
		if s.inString && !s.escaped {
			for i < len(text)-1 && !endsRun[text[i]] {
				i++
			}
		}
		switch c := text[i]; {
		case s.inString && c == '\n':
			s.brokenString = true
			return i
		case s.escaped:
			s.escaped = false
		case s.inString:
			s.escaped, s.inString = c == '\\', c != '"'
		case s.depth == 0 && s.deepest > 0:
			return i
		case c == '"':
			s.inString = true
		case c == '{' || c == '[':
			s.depth++
			s.deepest = max(s.deepest, s.depth)
		case s.depth == 0 && (c == '}' || c == ']' || c == ',' || c == ':' || c <= ' '):
			return i
		case c == '}' || c == ']':
			s.depth--
		case c == '\n':
			s.lines++
		}
	}
	return len(text)
}

// endsRun marks the bytes that matter inside a string.
var endsRun = [256]bool{'"': true, '\\': true, '\n': true}

// nestedTooDeep scans only a value that has enough brackets.
func nestedTooDeep(value string) bool {
	var s valueScanner
	if strings.Count(value, "{")+strings.Count(value, "[") > maxNesting {
		scan(&s, value)
	}
	return s.deepest > maxNesting
}

// members returns the values of an array, or the names and values of an object in turn. Where the
// text is not valid it returns those that come before the fault.
func members(value string) []string {
	parts := make([]string, 0, 8)
	for rest := value[1:]; ; {
		for rest != "" && (rest[0] <= ' ' || rest[0] == ',' || rest[0] == ':') {
			rest = rest[1:]
		}
		end := scan(&valueScanner{}, rest)
		if end == 0 {
			return parts
		}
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

	wrapper   string // the quoted name of the member that holds the rows, if objects wrap them
	inWrapper bool
	name      string // of the wrapping object's member whose value comes next
}

// jsonValues yields each value, not yet decoded, with the line that it starts on.
func (t *textFile) jsonValues(ctx context.Context, wrapper string) lines {
	return func(yield func(line, error) bool) {
		s, err := t.open(ctx)
		if err != nil {
			yield(line{}, err)
			return
		}
		defer s.close()
		r := arrayReader{file: t.File, source: bufio.NewReaderSize(s, headBytes), line: 1, wrapper: wrapper}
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
		case errors.Is(err, io.EOF) && !r.inArray && !r.inWrapper:
			return line{}, nil
		case errors.Is(err, io.EOF):
			return line{}, fault.Inputf("%s:%d: the JSON array is not closed; the file may be cut off", r.file.Name, r.line)
		case err != nil:
			return line{}, readError(r.file, err)
		case c == '\n':
			r.line++
		case c <= ' ' || c == ',':
		case r.wrapper != "" && !r.inArray:
			if err := r.unwrap(c); err != nil {
				return line{}, err
			}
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

// unwrap takes a byte of a wrapping object, and skips the members that do not hold the rows.
func (r *arrayReader) unwrap(c byte) error {
	switch {
	case c == '{' && !r.inWrapper, c == '}' && r.inWrapper:
		r.inWrapper, r.name = !r.inWrapper, ""
	case !r.inWrapper || c == ']':
		return fault.Inputf("%s:%d: not valid JSON: found %q outside the list %s", r.file.Name, r.line, c, r.wrapper)
	case c == ':':
	case c == '[' && r.name == r.wrapper:
		r.inArray, r.name = true, ""
	default:
		_ = r.source.UnreadByte()
		l, err := r.readValue()
		if err == nil && r.name == "" {
			r.name = l.text
			return nil
		}
		if err != nil || listOfObjects.MatchString(l.text) || r.name == r.wrapper {
			return fault.Inputf("%s:%d: the rows are in the list %s, but the member %.50s beside it may hold rows too, or is not valid; "+
				"give each list as a file of its own", r.file.Name, r.line, r.wrapper, r.name)
		}
		r.name = ""
	}
	return nil
}

func (r *arrayReader) readValue() (line, error) {
	var s valueScanner
	first := r.line
	for r.value = r.value[:0]; ; {
		switch _, err := r.source.Peek(1); {
		case errors.Is(err, io.EOF) && s.depth == 0:
			return line{number: first, text: string(r.value)}, nil
		case errors.Is(err, io.EOF):
			return line{}, fault.Inputf("%s:%d: the JSON value is not closed; the file may be cut off", r.file.Name, first)
		case err != nil:
			return line{}, readError(r.file, err)
		}
		chunk, _ := r.source.Peek(r.source.Buffered())
		n := scan(&s, chunk)
		r.value, r.line = append(r.value, chunk[:n]...), first+s.lines
		_, _ = r.source.Discard(n)
		switch {
		case s.deepest > maxNesting:
			return line{}, tooDeep(r.file, first)
		case len(r.value) > maxLineBytes:
			return line{}, tooLong(r.file, first, "JSON value, which should be one row,")
		case s.brokenString:
			// From here on strings and structure cannot be told apart, and so neither can rows.
			return line{}, fault.Inputf("%s:%d: not valid JSON: a string is not closed", r.file.Name, r.line)
		case n < len(chunk):
			return line{number: first, text: string(r.value)}, nil
		}
	}
}
