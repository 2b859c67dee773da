package near

import (
	"math"
	"sort"
)

// threshold turns the least Jaccard overlap into least numbers of shared words, so that a search compares integers.
type threshold struct {
	overlap float64
	// bySum[n+m] is the fewest words that near sets of n and m words share.
	bySum []int
	// bySize[n] is the fewest words that a set of n words shares with a near set of any size.
	bySize []int
	// mostDiffering[n] is the most words in which a set of n words differs from a near set. The largest set that
	// holds it does so.
	mostDiffering []int
}

// reached reports whether shared words out of a union are enough. Division rounds correctly, so 4 out of 5 gives
// the very number that 0.8 is read as. A product, such as 0.55 times 100, can be off by its last bit.
func (t *threshold) reached(shared, union int) bool {
	return union <= 0 || float64(shared)/float64(union) >= t.overlap
}

// cover extends the tables to sets of a size.
func (t *threshold) cover(size int) {
	for n := len(t.bySize); n <= size; n++ {
		t.bySize = append(t.bySize, sort.Search(n, func(shared int) bool { return t.reached(shared, n) }))
		more := sort.Search(math.MaxUint16, func(more int) bool { return !t.reached(n, n+more+1) })
		t.mostDiffering = append(t.mostDiffering, more)
	}
	for sum := len(t.bySum); sum <= 2*size; sum++ {
		t.bySum = append(t.bySum, sort.Search(sum, func(shared int) bool { return t.reached(shared, sum-shared) }))
	}
}
