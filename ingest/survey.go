package ingest

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/wlynxg/chardet"
	"golang.org/x/text/encoding/charmap"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// minConfidence is the least that chardet must report. It gives ordinary Western text 0.73, and has given wrong
// answers for a few characters up to 0.53.
const minConfidence = 0.6

// survey is what one pass over a text file found.
type survey struct {
	lines    int
	filled   int // filled counts the lines that are not blank.
	last     int // last is the number of the last of those.
	hasQuote bool
	note     string // note tells the user of the encoding.

	valid, invalid int // These count the lines beyond ASCII that are UTF-8, and those that are not.
	firstInvalid   int
	foreign        []byte // foreign holds the first lines that may be in another encoding.
}

// survey reads raw lines to their end and settles the file's encoding.
func (t *textFile) survey(raw lines) (survey, error) {
	var s survey
	for l, err := range raw {
		if err != nil {
			return s, err
		}
		s.add(l)
	}
	if t.charset.name == "" {
		err := t.detectCharset(&s)
		return s, err
	}
	if t.charset.encoding == nil {
		return s, nil
	}
	s.note = "read as " + t.charset.name
	if t.charset.wide {
		s.note += "; --encoding is for files that do not show their encoding"
		return s, nil
	}
	// One setting serves all the files of a run. Windows-1252 can be told from UTF-8 line by line.
	mixed := s.invalid > 0 && t.charset.encoding == charmap.Windows1252
	if !mixed && s.valid > max(2, s.invalid) {
		s.note = "read as utf-8, which the text plainly is, and not as " + t.charset.name
		t.charset = utf8Set
	}
	return s, nil
}

// withoutFiller drops the two bytes that mark damage more often than they stand for a letter.
var withoutFiller = strings.NewReplacer("\xfe", "", "\xff", "")

func (s *survey) add(l line) {
	s.lines++
	if isBlank(l.text) {
		return
	}
	s.filled++
	s.last = l.number
	s.hasQuote = s.hasQuote || strings.Contains(l.text, `"`)
	switch {
	case isASCII(l.text):
	case utf8.ValidString(l.text):
		s.valid++
	default:
		s.invalid++
		s.firstInvalid = cmp.Or(s.firstInvalid, l.number)
		if len(s.foreign) < headBytes && !utf8.ValidString(withoutFiller.Replace(l.text)) {
			s.foreign = append(s.foreign, l.text+"\n"...)
		}
	}
}

// detectCharset asks chardet, unless the text is plainly UTF-8, which it mistakes in short files.
func (t *textFile) detectCharset(s *survey) error {
	t.charset = utf8Set
	if s.invalid > s.valid {
		guess := chardet.Detect(s.foreign)
		set, _ := namedCharset(guess.Charset)
		if set.encoding != nil && !set.wide && guess.Confidence >= minConfidence {
			t.charset = set
			s.note = fmt.Sprintf("read as %s, since line %d is not UTF-8; --encoding names another encoding",
				set.name, s.firstInvalid)
			return nil
		}
		if s.invalid*2 >= s.filled {
			return fault.Inputf("%s:%d: the text is not UTF-8, and its encoding is in doubt; name it with %s",
				t.Name, s.firstInvalid, encodingOption)
		}
	}
	if s.invalid > 0 {
		s.note = fmt.Sprintf("lines that are not UTF-8 are rejected (%d, from line %d); "+
			"--encoding names another encoding", s.invalid, s.firstInvalid)
	}
	return nil
}

// surveyText surveys the one file of an input, and describes its encoding.
func (c *Corpus) surveyText(t *textFile, raw lines) (survey, error) {
	s, err := t.survey(raw)
	c.about.Encoding = t.charset.name
	if s.note != "" {
		c.notef("%s", s.note)
	}
	return s, err
}

// isASCII looks at eight bytes at a time, since every line of a file goes through it.
func isASCII(text string) bool {
	var all uint64
	for ; len(text) >= 8; text = text[8:] {
		all |= binary.LittleEndian.Uint64([]byte(text[:8]))
	}
	for i := range len(text) {
		all |= uint64(text[i])
	}
	return all&0x8080808080808080 == 0
}
