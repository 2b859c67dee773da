package subword

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/rangetable"
)

// The tokenizers library takes BERT's character classes from the tables of Unicode 8, and its
// decompositions from those of Unicode 9. Later characters are in no class there.
var (
	unicode8 = rangetable.Assigned("8.0.0")
	unicode9 = rangetable.Assigned("9.0.0")
)

// bertIdeographs are the characters that BERT makes words of their own.
var bertIdeographs = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x3400, Hi: 0x4dbf, Stride: 1},
		{Lo: 0x4e00, Hi: 0x9fff, Stride: 1},
		{Lo: 0xf900, Hi: 0xfaff, Stride: 1},
	},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2a6df, Stride: 1},
		{Lo: 0x2a700, Hi: 0x2b81f, Stride: 1},
		{Lo: 0x2b920, Hi: 0x2ceaf, Stride: 1},
		{Lo: 0x2f800, Hi: 0x2fa1f, Stride: 1},
	},
}

func isControl(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && r != '\t' && r != '\n' && r != '\r'
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co) && unicode.Is(unicode8, r)
}

func isPunctuation(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsPunct(r) || unicode.IsSymbol(r)
	}
	return inClass(r, unicode.P)
}

func isAccent(r rune) bool { return inClass(r, unicode.Mn) }

// formerClasses has the class in Unicode 8 of the characters that have since entered or left
// punctuation or the non-spacing marks.
var formerClasses = map[rune]*unicode.RangeTable{
	0x166d: unicode.P, 0x1734: unicode.Mn, 0x1885: unicode.Lo, 0x1886: unicode.Lo,
	0xa9bd: unicode.Mc, 0x111c9: unicode.P, 0x1171e: unicode.Mn,
}

func inClass(r rune, class *unicode.RangeTable) bool {
	if former, changed := formerClasses[r]; changed {
		return former == class
	}
	return unicode.Is(class, r) && unicode.Is(unicode8, r)
}

func stripAccents(text string) string {
	var decomposed []byte
	start := 0
	for i, r := range text {
		if r >= utf8.RuneSelf && !unicode.Is(unicode9, r) {
			decomposed = utf8.AppendRune(append(decomposed, norm.NFD.String(text[start:i])...), r)
			start = i + utf8.RuneLen(r)
		}
	}
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && isAccent(r) {
			return -1
		}
		return r
	}, string(decomposed)+norm.NFD.String(text[start:]))
}
