package subword

import (
	"cmp"
	"container/heap"
	"iter"
	"maps"
	"slices"
	"strings"
)

// These bound the memory that learning takes, whatever the size of the corpus.
const (
	maxWords = 1 << 18
	// A word of over maxWordLetters, such as a Chinese clause, is counted in parts.
	maxWordLetters = 64
)

// LearnBPE learns byte-level byte-pair encoding (Sennrich et al., 2016) for texts that are given a
// space in front. It returns at least the 256 bytes and at most size pieces, and the merges in order.
// A pair must occur twice to be merged. Ties go as in the tokenizers library, to the earlier pieces.
func LearnBPE(texts iter.Seq[string], size int) (pieces []string, merges [][2]string) {
	ids := map[string]int32{}
	for _, r := range slices.Sorted(slices.Values(byteLetters[:])) {
		ids[string(r)] = int32(len(pieces))
		pieces = append(pieces, string(r))
	}
	c := newCorpus(countWords(texts, maxWords), ids)
	for len(pieces) < size {
		best, count := c.commonest()
		if count < 2 {
			break
		}
		left, right := pieces[best[0]], pieces[best[1]]
		id, ok := ids[left+right]
		if !ok {
			id = int32(len(pieces))
			ids[left+right], pieces = id, append(pieces, left+right)
		}
		merges = append(merges, [2]string{left, right})
		c.merge(best, id)
	}
	return pieces, merges
}

// countWords counts words in their byte letters. Whenever there are over limit it forgets the rarest,
// until at most half as many are left.
func countWords(texts iter.Seq[string], limit int) map[string]int64 {
	counts := map[string]int64{}
	var spec splitterSpec
	for text := range texts {
		if text == "" {
			continue
		}
		spec.byteLevel(strings.ToValidUTF8(text, "\uFFFD"), func(word string) {
			if len(word) <= maxWordLetters {
				counts[word]++
				return
			}
			for part := range slices.Chunk([]rune(word), maxWordLetters) {
				counts[string(part)]++
			}
		})
		if len(counts) > limit {
			median := slices.Sorted(maps.Values(counts))[len(counts)-limit/2-1]
			maps.DeleteFunc(counts, func(_ string, n int64) bool { return n <= median })
		}
	}
	return counts
}

type pair [2]int32

// corpus holds words as pieces, and keeps the count of each pair of neighbours up to date.
type corpus struct {
	words []countedWord
	pairs map[pair]*occurrences
	queue pairQueue
	// risen holds the pairs that are not yet in the queue with their higher count.
	risen map[pair]bool
}

type countedWord struct {
	pieces []int32
	count  int64
}

type occurrences struct {
	count int64
	// words are those that have had the pair at some time.
	words []int32
}

func newCorpus(counts map[string]int64, ids map[string]int32) *corpus {
	c := &corpus{pairs: map[pair]*occurrences{}, risen: map[pair]bool{}}
	for text, count := range counts {
		var pieces []int32
		for _, r := range text {
			pieces = append(pieces, ids[string(r)])
		}
		for i := 1; i < len(pieces); i++ {
			c.add(pair{pieces[i-1], pieces[i]}, int32(len(c.words)), count)
		}
		c.words = append(c.words, countedWord{pieces, count})
	}
	return c
}

func (c *corpus) add(p pair, word int32, count int64) {
	o := c.pairs[p]
	if o == nil {
		o = &occurrences{}
		c.pairs[p] = o
	}
	o.count += count
	if count > 0 {
		o.words = append(o.words, word)
		c.risen[p] = true
	} else if o.count == 0 {
		delete(c.pairs, p)
	}
}

// commonest returns the next pair to merge. A count in the queue is never too low, so one that has
// fallen is corrected only when it comes to the top.
func (c *corpus) commonest() (pair, int64) {
	for p := range c.risen {
		if o := c.pairs[p]; o != nil {
			heap.Push(&c.queue, queuedPair{p, o.count})
		}
	}
	c.risen = map[pair]bool{}
	for len(c.queue) > 0 {
		top := heap.Pop(&c.queue).(queuedPair)
		if o := c.pairs[top.pair]; o != nil && o.count == top.count {
			return top.pair, top.count
		} else if o != nil {
			heap.Push(&c.queue, queuedPair{top.pair, o.count})
		}
	}
	return pair{}, 0
}

// merge replaces a pair by the piece id in every word, from the left.
func (c *corpus) merge(p pair, id int32) {
	for _, at := range c.pairs[p].words {
		w := &c.words[at]
		for i := 0; i+1 < len(w.pieces); i++ {
			if (pair{w.pieces[i], w.pieces[i+1]}) != p {
				continue
			}
			c.add(p, at, -w.count)
			if i > 0 {
				c.add(pair{w.pieces[i-1], p[0]}, at, -w.count)
				c.add(pair{w.pieces[i-1], id}, at, w.count)
			}
			if i+2 < len(w.pieces) {
				c.add(pair{p[1], w.pieces[i+2]}, at, -w.count)
				c.add(pair{id, w.pieces[i+2]}, at, w.count)
			}
			w.pieces = slices.Replace(w.pieces, i, i+2, id)
		}
	}
}

type queuedPair struct {
	pair  pair
	count int64
}

// pairQueue is a heap with the highest count on top.
type pairQueue []queuedPair

func (q pairQueue) Len() int      { return len(q) }
func (q pairQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }

func (q pairQueue) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(q[j].count, q[i].count), slices.Compare(q[i].pair[:], q[j].pair[:])) < 0
}

func (q *pairQueue) Push(item any) { *q = append(*q, item.(queuedPair)) }

func (q *pairQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
