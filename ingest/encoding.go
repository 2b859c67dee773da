package ingest

import (
	"bytes"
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

// charset is a text encoding. The zero value stands for one that is not known yet.
type charset struct {
	name     string
	encoding encoding.Encoding // encoding is nil for UTF-8.
	wide     bool              // wide means that line ends are not single bytes, so the stream is decoded first.
}

var (
	utf8Set = charset{name: "utf-8"}
	utf16LE = charset{"utf-16le", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), true}
	utf16BE = charset{"utf-16be", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), true}
	utf32LE = charset{"utf-32le", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), true}
	utf32BE = charset{"utf-32be", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), true}
)

// These tables have the names that Python and iconv use and the web's list lacks, without their hyphens.
var (
	unicodeCharsets = map[string]charset{
		"": {}, "auto": {}, "utf8sig": utf8Set, "utf16": utf16LE, "utf16le": utf16LE, "utf16be": utf16BE,
		"utf32": utf32LE, "utf32le": utf32LE, "utf32be": utf32BE,
	}
	webNames = map[string]string{
		"latin1": "latin1", "macroman": "macintosh", "cp936": "gbk", "cp932": "shift_jis", "cp949": "euc-kr",
		"cp950": "big5", "euckr": "euc-kr", "eucjp": "euc-jp",
	}
)

func namedCharset(name string) (charset, error) {
	key := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name))
	if set, ok := unicodeCharsets[key]; ok {
		return set, nil
	}
	if webName, ok := webNames[key]; ok {
		name = webName
	}
	found, err := htmlindex.Get(name)
	if err != nil {
		found, _ = ianaindex.IANA.Encoding(name)
	}
	switch found {
	case nil, encoding.Replacement:
		const examples = "utf-8, utf-16le, windows-1252, gbk, big5, shift_jis"
		return charset{}, fault.Inputf("%s %q is not known; some that are: %s", encodingOption, name, examples)
	case unicode.UTF8:
		return utf8Set, nil
	case simplifiedchinese.GBK:
		// GB 18030 extends GBK, and files in it go by the older name.
		return charset{name: "gbk", encoding: simplifiedchinese.GB18030}, nil
	}
	if canonical, err := htmlindex.Name(found); err == nil {
		name = canonical
	}
	return charset{name: name, encoding: found, wide: strings.HasPrefix(name, "utf-16")}, nil
}

// declaredCharset returns the encoding that a byte order mark declares, or else the user, or else the zero bytes
// of UTF-16. The mark comes first because one setting serves all the files of a run.
func declaredCharset(head []byte, name string) (charset, error) {
	if bytes.HasPrefix(head, []byte(byteOrderMark)) {
		return utf8Set, nil
	}
	for _, set := range []charset{utf32LE, utf32BE, utf16LE, utf16BE} {
		mark, _ := set.encoding.NewEncoder().Bytes([]byte(byteOrderMark))
		if bytes.HasPrefix(head, mark) {
			return set, nil
		}
	}
	set, err := namedCharset(name)
	// Text in a wide encoding has zero bytes, in its delimiters and line ends if nowhere else.
	fits := !set.wide || bytes.IndexByte(head, 0) >= 0
	if err != nil || (set.name != "" && fits) {
		return set, err
	}
	return unmarkedUTF16(head), nil
}

// unmarkedUTF16 finds UTF-16 by its ASCII characters, whose zero bytes all lie on one side. chardet finds it only
// where nearly all characters are Latin, and takes Chinese for Windows-1252.
func unmarkedUTF16(head []byte) charset {
	zeros := bytes.Count(head, []byte{0})
	for low, set := range []charset{utf16LE, utf16BE} {
		var ascii []byte
		for i := 0; zeros > 0 && i+1 < len(head); i += 2 {
			if head[i+1-low] == 0 && '\t' <= head[i+low] && head[i+low] < utf8.RuneSelf {
				ascii = append(ascii, head[i+low])
			}
		}
		hasLines := countLineEnds(ascii) > 0 && countLineEnds(ascii)*4 >= countLineEnds(head) && !utf8.Valid(head)
		if len(ascii)*2 > zeros && (len(ascii)*3 > len(head) || hasLines) {
			return set
		}
	}
	return charset{}
}

func countLineEnds(text []byte) int {
	return bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r"))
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
	decoder := s.encoding.NewDecoder()
	return func(raw string) (string, bool) {
		// Rows may have been appended in UTF-8.
		if utf8.ValidString(raw) && (s.encoding == charmap.Windows1252 || surelyUTF8(raw)) {
			return raw, false
		}
		text, err := decoder.String(raw)
		return text, err != nil || strings.Contains(text, "\ufffd")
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
