// Package synonyms lists the synonyms of a sentence's words with their positions, and labels the
// words that have any, as KEPN (Lin et al., 2020) needs them.
package synonyms

import (
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/syntax"
)

// DefaultLimit is the usual number of pairs that a sentence has at most.
const DefaultLimit = 15

// Thesaurus knows the synonyms of content words. It is safe for concurrent use.
type Thesaurus interface {
	// Synonyms returns the distinct synonyms of a token, best first, in the token's inflection but
	// not yet with its capital. The caller must not change the slice.
	Synonyms(token syntax.Token) []string

	// Fingerprint names the thesaurus's content. Equal fingerprints promise equal synonyms.
	Fingerprint() string
}

// Open reads a thesaurus: a folder of WordNet's database files, Tongyici Cilin, a TSV file with a word
// and its synonyms on each line, or a file that Decode reads. An error names the file and the line.
func Open(path string) (Thesaurus, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fault.Inputf("opening the thesaurus: %w", err)
	}
	if info.IsDir() {
		return openWordNet(path)
	}
	return openFile(path)
}

// Pairs holds the synonyms of one sentence. None of its slices is nil.
type Pairs struct {
	Synonyms  []string
	Positions []int32 // Synonyms[i] is a synonym of the token at Positions[i], counted from 0
	Labels    []bool  // for each token, whether the thesaurus has a synonym for it, whatever the limit
}

// Find deals up to limit synonyms round-robin over the sentence's content words: first the best of
// each word, from left to right, then the second best, and so on. Names and stop words get none,
// and with a nil thesaurus no word does.
func Find(thesaurus Thesaurus, tokens []syntax.Token, limit int) Pairs {
	type word struct {
		position int
		synonyms []string
	}
	words, total := make([]word, 0, 32), 0
	labels := make([]bool, len(tokens))
	for i := range tokens {
		if thesaurus == nil || !isContent(&tokens[i]) {
			continue
		}
		if found := thesaurus.Synonyms(tokens[i]); len(found) > 0 {
			words = append(words, word{i, found})
			labels[i] = true
			total += len(found)
		}
	}
	total = max(0, min(total, limit))
	pairs := Pairs{Synonyms: make([]string, 0, total), Positions: make([]int32, 0, total), Labels: labels}
	for round := 0; len(pairs.Synonyms) < total; round++ {
		for _, w := range words {
			if round < len(w.synonyms) && len(pairs.Synonyms) < total {
				pairs.Synonyms = append(pairs.Synonyms, withCase(w.synonyms[round], tokens, w.position))
				pairs.Positions = append(pairs.Positions, int32(w.position))
			}
		}
	}
	return pairs
}

func isContent(token *syntax.Token) bool {
	switch token.Class {
	case syntax.Noun, syntax.Verb, syntax.Adjective, syntax.Adverb:
		return !token.Stop
	}
	return false
}

func hasUpper(token syntax.Token) bool { return strings.ContainsFunc(token.Text, unicode.IsUpper) }
func hasLower(token syntax.Token) bool { return strings.ContainsFunc(token.Text, unicode.IsLower) }

// withCase spells a synonym as it would stand in the place of a token.
func withCase(synonym string, tokens []syntax.Token, at int) string {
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
