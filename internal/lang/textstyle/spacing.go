package textstyle

import (
	"slices"
	"strings"
	"unicode"

	"github.com/phrasemill/phrasemill/internal/lang/language"
)

// piece is a token, with the sides on which it needs no space. A quote that opens is another
// piece than one that closes.
type piece struct {
	text          string
	closes, opens bool
}

func plainPiece(word string) piece {
	return piece{word, attachesLeft(word), strings.Contains("( [ { $ £ € “ ‘", word)}
}

func opening(mark string) piece { return piece{text: mark, opens: true} }
func closing(mark string) piece { return piece{text: mark, closes: true} }
func isQuote(word string) bool  { return word == `"` || word == "'" }

// joins has the pairs of pieces that are written with no space between.
type joins map[[2]piece]bool

func pairOf(left, right piece) [2]piece {
	left.text = strings.ToLower(left.text)
	right.text = strings.ToLower(right.text)
	return [2]piece{left, right}
}

// joinedIn returns the joins of a text, and those of the words that the tokenizer cuts.
func joinedIn(text string) joins {
	joined := joins{}
	for _, cut := range [][2]string{{"gon", "na"}, {"wan", "na"}, {"got", "ta"}, {"gim", "me"}, {"lem", "me"}} {
		joined[pairOf(plainPiece(cut[0]), plainPiece(cut[1]))] = true
	}
	tokens := language.English.Tokenize(text)
	touches := func(i int) bool { return 0 < i && i < len(tokens) && tokens[i-1].End == tokens[i].Start }
	var last piece
	for i, token := range tokens {
		p := plainPiece(token.Text)
		if isQuote(p.text) {
			p.opens = touches(i+1) && (!touches(i) || !isWord(last.text))
			p.closes = !p.opens
		}
		joined[pairOf(last, p)] = touches(i)
		last = p
	}
	return joined
}

// detokenise joins two tokens as the source does, and where that does not have them side by side, by the usual rules.
func detokenise(text, source string) string {
	joined := joinedIn(source)
	words := strings.Fields(text)
	open := map[string]bool{} // by mark, whether a quotation is under way
	var out strings.Builder
	last := opening("")
	for i, word := range words {
		p, rest := plainPiece(word), words[i+1:]
		// The Penn Treebank's quotes become plain ones, unless the source has such marks itself.
		penn := source != "" && !strings.Contains(source, word)
		switch {
		case penn && word == "``":
			p = opening(`"`)
		case penn && word == "''", word == `"` && open[word]:
			p = closing(`"`)
		case penn && word == "`" && slices.Contains(rest, "'"):
			p = opening("'")
		case word == "'" && open[word]:
			p = closing(word)
		case isQuote(word):
			p = joined.quote(last, word, rest)
		}
		open[p.text] = p.opens
		if !last.opens && !p.closes && !joined[pairOf(last, p)] {
			out.WriteByte(' ')
		}
		out.WriteString(p.text)
		last = p
	}
	return out.String()
}

// quote reads a mark that closes no quotation. It may open one, or stand for inches or a possessive; if nothing
// tells which, it keeps both spaces.
func (j joins) quote(last piece, mark string, rest []string) piece {
	closed := j[pairOf(last, closing(mark))]
	possessive := mark == "'" && strings.HasSuffix(last.text, "s")
	inches := closed && strings.TrimRight(last.text, "0123456789") != last.text
	opensInSource := len(rest) > 0 && j[pairOf(opening(mark), plainPiece(rest[0]))]
	switch {
	case opensInSource, slices.Contains(rest, mark) && !possessive && !inches:
		return opening(mark)
	case closed:
		return closing(mark)
	}
	return piece{text: mark, opens: mark == `"`}
}

func isWord(token string) bool {
	return strings.ContainsFunc(token, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

func attachesLeft(word string) bool {
	switch strings.ToLower(word) {
	case "n't", "'s", "'m", "'re", "'ve", "'ll", "'d":
		return true
	}
	return strings.Trim(word, ".,;:?!)]}%”") == ""
}
