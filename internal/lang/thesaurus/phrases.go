package thesaurus

import (
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/syntax"
)

// LongestPhrase is the most words that a phrase of a ranked table has.
const LongestPhrase = 3

// particleReach is how far from its verb a particle may stand, as in "give the old habit up".
const particleReach = 5

// phraseAt returns the key of the longest listed phrase that a token stands in, and the token's form in it. The key is
// empty if there is none.
func phraseAt(entries map[string]string, tokens []syntax.Token, at int) (key, word string) {
	for length := LongestPhrase; length >= 2; length-- {
		for start := max(0, at-length+1); start <= at && start+length <= len(tokens); start++ {
			if key, word := listedAs(entries, tokens[start:start+length], at-start); key != "" {
				return key, word
			}
		}
	}
	if tokens[at].Class != syntax.Verb {
		return "", ""
	}
	for _, next := range tokens[at+1 : min(len(tokens), at+1+particleReach)] {
		if next.Class == syntax.Verb || next.Class == syntax.Punctuation {
			break
		}
		if next.Tag == "RP" {
			return listedAs(entries, []syntax.Token{tokens[at], next}, 0)
		}
	}
	return "", ""
}

// listedAs tries the tokens as a verb that inflects its first word, as a noun that inflects its last, and as a phrase that
// never changes.
func listedAs(entries map[string]string, phrase []syntax.Token, at int) (key, word string) {
	try := func(class syntax.Class, head int) bool {
		var buffer [64]byte
		spelled := append(buffer[:0], ClassNames[class]...)
		for i := range phrase {
			text := phrase[i].Lemma
			if i != head {
				text = strings.ToLower(phrase[i].Text)
			}
			spelled = append(spelled, ' ')
			if i == at {
				spelled, word = append(spelled, WordMark...), text
			}
			spelled = append(spelled, text...)
		}
		_, listed := entries[string(spelled)]
		if listed {
			key = string(spelled)
		}
		return listed
	}
	last := len(phrase) - 1
	// A verb mostly keeps its meaning before a preposition or a pronoun, although WordNet lists "live in" and "buy it".
	isVerb := phrase[0].Class == syntax.Verb && (last > 1 || !slices.Contains([]string{"IN", "TO", "PRP"}, phrase[1].Tag))
	isNoun := phrase[last].Class == syntax.Noun || phrase[last].Class == syntax.Name
	if (isVerb && try(syntax.Verb, 0)) || (isNoun && (try(syntax.Noun, last) || try(syntax.Noun, -1))) ||
		try(syntax.Adverb, -1) {
		return key, word
	}
	return "", ""
}
