// Package spanparser is a tagger and constituency parser that takes time linear in a sentence's
// length, with its training.
//
// It follows Cross and Huang, "Span-Based Constituency Parsing with a Structure-Label System and
// Provably Optimal Dynamic Oracles" (2016). A bidirectional LSTM reads the words, and describes
// each fence between two words. A stack of spans then grows by shifting a word or combining the
// top two spans, and each span that is made gets a chain of labels, or none.
package spanparser

import "github.com/phrasemill/phrasemill/internal/lang/matrix"

// shape holds a network's sizes, all but Layers multiples of matrix.Lanes.
type shape struct {
	Input  int `json:"input"`  // of a word's vector
	State  int `json:"state"`  // of one direction of an LSTM layer
	Hidden int `json:"hidden"` // of the layers that choose moves and labels
	Layers int `json:"layers"`
}

// The roles of a fence. Its description is projected once for each, so that a move or a label
// costs a sum of two or three vectors.
const (
	underStart = iota // where the span under the top one starts
	topStart
	topEnd
	labelStart
	labelEnd
	roles
)

// linear is a matrix of weights with a last row of biases.
type linear struct {
	id         int // its place in network.all
	weights    matrix.Matrix
	packed     matrix.Packed
	transposed matrix.Packed // in training only
}

func (l *linear) inputs() int           { return l.weights.Rows - 1 }
func (l *linear) bias() []float32       { return l.weights.Row(l.inputs()) }
func (l *linear) matrix() matrix.Matrix { return l.weights.Block(0, 0, l.inputs(), l.weights.Cols) }

// apply sets y to x times the weights, plus the biases.
func (l *linear) apply(y *matrix.Matrix, x matrix.Matrix) {
	y.Resize(x.Rows, l.weights.Cols)
	for i := range y.Rows {
		copy(y.Row(i), l.bias())
	}
	y.AddProduct(x, &l.packed)
}

// lstm is one direction of a layer. Its gates are, in order: input, forget, output, candidate.
// The recurrent biases are not used.
type lstm struct {
	input, recurrent *linear
}

type network struct {
	shape
	layers            [][2]lstm // left to right, and right to left
	tag, fence, label *linear
	move              *linear // its biases alone, which weigh a move's hidden layer
	all               []*linear
}

// newNetwork returns a network of zeros for the given numbers of tags and label chains.
func newNetwork(s shape, tags, labels int) *network {
	n := &network{shape: s}
	add := func(inputs, outputs int) *linear {
		outputs = (outputs + matrix.Lanes - 1) / matrix.Lanes * matrix.Lanes
		l := &linear{id: len(n.all), weights: matrix.New(inputs+1, outputs)}
		n.all = append(n.all, l)
		return l
	}
	for inputs := s.Input; len(n.layers) < s.Layers; inputs = 2 * s.State {
		var layer [2]lstm
		for d := range layer {
			layer[d] = lstm{add(inputs, 4*s.State), add(s.State, 4*s.State)}
		}
		n.layers = append(n.layers, layer)
	}
	n.tag = add(2*s.State, tags)
	n.fence = add(2*s.State, roles*s.Hidden)
	n.label = add(s.Hidden, labels)
	n.move = add(0, s.Hidden)
	return n
}

// pass holds what the network computes for a batch of sentences, and is reused for the next.
//
// The sentences go from longest to shortest. The rows of a matrix of words hold all first words,
// then all second words and so on, so that one step of an LSTM is one product.
type pass struct {
	*network
	lengths    []int
	firstRow   []int // for each position, and one past the last
	firstFence []int // for each sentence, and one past the last

	input                  matrix.Matrix
	states                 []layerState
	fences, projected      matrix.Matrix
	tagScores, labelScores matrix.Matrix
	spans                  []span
	spanHidden             matrix.Matrix
	moveHidden             []float32
	stack                  []int
}

type layerState struct {
	input        matrix.Matrix // a view
	gates, cells [2]matrix.Matrix
	squashed     [2]matrix.Matrix // tanh of the cells
	output       matrix.Matrix    // both directions side by side
}

func newPass(n *network) *pass {
	return &pass{network: n, states: make([]layerState, n.Layers), moveHidden: make([]float32, n.Hidden)}
}

// layOut readies the pass for the sentences of p.lengths, with an input of zeros.
func (p *pass) layOut() {
	p.firstRow = append(p.firstRow[:0], 0)
	p.firstFence = append(p.firstFence[:0], 0)
	for at, count := 0, len(p.lengths); at < p.lengths[0]; at++ {
		for p.lengths[count-1] <= at {
			count--
		}
		p.firstRow = append(p.firstRow, p.firstRow[at]+count)
	}
	for s, n := range p.lengths {
		p.firstFence = append(p.firstFence, p.firstFence[s]+n+1)
	}
	p.input.Zero(p.firstRow[p.lengths[0]], p.Input)
	p.spans = p.spans[:0]
}

// step is the rows that an LSTM reads at once. The first carried of them continue the rows from
// previous on, and the others start a sentence.
type step struct {
	first, count      int
	previous, carried int
}

// step returns the k-th step in a direction.
func (p *pass) step(direction, k int) step {
	at, before := k, k-1
	if direction == 1 {
		at = p.lengths[0] - 1 - k
		before = at + 1
	}
	s := step{first: p.firstRow[at], count: p.firstRow[at+1] - p.firstRow[at]}
	if k > 0 {
		s.previous = p.firstRow[before]
		s.carried = min(s.count, p.firstRow[before+1]-s.previous)
	}
	return s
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

// scoreTagsAndFences scores the tags, and projects the fences, from the top layer's output. A fence sees
// the left-to-right state before it and the right-to-left state after it.
func (p *pass) scoreTagsAndFences(top matrix.Matrix) {
	n := p.State
	p.tag.apply(&p.tagScores, top)
	p.fences.Zero(p.firstFence[len(p.lengths)], 2*n)
	for s, length := range p.lengths {
		for at := range length {
			word := top.Row(p.firstRow[at] + s)
			copy(p.fences.Row(p.firstFence[s] + at + 1)[:n], word[:n])
			copy(p.fences.Row(p.firstFence[s] + at)[n:], word[n:])
		}
	}
	p.fence.apply(&p.projected, p.fences)
}

// part returns one role's part of a row of projected fences, or of their gradients.
func (p *pass) part(m matrix.Matrix, sentence, fence, role int) []float32 {
	return m.Row(p.firstFence[sentence] + fence)[role*p.Hidden:][:p.Hidden]
}
