package mining

import (
	"slices"
	"strings"
	"unicode"

	"github.com/phrasemill/phrasemill/internal/lang/thesaurus"
	"github.com/phrasemill/phrasemill/syntax"
)

// align returns the places of the words that stand for one another in two paraphrases. Such words are of one class, the
// other sentence lacks both, and each is the other's one best match.
func align(source, target []syntax.Token) (matches [][2]int) {
	gone, added := unshared(source, target), unshared(target, source)
	for _, i := range gone {
		j, ok := bestMatch(source, i, target, added)
		if !ok {
			continue
		}
		if back, ok := bestMatch(target, j, source, gone); ok && back == i {
			matches = append(matches, [2]int{i, j})
		}
	}
	return matches
}

// unshared returns the places of the content words that the other sentence has in no form.
func unshared(tokens, other []syntax.Token) (places []int) {
	for i := range tokens {
		isSame := func(t syntax.Token) bool {
			return t.Lemma == tokens[i].Lemma || strings.EqualFold(t.Text, tokens[i].Text)
		}
		if isMinable(&tokens[i]) && !slices.ContainsFunc(other, isSame) {
			places = append(places, i)
		}
	}
	return places
}

// isMinable reports whether a token is a content word of letters, with hyphens only between them.
func isMinable(token *syntax.Token) bool {
	isOther := func(r rune) bool { return !unicode.IsLetter(r) && r != '-' }
	return thesaurus.IsContent(token) && !strings.ContainsFunc(token.Text, isOther) && token.Text[0] != '-'
}

// bestMatch returns the place in other whose word is of the class of tokens[at], and shares the most neighbours with it.
// It fails if no word shares any, or if there is a tie.
func bestMatch(tokens []syntax.Token, at int, other []syntax.Token, places []int) (best int, ok bool) {
	most := 0
	for _, place := range places {
		if other[place].Class != tokens[at].Class {
			continue
		}
		shared := 0
		for _, side := range [...]int{-1, 1} {
			if lemmaAt(tokens, at+side) == lemmaAt(other, place+side) {
				shared++
			}
		}
		if shared > most {
			best, most, ok = place, shared, true
		} else if shared == most {
			ok = false
		}
	}
	return best, ok
}

// lemmaAt returns "" for a place outside the sentence, and for punctuation.
func lemmaAt(tokens []syntax.Token, at int) string {
	if at < 0 || at >= len(tokens) || tokens[at].Class == syntax.Punctuation {
		return ""
	}
	return tokens[at].Lemma
}
