// Package keywords picks the words of a target sentence that a paraphrase model is told to use.
// Every method ranks the same candidates: the target's content words that its source lacks.
package keywords

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/phrasemill/phrasemill/syntax"
)

// Limit is the most keywords that a row has.
const Limit = 3

// Keyword is a word with the score that a method gave it. A higher score is better.
type Keyword struct {
	Word  string
	Score float64
}

// Candidate is a word that may be a keyword.
type Candidate struct {
	Word  string // as the target first spells it
	Count int    // its occurrences in the target, in any letter case
}

// Candidates returns the distinct words of the target, in order, that are no stop words, hold a
// letter or a digit, and are not words of the source in any letter case or inflection.
func Candidates(target, source []syntax.Token) []Candidate {
	var candidates []Candidate
	for i := range target {
		word := target[i].Text
		isForm := func(t syntax.Token) bool { return sameLemma(&t, &target[i]) }
		if !isContent(&target[i]) || slices.ContainsFunc(source, isForm) {
			continue
		}
		if at := slices.IndexFunc(candidates, func(c Candidate) bool { return sameWord(c.Word, word) }); at >= 0 {
			candidates[at].Count++
		} else {
			candidates = append(candidates, Candidate{Word: word, Count: 1})
		}
	}
	return candidates
}

func isContent(token *syntax.Token) bool {
	return !token.Stop && token.Class != syntax.Punctuation &&
		strings.ContainsFunc(token.Text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) })
}

// sameLemma compares the texts too, since a word's lemma depends on its tag, which may be wrong on one side.
func sameLemma(a, b *syntax.Token) bool {
	return sameWord(a.Text, b.Text) || sameWord(a.Lemma, b.Lemma) || sameWord(a.Text, b.Lemma) || sameWord(a.Lemma, b.Text)
}

// sameWord compares two words without regard to case. Most differ in their first byte.
func sameWord(a, b string) bool {
	if a == "" || b == "" || (a[0]|b[0] < utf8.RuneSelf && a[0]|0x20 != b[0]|0x20) {
		return false
	}
	return strings.EqualFold(a, b)
}

// top sorts scored candidates in place and returns the first Limit of them, best first. Of two
// with the same score the earlier stays first.
func top(scored []Keyword) []Keyword {
	slices.SortStableFunc(scored, func(a, b Keyword) int { return cmp.Compare(b.Score, a.Score) })
	return scored[:min(len(scored), Limit)]
}

// Words returns the keywords without their scores. It never returns nil, which in a shard means
// that a method was not run.
func Words(keywords []Keyword) []string {
	words := make([]string, len(keywords))
	for i, keyword := range keywords {
		words[i] = keyword.Word
	}
	return words
}
