package spanparser

import "github.com/phrasemill/phrasemill/internal/lang/matrix"

// pass runs the network on a batch in float32, and keeps all that training needs to go back through it.
type pass struct {
	*network
	*batch
	states             []layerState
	fences, spanHidden matrix.Matrix
}

type layerState struct {
	input        matrix.Matrix // a view
	gates, cells [2]matrix.Matrix
	squashed     [2]matrix.Matrix // tanh of the cells
	output       matrix.Matrix    // both directions side by side
}

func newPass(n *network, b *batch) *pass {
	return &pass{network: n, batch: b, states: make([]layerState, n.Layers)}
}

// apply sets y to x times the weights, plus the biases.
func (l *linear) apply(y *matrix.Matrix, x matrix.Matrix) {
	l.startWithBias(y, x.Rows)
	y.AddProduct(x, &l.packed)
}

// runLayer runs both directions of a layer over x.
func (p *pass) runLayer(layer int, x matrix.Matrix) matrix.Matrix {
	state, n := &p.states[layer], p.State
	state.input = x
	state.output.Resize(x.Rows, 2*n)
	for d, l := range p.layers[layer] {
		gates, cells, squashed := &state.gates[d], &state.cells[d], &state.squashed[d]
		l.input.apply(gates, x)
		cells.Resize(x.Rows, n)
		squashed.Resize(x.Rows, n)
		output := state.output.Block(0, d*n, x.Rows, n)
		for k := range p.lengths[0] {
			s := p.step(d, k)
			previous := output.Block(s.previous, 0, s.carried, n)
			gates.Block(s.first, 0, s.carried, 4*n).AddProduct(previous, &l.recurrent.packed)
			for i := range s.count {
				var before []float32
				if i < s.carried {
					before = cells.Row(s.previous + i)
				}
				row := s.first + i
				matrix.Cell(gates.Row(row), before, cells.Row(row), squashed.Row(row), output.Row(row))
			}
		}
	}
	return state.output
}

// scoreTagsAndFences scores the tags, and projects the fences, from the top layer's output.
func (p *pass) scoreTagsAndFences(top matrix.Matrix) {
	p.tag.apply(&p.tagScores, top)
	p.fences.Zero(p.numFences(), top.Cols)
	fillFences(p.batch, p.fences.Row, top.Row)
	p.fence.apply(&p.projected, p.fences)
}
