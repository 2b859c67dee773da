// Package near finds near copies of sentences, and of pairs of sentences. Two sentences are near if the Jaccard
// overlap of their word sets is at or above a threshold. The search is exact: it misses nothing, and gives the
// same answers as a comparison with everything that was added.
package near

import (
	"slices"
	"strings"
	"unicode"

	"github.com/zeebo/xxh3"

	"github.com/phrasemill/phrasemill/syntax"
)

// DefaultThreshold is the least overlap of near sentences, unless the user gives another.
const DefaultThreshold = 0.8

// Set is a sentence's word set, as the words' 64-bit hashes in rising order. They are the same on every machine,
// so a set may be stored. A set has fewer than 65,536 words, and an empty one is near nothing.
type Set []uint64

// SetOf returns the set of the tokens that have a letter or a digit, in lower case. It is safe for concurrent use.
func SetOf(tokens []syntax.Token) Set {
	set := make(Set, 0, len(tokens))
	for i := range tokens {
		if strings.ContainsFunc(tokens[i].Text, isLetterOrDigit) {
			set = append(set, xxh3.HashString(strings.ToLower(tokens[i].Text)))
		}
	}
	slices.Sort(set)
	return slices.Compact(set)
}

// Overlap returns the Jaccard overlap of two sets, which is 0 if either is empty.
func (s Set) Overlap(other Set) float64 {
	shared := 0
	for _, word := range s {
		if _, ok := slices.BinarySearch(other, word); ok {
			shared++
		}
	}
	return float64(shared) / float64(max(len(s)+len(other)-shared, 1))
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Sentences is an index of word sets. A search tunes the index, so not even searches may run concurrently.
type Sentences struct{ index *index }

// NewSentences returns an empty index. The threshold must be above 0 and at most 1.
func NewSentences(threshold float64) *Sentences { return &Sentences{newIndex(1, threshold)} }

// Add adds a sentence. Sentences are numbered from 0 in the order of the calls. The index does not keep the slice.
func (s *Sentences) Add(set Set) { s.index.add(set) }

// Earliest returns the number of the first added sentence that is near this one.
func (s *Sentences) Earliest(set Set) (number int, found bool) { return s.index.earliest(set) }

// Pairs is an index of pairs of word sets. A search tunes the index, so not even searches may run concurrently.
type Pairs struct{ index *index }

// NewPairs returns an empty index. The threshold must be above 0 and at most 1.
func NewPairs(threshold float64) *Pairs { return &Pairs{newIndex(2, threshold)} }

// Add adds a pair. Pairs are numbered from 0 in the order of the calls. The index does not keep the slices.
func (p *Pairs) Add(source, target Set) { p.index.add(source, target) }

// Earliest returns the number of the first added pair whose source is near this source, and whose target is near
// this target.
func (p *Pairs) Earliest(source, target Set) (number int, found bool) {
	return p.index.earliest(source, target)
}
