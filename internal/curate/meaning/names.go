package meaning

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/phrasemill/phrasemill/internal/lang/wordnet"
	"github.com/phrasemill/phrasemill/syntax"
)

// otherName reports whether a name stands where the other side has a different one, between the same
// two words. Names that differ elsewhere are often two descriptions of one thing.
func otherName(a, b []syntax.Token) bool {
	theirs := extraNames(b, a)
	for _, i := range extraNames(a, b) {
		for _, j := range theirs {
			sameBefore := lemmaAt(a, i-1) == lemmaAt(b, j-1)
			sameAfter := lemmaAt(a, i+1) == lemmaAt(b, j+1)
			if sameBefore && sameAfter {
				return true
			}
		}
	}
	return false
}

// extraNames returns the places of the names that the other tokens do not have in any form.
func extraNames(tokens, others []syntax.Token) []int {
	var places []int
	for i, token := range tokens {
		if token.Class != syntax.Name || token.Stop {
			continue
		}
		if !slices.ContainsFunc(others, func(other syntax.Token) bool { return sameName(token, other) }) {
			places = append(places, i)
		}
	}
	return places
}

// sameName accepts another spelling, as U.S. is of US, and what WordNet has as another name for the same.
func sameName(a, b syntax.Token) bool {
	if a.Lemma == b.Lemma || spelling(a.Text) == spelling(b.Text) {
		return true
	}
	lexicon := wordnet.Embedded()
	for first := range lexicon.Senses(a.Lemma) {
		for second := range lexicon.Senses(b.Lemma) {
			if first.Synset == second.Synset {
				return true
			}
		}
	}
	return false
}

// spelling returns a word's letters and digits, in lower case and without accents.
func spelling(word string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFD.String(word))
}
