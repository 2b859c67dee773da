package spanparser

import (
	"math"

	"github.com/phrasemill/phrasemill/internal/lang/matrix"
)

// greedyPass parses a batch with a model of format 1, exactly as the release that wrote it did.
//
// It follows Cross and Huang, "Span-Based Constituency Parsing with a Structure-Label System and Provably Optimal
// Dynamic Oracles" (2016). A stack of spans grows by shifting a word or combining the top two spans. Each span that is
// made gets a chain of labels, and the model's first chain is the empty one.
type greedyPass struct {
	*pass
	stack  []int // the fences between the spans
	hidden []float32
}

// The roles of a fence in format 1.
const (
	underStart = iota // where the span under the top one starts
	topStart
	topEnd
	greedyLabelStart
	greedyLabelEnd
	greedyRoles
)

func newGreedyPass(n *network, b *batch) *greedyPass {
	return &greedyPass{pass: newPass(n, b), hidden: make([]float32, n.Hidden)}
}

func (p *greedyPass) parse() {
	x := p.input
	for layer := range p.layers {
		x = p.runLayer(layer, x)
	}
	p.scoreTagsAndFences(x)
	for s := range p.lengths {
		p.walk(s)
	}
	p.scoreLabels()
}

// walk appends the 2n-1 spans of a binary tree over a sentence to p.spans.
func (p *greedyPass) walk(sentence int) {
	n := p.lengths[sentence]
	p.stack = append(p.stack[:0], 0)
	for range 2*n - 1 {
		top := len(p.stack) - 1
		if end := p.stack[top]; top >= 2 && (end == n || p.prefersToCombine(sentence)) {
			p.stack = append(p.stack[:top-1], end)
		} else {
			p.stack = append(p.stack, end+1)
		}
		top = len(p.stack) - 1
		p.spans = append(p.spans, span{sentence, p.stack[top-1], p.stack[top]})
	}
}

func (p *greedyPass) prefersToCombine(sentence int) bool {
	top, fences := p.stack[len(p.stack)-3:], p.fenceVectors(p.batch, p.projected, sentence)
	copy(p.hidden, fences.at(top[0], underStart))
	matrix.AddScaled(p.hidden, fences.at(top[1], topStart), 1)
	matrix.AddScaled(p.hidden, fences.at(top[2], topEnd), 1)
	matrix.Rectify(p.hidden)
	return matrix.Dot(p.hidden, p.move.bias()) > 0
}

func (p *greedyPass) scoreLabels() {
	p.spanHidden.Resize(len(p.spans), p.Hidden)
	for i, s := range p.spans {
		hidden, fences := p.spanHidden.Row(i), p.fenceVectors(p.batch, p.projected, s.sentence)
		copy(hidden, fences.at(s.start, greedyLabelStart))
		matrix.AddScaled(hidden, fences.at(s.end, greedyLabelEnd), 1)
		matrix.Rectify(hidden)
	}
	p.label.apply(&p.labelScores, p.spanHidden)
	for i, s := range p.spans {
		if s.end-s.start == p.lengths[s.sentence] {
			p.labelScores.Row(i)[0] = -math.MaxFloat32 // The whole sentence must have a label.
		}
	}
}
