package near

import (
	"cmp"
	"slices"
)

// maxSides is the number of sets in a pair.
const maxSides = 2

// tuning decides how fast a search is, and never what it finds. Effort is counted in postings passed over.
type tuning struct {
	// listEffort is the effort that one search may waste on a list before the list is divided.
	listEffort int
	// reorderEffort is the effort that may be wasted for each entry before the words are ordered anew. It is
	// about what doing so costs, so an order that cannot be bettered at most doubles the time.
	reorderEffort int
	// maxPostings bounds the mean number of postings of an entry, and so the memory.
	maxPostings int
}

var defaultTuning = tuning{listEffort: 512, reorderEffort: 2048, maxPostings: 32}

// index holds entries of one set or of two. Each word has a rank, with rarer words higher, and an entry's sets are
// stored as falling ranks. Any order of the words gives the right answers. A new word ranks above all others.
type index struct {
	tuning
	threshold threshold
	sides     int

	ranks  map[uint64]uint32 // by the word's hash
	words  []uint32          // all sets, one after another
	bounds []int             // set i is words[bounds[i]:bounds[i+1]]

	root     *node
	postings int
	wasted   int // effort, since the words were last ordered
	ordered  int // the number of entries at that time

	queryWords [maxSides][]uint32 // reused by each search
}

func newIndex(sides int, overlap float64) *index {
	return &index{
		tuning:    defaultTuning,
		threshold: threshold{overlap: overlap},
		sides:     sides,
		ranks:     map[uint64]uint32{},
		bounds:    []int{0},
		root:      newRoot(),
	}
}

func (x *index) entries() int { return (len(x.bounds) - 1) / x.sides }

func (x *index) set(entry uint32, side int) []uint32 {
	i := int(entry)*x.sides + side
	return x.words[x.bounds[i]:x.bounds[i+1]]
}

func (x *index) add(sets ...Set) {
	for _, set := range sets {
		x.threshold.cover(len(set))
		start := len(x.words)
		for _, word := range set {
			rank, known := x.ranks[word]
			if !known {
				rank = uint32(len(x.ranks))
				x.ranks[word] = rank
			}
			x.words = append(x.words, rank)
		}
		sortFalling(x.words[start:])
		x.bounds = append(x.bounds, len(x.words))
	}
	x.post(uint32(x.entries() - 1))
}

// post puts a stored entry into the tree, unless it has an empty set.
func (x *index) post(entry uint32) {
	p := posting{entry: entry}
	for side := range x.sides {
		set := x.set(entry, side)
		if len(set) == 0 {
			return
		}
		p.sketches[side] = sketchOf(set)
		p.shapes[side] = shape{size: uint16(len(set)), reach: uint16(len(set))}
	}
	x.insert(x.root, p)
}

// reorder ranks the words by how many sets have them, and builds the tree again. The order of first appearance
// is usually as good, but not where the text changes, as from one corpus to the next.
func (x *index) reorder() {
	counts := make([]int, len(x.ranks))
	for _, rank := range x.words {
		counts[rank]++
	}
	commonestFirst := make([]uint32, len(counts))
	for rank := range commonestFirst {
		commonestFirst[rank] = uint32(rank)
	}
	slices.SortFunc(commonestFirst, func(a, b uint32) int { return cmp.Compare(counts[b], counts[a]) })
	newRanks := make([]uint32, len(counts))
	for rank, old := range commonestFirst {
		newRanks[old] = uint32(rank)
	}
	for word, old := range x.ranks {
		x.ranks[word] = newRanks[old]
	}
	for i, old := range x.words {
		x.words[i] = newRanks[old]
	}

	x.root = newRoot()
	x.postings = 0
	x.wasted = 0
	x.ordered = x.entries()
	for entry := range uint32(x.entries()) {
		for side := range x.sides {
			sortFalling(x.set(entry, side))
		}
		x.post(entry)
	}
}

func sortFalling(ranks []uint32) {
	slices.Sort(ranks)
	slices.Reverse(ranks)
}

// sketchOf flips one bit for each word. Two sets differ in at least as many words as their sketches do in bits.
func sketchOf(ranks []uint32) uint32 {
	var sketch uint32
	for _, rank := range ranks {
		sketch ^= 1 << (rank % 32)
	}
	return sketch
}
