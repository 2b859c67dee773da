package thesaurus

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/phrasemill/phrasemill/internal/lang/wordnet"
	"github.com/phrasemill/phrasemill/syntax"
)

// Pairs is synonyms.Pairs.
type Pairs struct {
	Synonyms  []string
	Positions []int32
	Labels    []bool
}

// Find returns up to limit synonyms for a sentence. The thesaurus may be nil.
func Find(t Thesaurus, tokens []syntax.Token, limit int) Pairs {
	return Deal(Candidates(t, tokens), tokens, limit)
}

// Deal takes each token's best candidate from left to right, then each one's second best, and so on. It takes no spares.
func Deal(candidates [][]Candidate, tokens []syntax.Token, limit int) Pairs {
	labels := make([]bool, len(tokens))
	total := 0
	for i, list := range candidates {
		offered := len(withoutSpares(list))
		labels[i] = offered > 0
		total += offered
	}
	total = max(0, min(total, limit))
	pairs := Pairs{Synonyms: make([]string, 0, total), Positions: make([]int32, 0, total), Labels: labels}
	for round := 0; len(pairs.Synonyms) < total; round++ {
		for i, list := range candidates {
			if round < len(list) && !list[round].Spare && len(pairs.Synonyms) < total {
				pairs.Synonyms = append(pairs.Synonyms, WithCase(list[round].Text, tokens, i))
				pairs.Positions = append(pairs.Positions, int32(i))
			}
		}
	}
	return pairs
}

func hasUpper(token syntax.Token) bool { return strings.ContainsFunc(token.Text, unicode.IsUpper) }
func hasLower(token syntax.Token) bool { return strings.ContainsFunc(token.Text, unicode.IsLower) }

// WithCase spells a synonym as it would stand in the place of a token.
func WithCase(synonym string, tokens []syntax.Token, at int) string {
	token := tokens[at]
	first, size := utf8.DecodeRuneInString(token.Text)
	second, _ := utf8.DecodeRuneInString(token.Text[size:])
	switch {
	case !unicode.IsUpper(first):
		if lower := strings.ToLower(synonym); lower != synonym && !slices.ContainsFunc(tokens, hasUpper) {
			return lower // The corpus was lower-cased.
		}
		return synonym
	case unicode.IsUpper(second) && isAcronym(token) && slices.ContainsFunc(tokens, hasLower):
		if at > 0 {
			return synonym
		}
	case unicode.IsUpper(second) && !hasLower(token):
		return strings.ToUpper(synonym)
	}
	first, size = utf8.DecodeRuneInString(synonym)
	return string(unicode.ToTitle(first)) + synonym[size:]
}

// isAcronym reports whether the capitals of a token belong to the word, as those of TV do.
func isAcronym(token syntax.Token) bool {
	table := wordnet.Embedded()
	for sense := range table.Senses(token.Lemma) {
		if sense.Class == token.Class {
			inCapitals := func(m wordnet.Member) bool { return m.Text == strings.ToUpper(token.Lemma) }
			return slices.ContainsFunc(table.Members(sense.Synset), inCapitals)
		}
	}
	return true
}
