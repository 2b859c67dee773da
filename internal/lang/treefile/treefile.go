// Package treefile reads files of trees in Penn brackets.
package treefile

import (
	"bufio"
	"errors"
	"io"
	"iter"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/syntax"
)

// MaxBytes is the size of the largest tree, and of the longest line, that Read accepts.
const MaxBytes = 1 << 20

// Entry is one tree of a file.
type Entry struct {
	Line int          // where the tree starts, from 1
	Text string       // the brackets as written, with "\n" between lines
	Tree *syntax.Tree // not normalised
}

// Read yields the trees of r in order. A tree may span lines and a line may hold several trees.
// The text is UTF-8, or UTF-16 with a byte order mark. Anything between trees but white space is
// an error, unless the file is a report in CoreNLP's text format, whose other annotations are
// skipped. An error names the file and the line, counts as unreadable input, and ends the sequence.
func Read(name string, r io.Reader) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
		lines.Buffer(make([]byte, 64<<10), MaxBytes)
		s := splitter{name: name}
		for lines.Scan() && lines.Err() == nil {
			entries, err := s.add(lines.Text())
			for _, entry := range entries {
				if !yield(entry, nil) {
					return
				}
			}
			if err != nil {
				yield(Entry{}, err)
				return
			}
		}
		if err := s.finish(lines.Err()); err != nil {
			yield(Entry{}, err)
		}
	}
}

var (
	reportStart = regexp.MustCompile(`^(Document: ID=|Sentence #\d+ \(\d+ tokens)`)
	rootStart   = regexp.MustCompile(`^\((ROOT|TOP)(\s|\(|$)`)
)

// startsRoot spares most lines the regular expression.
func startsRoot(line string) bool {
	return (strings.HasPrefix(line, "(ROOT") || strings.HasPrefix(line, "(TOP")) && rootStart.MatchString(line)
}

// splitter gathers lines into trees by counting brackets.
type splitter struct {
	name    string
	line    int
	started bool // a line with text has been seen
	report  bool // the file is CoreNLP's text output
	depth   int
	first   int // the line of the open tree's first bracket
	open    strings.Builder
}

func (s *splitter) errorf(line int, format string, args ...any) error {
	return fault.Inputf("%s:%d: "+format, append([]any{s.name, line}, args...)...)
}

// add takes the next line and returns the trees that end on it.
func (s *splitter) add(line string) (entries []Entry, err error) {
	s.line++
	if s.depth == 0 {
		// Files that were joined with cat keep each part's byte order mark.
		line = strings.TrimPrefix(line, "\ufeff")
	}
	if !s.started && strings.TrimSpace(line) != "" {
		s.started = true
		s.report = reportStart.MatchString(line)
	}
	switch {
	case s.depth == 0 && s.report && !startsRoot(line):
		return nil, nil
	case !utf8.ValidString(line):
		return nil, s.errorf(s.line, "the line is not valid UTF-8; save the trees as UTF-8")
	case s.depth > 0 && startsRoot(line) && strings.TrimSpace(s.open.String()) != "(":
		return nil, s.errorf(s.first, "the tree lacks a closing bracket before the next one starts on line %d", s.line)
	}
	from := 0
	for i := range len(line) {
		switch c := line[i]; {
		case c == '(':
			if s.depth == 0 {
				from, s.first = i, s.line
			}
			s.depth++
			if s.depth > syntax.MaxDepth {
				return entries, s.errorf(s.first, "brackets are nested deeper than the limit of %d", syntax.MaxDepth)
			}
		case c == ')' && s.depth == 0:
			return entries, s.errorf(s.line, "a closing bracket has no opening one")
		case c == ')' && s.depth > 1:
			s.depth--
		case c == ')':
			s.depth = 0
			entry, err := s.close(line[from : i+1])
			if err != nil {
				return entries, err
			}
			entries = append(entries, entry)
		case s.depth == 0 && c != ' ' && (c < '\t' || c > '\r'):
			return entries, s.errorf(s.line, "%.60q is not a tree; the file may hold only trees in Penn brackets",
				line[i:])
		}
	}
	if s.depth > 0 {
		s.open.WriteString(line[from:])
		s.open.WriteByte('\n')
	}
	return entries, s.checkSize(0)
}

func (s *splitter) checkSize(more int) error {
	if s.open.Len()+more > MaxBytes {
		return s.errorf(s.first, "the tree is larger than the limit of %d bytes; is a closing bracket missing?",
			MaxBytes)
	}
	return nil
}

func (s *splitter) close(text string) (Entry, error) {
	if err := s.checkSize(len(text)); err != nil {
		return Entry{}, err
	}
	text = s.open.String() + text
	s.open.Reset()
	tree, err := syntax.ParseTree(text)
	if err != nil {
		return Entry{}, s.errorf(s.first, "%w", err)
	}
	return Entry{Line: s.first, Text: text, Tree: tree}, nil
}

func (s *splitter) finish(readErr error) error {
	switch {
	case errors.Is(readErr, bufio.ErrTooLong):
		return s.errorf(s.line+1, "the line is longer than the limit of %d bytes", MaxBytes)
	case readErr != nil:
		return s.errorf(s.line+1, "%w", readErr)
	case s.depth > 0:
		return s.errorf(s.first, "the tree lacks a closing bracket at the end of the file")
	}
	return nil
}
