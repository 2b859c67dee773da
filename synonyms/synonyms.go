// Package synonyms lists the synonyms of a sentence's words with their positions, and labels the
// words that have any, as KEPN (Lin et al., 2020) needs them.
package synonyms

import (
	"github.com/phrasemill/phrasemill/internal/lang/thesaurus"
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

// WordNet returns the embedded English thesaurus: WordNet 3.0's synonyms and near relations, with a model-written list
// for the commonest words, ranked by how well they fit.
func WordNet() Thesaurus { return thesaurus.English() }

// Open reads a thesaurus: a folder of WordNet's database files, Tongyici Cilin, a TSV file with a word
// and its synonyms on each line, or a file that Decode reads. An error names the file and the line.
func Open(path string) (Thesaurus, error) { return thesaurus.Open(path) }

// Encode returns a thesaurus as one file. It fails with errors.ErrUnsupported for a thesaurus that this
// package did not make.
func Encode(t Thesaurus) ([]byte, error) { return thesaurus.Encode(t) }

// Decode returns the thesaurus that Encode was given, with the same fingerprint.
func Decode(data []byte) (Thesaurus, error) { return thesaurus.Decode(data) }

// Pairs holds the synonyms of one sentence. None of its slices is nil.
type Pairs struct {
	Synonyms  []string
	Positions []int32 // Synonyms[i] is a synonym of the token at Positions[i], counted from 0
	Labels    []bool  // for each token, whether the thesaurus has a synonym for it, whatever the limit
}

// Find deals up to limit synonyms round-robin over the sentence's content words: first the best of
// each word, from left to right, then the second best, and so on. Names and stop words get none,
// and with a nil thesaurus no word does. WordNet's synonyms also heed the phrase that a word is in.
func Find(t Thesaurus, tokens []syntax.Token, limit int) Pairs {
	return Pairs(thesaurus.Find(t, tokens, limit))
}
