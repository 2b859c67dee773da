package ingest

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// charset is a text encoding and how sure we are of it.
type charset struct {
	name     string            // empty until it is known
	encoding encoding.Encoding // nil for UTF-8
	wide     bool              // line ends are not single bytes, so the stream is decoded first
	guessed  bool              // from the bytes alone, so each line is checked
}

var (
	utf8Set    = charset{name: "utf-8"}
	westernSet = charset{name: "windows-1252", encoding: charmap.Windows1252, guessed: true}
	chineseSet = charset{name: "gbk", encoding: simplifiedchinese.GB18030, guessed: true}
	utf16LE    = charset{name: "utf-16le", encoding: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), wide: true}
	utf16BE    = charset{name: "utf-16be", encoding: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), wide: true}
	utf32LE    = charset{name: "utf-32le", encoding: utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), wide: true}
	utf32BE    = charset{name: "utf-32be", encoding: utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), wide: true}
)

// spellings maps Python's and iconv's names of encodings, without hyphens, to the web's.
var spellings = map[string]string{
	"utf8sig": "utf-8", "latin1": "latin1", "macroman": "macintosh", "cp936": "gbk",
	"cp932": "shift_jis", "cp949": "euc-kr", "cp950": "big5", "euckr": "euc-kr", "eucjp": "euc-jp",
}

func namedCharset(name string) (charset, error) {
	key := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name))
	if known, ok := map[string]charset{
		"": {}, "auto": {}, "utf16": utf16LE, "utf16le": utf16LE, "utf16be": utf16BE,
		"utf32": utf32LE, "utf32le": utf32LE, "utf32be": utf32BE,
	}[key]; ok {
		return known, nil
	}
	if spelling, ok := spellings[key]; ok {
		name = spelling
	}
	found, err := htmlindex.Get(name)
	if err != nil {
		found, _ = ianaindex.IANA.Encoding(name)
	}
	switch found {
	case nil, encoding.Replacement:
		return charset{}, fault.Inputf("--encoding %q is not known; some that are: utf-8, utf-16le, windows-1252, gbk, big5, shift_jis", name)
	case unicode.UTF8:
		return utf8Set, nil
	}
	if canonical, err := htmlindex.Name(found); err == nil {
		name = canonical
	}
	return charset{name: name, encoding: found, wide: strings.HasPrefix(name, "utf-16")}, nil
}

// declaredCharset returns the encoding that a byte order mark, else the user, else the zero bytes
// of UTF-16 declare. The mark comes first because one setting serves all the files of a run.
func declaredCharset(head []byte, name string) (charset, error) {
	for _, marked := range []struct {
		mark string
		set  charset
	}{
		{"\xff\xfe\x00\x00", utf32LE}, {"\x00\x00\xfe\xff", utf32BE},
		{"\xff\xfe", utf16LE}, {"\xfe\xff", utf16BE}, {byteOrderMark, utf8Set},
	} {
		if bytes.HasPrefix(head, []byte(marked.mark)) {
			return marked.set, nil
		}
	}
	set, err := namedCharset(name)
	// Text in a wide encoding has zero bytes, in its delimiters and line ends if nowhere else.
	if err != nil || (set.name != "" && (!set.wide || bytes.IndexByte(head, 0) >= 0)) {
		return set, err
	}
	return unmarkedUTF16(head), nil
}

// unmarkedUTF16 finds UTF-16 by its ASCII characters, whose zero bytes all lie on one side.
func unmarkedUTF16(head []byte) charset {
	zeros, breaks := bytes.Count(head, []byte{0}), bytes.Count(head, []byte{'\n'})+bytes.Count(head, []byte{'\r'})
	for low, set := range []charset{utf16LE, utf16BE} {
		ascii, ends := 0, 0
		for i := 0; i+1 < len(head); i += 2 {
			if c := head[i+low]; head[i+1-low] == 0 && '\t' <= c && c < utf8.RuneSelf {
				ascii++
				if c == '\n' || c == '\r' {
					ends++
				}
			}
		}
		if ascii*2 > zeros && (ascii*3 > len(head) || (ends > 0 && ends*4 >= breaks && !utf8.Valid(head))) {
			return set
		}
	}
	return charset{}
}

// converter returns a function from a raw line to valid UTF-8, for one goroutine.
func (s charset) converter() func(string) (text string, garbled bool) {
	if s.encoding == nil {
		return func(raw string) (string, bool) {
			if utf8.ValidString(raw) {
				return raw, false
			}
			return strings.ToValidUTF8(raw, "\ufffd"), true
		}
	}
	if s.wide {
		return func(text string) (string, bool) { return text, strings.Contains(text, "\ufffd") }
	}
	decoder, western := s.encoding.NewDecoder(), s.name == westernSet.name
	return func(raw string) (string, bool) {
		// Rows may have been appended in UTF-8.
		if utf8.ValidString(raw) && (western || surelyUTF8(raw)) {
			return raw, false
		}
		text, err := decoder.String(raw)
		return text, err != nil || strings.Contains(text, "\ufffd") || (s.guessed && western && !looksWestern(raw))
	}
}

// surelyUTF8 reports whether valid UTF-8 has a character of three bytes or more, or an accent in a
// Latin word. Short text in other encodings can pass for the other two-byte forms.
func surelyUTF8(text string) bool {
	for i, r := range text {
		if r >= 0x800 || (0xc0 <= r && r < 0x180 && i > 0 && 'a' <= text[i-1] && text[i-1] <= 'z') {
			return true
		}
	}
	return false
}

// survey is what one pass over a text file found.
type survey struct {
	lines    int
	filled   int // lines that are not blank
	last     int // the number of the last of those
	hasQuote bool
	note     string
}

// survey reads raw lines to their end and settles the file's encoding.
func (t *textFile) survey(raw lines) (survey, error) {
	var s survey
	var guess encodingGuess
	for l, err := range raw {
		if err != nil {
			return s, err
		}
		s.lines++
		if isBlank(l.text) {
			continue
		}
		s.filled, s.last = s.filled+1, l.number
		s.hasQuote = s.hasQuote || strings.Contains(l.text, `"`)
		if !t.charset.wide && t.charset != utf8Set {
			guess.add(l)
		}
	}
	if t.charset.name != "" {
		if guess.invalid == 0 && guess.valid > 2 {
			s.note, t.charset = "read as utf-8, which every line is, and not as "+t.charset.name, utf8Set
		}
		if t.charset.encoding != nil {
			s.note = "read as " + t.charset.name
		}
		return s, nil
	}
	t.charset = guess.result()
	switch {
	case t.charset.guessed:
		s.note = fmt.Sprintf("read as %s, since line %d is not UTF-8; --encoding names another encoding", t.charset.name, guess.firstInvalid)
	case guess.invalid > guess.valid && guess.invalid*2 >= s.filled:
		return s, fault.Inputf("%s:%d: the text is not UTF-8, and its encoding is in doubt; name it with --encoding", t.Name, guess.firstInvalid)
	case guess.invalid > 0:
		s.note = fmt.Sprintf("lines that are not UTF-8 are rejected (%d, from line %d); --encoding names another encoding", guess.invalid, guess.firstInvalid)
	}
	return s, nil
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
