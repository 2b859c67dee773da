package corenlp

import (
	"cmp"
	"strings"
	"unicode"
)

// treebankSpelling respells what CoreNLP's own tokenizer would, and its models therefore expect.
var treebankSpelling = strings.NewReplacer(
	"(", "-LRB-", ")", "-RRB-", "-lrb-", "-LRB-", "-rrb-", "-RRB-",
	"[", "-LRB-", "]", "-RRB-", "-lsb-", "-LRB-", "-rsb-", "-RRB-",
	"{", "-LRB-", "}", "-RRB-", "-lcb-", "-LRB-", "-rcb-", "-RRB-",
	"“", "``", "”", "''", "‘", "`", "’", "'", "´", "'", "…", "...", "—", "--", "–", "--",
)

// request writes the sentences one a line. The answer's leaves are replaced by position, so a word
// may be changed at will, as long as it stays one word.
func request(sentences [][]string) string {
	var text strings.Builder
	for _, words := range sentences {
		for i, word := range words {
			if i > 0 {
				text.WriteByte(' ')
			}
			word = treebankSpelling.Replace(word)
			word = strings.ToValidUTF8(word[:min(len(word), maxWordBytes)], "")
			text.WriteString(cmp.Or(strings.Map(visible, word), "*"))
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// visible drops the characters that Java may take for white space.
func visible(r rune) rune {
	if unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Cf, r) {
		return -1
	}
	return r
}
