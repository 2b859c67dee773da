// Package ring holds the parts of the exemplar rule that the dictionary in memory and the stored
// index must share: the order of sentences at one distance, and the limit on overlap.
package ring

import (
	"cmp"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/phrasemill/phrasemill/internal/exemplar/nearest"
)

// Hash returns a sentence's place on the ring. Stored indexes depend on it.
func Hash(text string, seed uint64) uint64 { return xxh3.HashStringSeed(text, seed) }

// Rank orders the candidates for one exemplar. It depends on the candidate and the query alone, so
// the best of a dictionary is the best of the bests of its parts.
type Rank struct {
	Distance nearest.Distance
	Arc      uint64 // from the query's start to the sentence's hash, around the ring
	Text     string
}

// Compare returns a negative number if r is the better candidate, and zero if they are the same.
func (r Rank) Compare(s Rank) int {
	if c := cmp.Or(r.Distance.Compare(s.Distance), cmp.Compare(r.Arc, s.Arc)); c != 0 {
		return c
	}
	return strings.Compare(r.Text, s.Text)
}

// Overlaps reports whether the Jaccard overlap of two sets, of sizes a and b with shared members in
// common, is above the limit. It divides, so that 3 of 10 is not above a limit written as 0.3.
func Overlaps(shared, a, b int, limit float64) bool {
	return shared > 0 && float64(shared)/float64(a+b-shared) > limit
}
