package spanparser

import "github.com/phrasemill/phrasemill/internal/lang/matrix"

// quantisedPass parses a batch. It is a pass with quantised products, which keeps nothing that it no longer needs.
type quantisedPass struct {
	*network
	*batch
	chart chart

	x, output          matrix.Bytes // of the current layer
	gates              matrix.Matrix
	cells, cellsBefore matrix.Matrix // for each sentence
	squashed, state    []float32
	fences, spanHidden matrix.Bytes
	hidden             []float32
}

func newQuantisedPass(n *network, b *batch) *quantisedPass {
	return &quantisedPass{
		network: n, batch: b,
		squashed: make([]float32, n.State), state: make([]float32, n.State), hidden: make([]float32, n.Hidden),
	}
}

// applyQuantised sets y to x times the weights, plus the biases.
func (l *linear) applyQuantised(y *matrix.Matrix, x matrix.Bytes) {
	l.startWithBias(y, x.Rows)
	y.AddQuantisedProduct(x, l.quantised)
}

func (p *quantisedPass) parse() {
	p.x.Resize(p.input.Rows, p.Input)
	for i := range p.input.Rows {
		matrix.Tanh(p.input.Row(i))
		matrix.Quantise(p.x.Row(i), p.input.Row(i))
	}
	for _, layer := range p.layers {
		p.output.Resize(p.x.Rows, 2*p.State)
		for direction, l := range layer {
			p.runLSTM(l, direction)
		}
		p.x, p.output = p.output, p.x
	}
	p.scoreTagsAndFences(p.x)
	for s, length := range p.lengths {
		p.chart.score(length, p.fenceVectors(p.batch, p.projected, s))
		p.spans = p.chart.appendBest(p.spans, s)
	}
	p.scoreLabels()
}

// runLSTM fills one direction's half of p.output.
func (p *quantisedPass) runLSTM(l lstm, direction int) {
	n := p.State
	output := p.output.Block(0, direction*n, p.x.Rows, n)
	p.cells.Resize(len(p.lengths), n)
	p.cellsBefore.Resize(len(p.lengths), n)
	for k := range p.lengths[0] {
		s := p.step(direction, k)
		l.input.applyQuantised(&p.gates, p.x.Block(s.first, 0, s.count, p.x.Cols))
		previous := output.Block(s.previous, 0, s.carried, n)
		p.gates.Block(0, 0, s.carried, 4*n).AddQuantisedProduct(previous, l.recurrent.quantised)
		for i := range s.count {
			var before []float32
			if i < s.carried {
				before = p.cellsBefore.Row(i)
			}
			matrix.Cell(p.gates.Row(i), before, p.cells.Row(i), p.squashed, p.state)
			matrix.Quantise(output.Row(s.first+i), p.state)
		}
		p.cells, p.cellsBefore = p.cellsBefore, p.cells
	}
}

func (p *quantisedPass) scoreTagsAndFences(top matrix.Bytes) {
	p.tag.applyQuantised(&p.tagScores, top)
	p.fences.Resize(p.numFences(), top.Cols)
	for s, length := range p.lengths {
		first, last := p.fences.Row(p.fenceRow(s, 0)), p.fences.Row(p.fenceRow(s, length))
		for i := range p.State {
			first[i], last[p.State+i] = matrix.ZeroByte, matrix.ZeroByte
		}
	}
	fillFences(p.batch, p.fences.Row, top.Row)
	p.fence.applyQuantised(&p.projected, p.fences)
}

func (p *quantisedPass) scoreLabels() {
	p.spanHidden.Resize(len(p.spans), p.Hidden)
	for i, s := range p.spans {
		p.fenceVectors(p.batch, p.projected, s.sentence).describe(p.hidden, s)
		matrix.Quantise(p.spanHidden.Row(i), p.hidden)
	}
	p.label.applyQuantised(&p.labelScores, p.spanHidden)
}
