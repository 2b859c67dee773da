package ranking

import (
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/curate/meaning"
	"github.com/phrasemill/phrasemill/syntax"
)

// evidence is what is known of one candidate.
type evidence struct {
	number int

	isCopy  bool
	borrows bool // a content word of the exemplar that neither the source nor the keywords have

	score     float64 // the model's
	agreement float64 // its mean overlap with all candidates
	likeness  float64 // its overlap with the source
	lost      float64 // the share of the source's content words that it lacks
	flawed    bool    // it breaks a rule of meaning, such as by another number or a negation
}

// tier puts the worst faults last, whatever their merit.
func (e evidence) tier() int {
	switch {
	case e.isCopy:
		return 2
	case e.borrows:
		return 1
	}
	return 0
}

// merit has weights that were chosen on 600 rows of QQP-Pos's development split. A greater weight on likeness raises
// iBLEU, but by outputs that lose more of the source's content.
func (e evidence) merit() float64 {
	merit := e.agreement + 2.2*e.score - 0.7*e.likeness - 0.1*e.lost
	if e.flawed {
		merit -= 0.2
	}
	return merit
}

func (e *evidence) compareWords(source, output syntax.Sentence, exemplar, keywords []string) {
	e.flawed = meaning.Flaw(meaning.Pair{Source: source, Target: output}) != ""
	wanted := contentWords(source)
	for _, word := range wanted {
		if !hasForm(output, word) {
			e.lost += 1 / float64(len(wanted))
		}
	}
	for _, word := range contentWords(output) {
		isWord := func(other string) bool { return strings.EqualFold(other, word.Text) }
		if slices.ContainsFunc(exemplar, isWord) && !hasForm(source, word) && !slices.ContainsFunc(keywords, isWord) {
			e.borrows = true
		}
	}
}

func contentWords(s syntax.Sentence) []syntax.Token {
	isFunction := func(t syntax.Token) bool { return t.Stop || t.Class == syntax.Punctuation }
	return slices.DeleteFunc(slices.Clone(s.Tokens), isFunction)
}

// hasForm reports whether a sentence has a word in any inflection.
func hasForm(s syntax.Sentence, word syntax.Token) bool {
	return slices.ContainsFunc(s.Tokens, func(t syntax.Token) bool {
		return t.Lemma == word.Lemma || strings.EqualFold(t.Text, word.Text)
	})
}

// ngrams holds a sentence's sets of one to four words in a row, in lower case.
type ngrams [4]map[string]bool

func ngramsOf(tokens []syntax.Token) (grams ngrams) {
	words := syntax.Words(tokens)
	for n := range grams {
		grams[n] = map[string]bool{}
		for i := 0; i+n < len(words); i++ {
			grams[n][strings.ToLower(strings.Join(words[i:i+n+1], " "))] = true
		}
	}
	return grams
}

// overlap returns the mean over the four lengths of the Dice coefficient, from 0 to 1.
func (g ngrams) overlap(other ngrams) (mean float64) {
	for n := range g {
		shared := 0
		for gram := range g[n] {
			if other[n][gram] {
				shared++
			}
		}
		mean += 2 * float64(shared) / float64(max(len(g[n])+len(other[n]), 1)) / float64(len(g))
	}
	return mean
}
