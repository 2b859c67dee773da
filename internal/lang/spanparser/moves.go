package spanparser

import "github.com/phrasemill/phrasemill/internal/lang/matrix"

// span is the words of a sentence between two fences.
type span struct {
	sentence, start, end int
}

// walk makes the 2n-1 spans of a binary tree over a sentence and appends them to p.spans,
// children first. Where both moves are open, combine chooses: it gets the score in favour of
// combining, with the fences of the spans in p.stack and the score's layer in p.moveHidden.
func (p *pass) walk(sentence int, combine func(score float32) bool) {
	n := p.lengths[sentence]
	p.stack = append(p.stack[:0], 0)
	for range 2*n - 1 {
		top := len(p.stack) - 1
		if end := p.stack[top]; top >= 2 && (end == n || combine(p.scoreMove(sentence))) {
			p.stack = append(p.stack[:top-1], end)
		} else {
			p.stack = append(p.stack, end+1)
		}
		top = len(p.stack) - 1
		p.spans = append(p.spans, span{sentence, p.stack[top-1], p.stack[top]})
	}
}

func (p *pass) scoreMove(sentence int) float32 {
	fences, hidden := p.stack[len(p.stack)-3:], p.moveHidden
	copy(hidden, p.part(p.projected, sentence, fences[0], underStart))
	matrix.AddScaled(hidden, p.part(p.projected, sentence, fences[1], topStart), 1)
	matrix.AddScaled(hidden, p.part(p.projected, sentence, fences[2], topEnd), 1)
	matrix.Rectify(hidden)
	return matrix.Dot(hidden, p.move.bias())
}

// scoreLabels scores the label chains of all p.spans. No move depends on a label, so they are
// left to the end and take one product.
func (p *pass) scoreLabels() {
	p.spanHidden.Resize(len(p.spans), p.Hidden)
	for i, s := range p.spans {
		hidden := p.spanHidden.Row(i)
		copy(hidden, p.part(p.projected, s.sentence, s.start, labelStart))
		matrix.AddScaled(hidden, p.part(p.projected, s.sentence, s.end, labelEnd), 1)
		matrix.Rectify(hidden)
	}
	p.label.apply(&p.labelScores, p.spanHidden)
}

func argmax(scores []float32) int {
	best, at := scores[0], 0
	for i, x := range scores {
		if x > best {
			best, at = x, i
		}
	}
	return at
}
