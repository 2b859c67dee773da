package meaning

import (
	"slices"

	"github.com/phrasemill/phrasemill/syntax"
)

// negators are lemmas, so "not" stands for "n't" too.
var negators = setOf(`not no never cannot nobody none nothing nowhere neither without dont doesnt didnt isnt arent
	wasnt werent cant couldnt wont wouldnt shouldnt hasnt havent hadnt aint 不 没 没有 别 未 无 不是 不能 不会 不要 不用 无法`)

// otherPolarity reports whether one side has more negations, and the other has no word of its own that
// could say the same, as "closed" does for "not open".
func otherPolarity(a, b side) bool {
	if a.negations > b.negations {
		a, b = b, a
	}
	own := func(word string) bool { return !slices.Contains(b.content, word) }
	return a.negations < b.negations && !slices.ContainsFunc(a.content, own)
}

func countNegations(tokens []syntax.Token) int {
	count := 0
	for i, token := range tokens {
		before := lemmaAt(tokens, i-1)
		after := lemmaAt(tokens, i+1)
		switch {
		case before == "or" || after == "only" || token.Lemma == "no" && (after == "," || after == "."):
			// "Or not", "not only" and the answer "no" deny no word.
		case token.Lemma == "不" && before == after:
			// 好不好 is a question.
		case negators[token.Lemma]:
			count++
		case token.Lemma == "t" && (before == "'" || before == "’"):
			// Some corpora cut at every apostrophe: "don ' t".
			count++
		}
	}
	return count
}
