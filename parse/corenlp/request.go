package corenlp

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// modelSpelling writes marks as the models of CoreNLP 4 know them. They take -LRB- for a word, and
// *NL* is its tokenizer's sign for a new line.
var modelSpelling = strings.NewReplacer(
	"-LRB-", "(", "-RRB-", ")", "-LSB-", "[", "-RSB-", "]", "-LCB-", "{", "-RCB-", "}",
	"-lrb-", "(", "-rrb-", ")", "-lsb-", "[", "-rsb-", "]", "-lcb-", "{", "-rcb-", "}", "*NL*", "NL",
	"“", "``", "”", "''", "‘", "`", "’", "'", "´", "'", "…", "...", "—", "--", "–", "--",
	"\u02bc", "'", "\uff07", "'",
)

// request writes the sentences one a line. The answer's leaves are replaced by position, so a word
// may be changed at will, as long as it stays one word.
func request(sentences [][]string) string {
	var text strings.Builder
	for _, words := range sentences {
		spelling := modelSpelling
		if isChinese(words) {
			spelling = strings.NewReplacer("*NL*", "NL") // the Chinese models know the marks as they are written
		}
		for i, word := range words {
			if i > 0 {
				text.WriteByte(' ')
			}
			word = strings.ToValidUTF8(word[:min(len(word), maxWordBytes)], "")
			text.WriteString(cmp.Or(spelling.Replace(strings.Map(visible, word)), "*"))
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// isChinese reports whether more of the words start with a Chinese character than with another letter.
func isChinese(words []string) bool {
	balance := 0
	for _, word := range words {
		if first, _ := utf8.DecodeRuneInString(word); unicode.Is(unicode.Han, first) {
			balance++
		} else if unicode.IsLetter(first) {
			balance--
		}
	}
	return balance > 0
}

// visible drops the characters that Java may take for white space.
func visible(r rune) rune {
	if unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Cf, r) {
		return -1
	}
	return r
}
