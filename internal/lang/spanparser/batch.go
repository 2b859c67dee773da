package spanparser

import "github.com/phrasemill/phrasemill/internal/lang/matrix"

// batch is sentences that go through the network together, from longest to shortest. Its memory
// is reused for the next.
//
// The rows of a matrix of words hold all first words, then all second words and so on, so that
// one step of an LSTM is one product. The rows of a matrix of fences go sentence by sentence.
type batch struct {
	lengths    []int
	firstRow   []int // for each position, and one past the last
	firstFence []int // for each sentence, and one past the last

	input     matrix.Matrix // a vector for each word
	tagScores matrix.Matrix // for each word
	projected matrix.Matrix // for each fence, a vector for each of its roles

	spans       []span        // sentence by sentence, children before parents
	labelScores matrix.Matrix // for each span
}

// span is the words of a sentence between two fences.
type span struct {
	sentence, start, end int
}

// layOut readies the batch for the sentences of b.lengths, with an input of zeros.
func (b *batch) layOut(inputSize int) {
	b.firstRow = append(b.firstRow[:0], 0)
	b.firstFence = append(b.firstFence[:0], 0)
	for at, count := 0, len(b.lengths); at < b.lengths[0]; at++ {
		for b.lengths[count-1] <= at {
			count--
		}
		b.firstRow = append(b.firstRow, b.firstRow[at]+count)
	}
	for s, n := range b.lengths {
		b.firstFence = append(b.firstFence, b.firstFence[s]+n+1)
	}
	b.input.Zero(b.firstRow[b.lengths[0]], inputSize)
	b.spans = b.spans[:0]
}

func (b *batch) wordRow(sentence, at int) int  { return b.firstRow[at] + sentence }
func (b *batch) fenceRow(sentence, at int) int { return b.firstFence[sentence] + at }
func (b *batch) numFences() int                { return b.firstFence[len(b.lengths)] }

// step is the rows that an LSTM reads at once. The first carried of them continue the rows from
// previous on, and the others start a sentence.
type step struct {
	first, count      int
	previous, carried int
}

// step returns the k-th step in a direction.
func (b *batch) step(direction, k int) step {
	at, before := k, k-1
	if direction == 1 {
		at = b.lengths[0] - 1 - k
		before = at + 1
	}
	s := step{first: b.firstRow[at], count: b.firstRow[at+1] - b.firstRow[at]}
	if k > 0 {
		s.previous = b.firstRow[before]
		s.carried = min(s.count, b.firstRow[before+1]-s.previous)
	}
	return s
}

// fillFences describes each fence by the left-to-right state before it and the right-to-left state
// after it. What lies beyond a sentence's ends is left as it is.
func fillFences[T any](b *batch, fence, word func(row int) []T) {
	for s, length := range b.lengths {
		for at := range length {
			states := word(b.wordRow(s, at))
			half := len(states) / 2
			copy(fence(b.fenceRow(s, at+1))[:half], states[:half])
			copy(fence(b.fenceRow(s, at))[half:], states[half:])
		}
	}
}

// sentencesIn returns how many sentences of a length make a batch of about so many words. It is a multiple of six,
// since a product computes three or six rows at once.
func sentencesIn(words, length int) int { return 6 * (1 + words/6/length) }
