package textstyle

import (
	"strings"

	"github.com/phrasemill/phrasemill/internal/language"
)

// pennQuotes gives the plain mark of each of the Penn Treebank's, and whether it opens.
var pennQuotes = map[string]struct {
	mark  string
	opens bool
}{"``": {`"`, true}, "''": {`"`, false}, "`": {"'", true}}

// detokenise joins two tokens as the source does, and where that does not have them side by side, by the usual rules.
func detokenise(text, source string) string {
	joined := joinedIn(source)
	var out strings.Builder
	glued, last, open := true, "", map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		closes, opens := attachesLeft(word), strings.Contains("( [ { $ £ € “ ‘", word)
		if quote, ok := pennQuotes[word]; ok && source != "" && !strings.Contains(source, word) {
			word, closes, opens, open[quote.mark] = quote.mark, !quote.opens, quote.opens, quote.opens
		} else if word == `"` || (word == "'" && open[word]) {
			closes, opens, open[word] = open[word], !open[word], !open[word]
		}
		if !glued && !closes && !joined[pairOf(last, word)] {
			out.WriteByte(' ')
		}
		out.WriteString(word)
		glued, last = opens, word
	}
	return out.String()
}

func pairOf(left, right string) string { return strings.ToLower(left + " " + right) }

// joinedIn returns the pairs of tokens that a text writes with no space between, and the words that the tokenizer cuts.
func joinedIn(text string) map[string]bool {
	joined := map[string]bool{"gon na": true, "wan na": true, "got ta": true, "gim me": true, "lem me": true}
	tokens := language.English.Tokenize(text)
	for i := 1; i < len(tokens); i++ {
		joined[pairOf(tokens[i-1].Text, tokens[i].Text)] = tokens[i-1].End == tokens[i].Start
	}
	return joined
}

func attachesLeft(word string) bool {
	switch strings.ToLower(word) {
	case "n't", "'s", "'m", "'re", "'ve", "'ll", "'d":
		return true
	}
	return strings.Trim(word, ".,;:?!)]}%”") == ""
}
