package ingest

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// encodingGuess tells UTF-8, Windows-1252 and GBK from each other and from everything else. Nearly
// any bytes decode in the last two, so it asks whether the result would look like their languages.
type encodingGuess struct {
	valid, invalid int // lines beyond ASCII that are UTF-8, and that are not
	firstInvalid   int
	western        int // invalid lines that look like Windows-1252

	// The invalid lines' characters, if they were GBK:
	common  int // punctuation, and the 3,755 everyday characters of GB 2312
	unusual int
	late    int // common ones where EUC-KR has no syllables
	spaced  int // common ones after a space
}

func (g *encodingGuess) add(l line) {
	switch {
	case isASCII(l.text):
	case utf8.ValidString(l.text):
		g.valid++
	default:
		if g.invalid++; g.invalid == 1 {
			g.firstInvalid = l.number
		}
		if looksWestern(l.text) {
			g.western++
		}
		g.addGBK(l.text)
	}
}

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

func (g *encodingGuess) addGBK(raw string) {
	for i := 0; i < len(raw); i++ {
		lead := raw[i]
		if lead < utf8.RuneSelf {
			continue
		}
		inGB2312 := i+1 < len(raw) && raw[i+1] >= 0xa1 && raw[i+1] != 0xff
		if inGB2312 && ((0xa1 <= lead && lead <= 0xa3) || (0xb0 <= lead && lead <= 0xd7)) {
			g.common++
			if lead > 0xc8 {
				g.late++
			}
			if i > 1 && raw[i-1] == ' ' && raw[i-2] >= utf8.RuneSelf {
				g.spaced++
			}
		} else {
			g.unusual++
		}
		i++
	}
}

// result returns UTF-8 unless another encoding explains most of the lines beyond ASCII.
func (g *encodingGuess) result() charset {
	// About half of Chinese text is late in the table, and no Korean text is.
	notKorean := g.late*10 >= g.common || (g.common <= 8 && g.spaced == 0)
	chinese := g.common >= 6*g.unusual && notKorean
	western := g.western*10 >= g.invalid*7
	switch {
	case g.invalid <= g.valid || chinese == western:
		return utf8Set
	case chinese:
		return chineseSet
	}
	return westernSet
}

// looksWestern reports whether bytes make ordinary text in Windows-1252. Other encodings give long
// runs of accents, capitals after small letters, or signs inside words.
func looksWestern(raw string) bool {
	at := func(i int) rune {
		if i < 0 || i >= len(raw) {
			return ' '
		}
		return charmap.Windows1252.DecodeByte(raw[i])
	}
	run := 0
	for i := range len(raw) {
		before, r, after := at(i-1), at(i), at(i+1)
		if r < utf8.RuneSelf || r == '\u00a0' {
			run = 0
			continue
		}
		if strings.ContainsRune("‘’“”–—…´«»\u00ad", r) {
			continue
		}
		run++
		switch {
		case run > 3, r == utf8.RuneError, unicode.IsControl(r), strings.ContainsRune("ÿþýðÞÝÐƒˆ˜¤¦¨¬¯¸‡", r):
			return false
		case unicode.IsUpper(r) && (unicode.IsLower(before) || (unicode.IsUpper(before) && unicode.IsLower(after))):
			return false
		case unicode.IsLetter(r):
		case unicode.IsLetter(before) && unicode.IsLetter(after):
			return false
		case run > 1 && !strings.ContainsRune("®™©°", r), unicode.IsUpper(after) && after >= utf8.RuneSelf && r != '¿' && r != '¡':
			return false
		}
	}
	return true
}
