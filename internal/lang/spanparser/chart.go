package spanparser

import "github.com/phrasemill/phrasemill/internal/lang/matrix"

// table has a cell for each pair of a sentence's fences.
type table[T any] struct {
	width int
	cells []T
}

// reset fills the table with zeros, for a sentence of so many words.
func (t *table[T]) reset(words int) {
	t.width = words + 1
	t.cells = append(t.cells[:0], make([]T, t.width*t.width)...)
}

func (t *table[T]) row(fence int) []T { return t.cells[fence*t.width:][:t.width] }

// chart finds the phrases of a sentence. Each span has a score for being a phrase, and a tree's score is the sum of its
// phrases' scores.
type chart struct {
	words  int
	scores table[float32] // by start and end
	best   table[float32] // the greatest sum of scores within a span, both by start and end and the other way round
	cuts   table[int]     // where that sum divides the span
}

// score gives each span of a sentence its score.
func (c *chart) score(words int, fences fenceVectors) {
	c.words = words
	c.scores.reset(words)
	for start := range words {
		opening, scores := fences.at(start, phraseStart), c.scores.row(start)
		for end := start + 1; end <= words; end++ {
			scores[end] = matrix.Dot(opening, fences.at(end, phraseEnd))
		}
	}
}

// appendBest appends the phrases of the tree with the greatest score, children first. This is the CKY algorithm.
func (c *chart) appendBest(spans []span, sentence int) []span {
	c.best.reset(c.words)
	c.cuts.reset(c.words)
	for length := 1; length <= c.words; length++ {
		for start := 0; start+length <= c.words; start++ {
			end := start + length
			left, right := c.best.row(start), c.best.row(end)
			var sum float32
			cut := start + 1
			for middle := start + 1; middle < end; middle++ {
				if both := left[middle] + right[middle]; both > sum {
					sum, cut = both, middle
				}
			}
			sum += max(c.scores.row(start)[end], 0)
			left[end], right[start], c.cuts.row(start)[end] = sum, sum, cut
		}
	}
	return c.appendPhrases(spans, span{sentence, 0, c.words})
}

func (c *chart) appendPhrases(spans []span, s span) []span {
	if s.end-s.start > 1 {
		cut := c.cuts.row(s.start)[s.end]
		spans = c.appendPhrases(spans, span{s.sentence, s.start, cut})
		spans = c.appendPhrases(spans, span{s.sentence, cut, s.end})
	}
	// The whole sentence is always a phrase.
	if c.scores.row(s.start)[s.end] > 0 || s.end-s.start == c.words {
		spans = append(spans, s)
	}
	return spans
}
