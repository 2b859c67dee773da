// Package spanparser is a tagger and constituency parser, with its training.
//
// It follows Zhang, Zhou and Li, "Fast and Accurate Neural CRF Constituency Parsing" (2020), on trees that are not made
// binary. A bidirectional LSTM reads the words, and describes each fence between two words. A span's score for being a
// phrase is the dot product of a vector of its first fence and one of its last. The tree with the greatest sum of
// scores wins, and then each of its phrases gets a chain of labels.
//
// Every input of a product comes from a tanh, so parsing can quantise it with one fixed scale.
package spanparser

import "github.com/phrasemill/phrasemill/internal/lang/matrix"

// shape holds a network's sizes, all but Layers multiples of matrix.Lanes.
type shape struct {
	Input  int `json:"input"`  // of a word's vector
	State  int `json:"state"`  // of one direction of an LSTM layer
	Hidden int `json:"hidden"` // of a fence's vector for one role
	Layers int `json:"layers"`
}

// linear is a matrix of weights with a last row of biases.
type linear struct {
	id      int // its place in network.all
	weights matrix.Matrix

	quantised          *matrix.Weights // for parsing
	packed, transposed matrix.Packed   // for training, and the first for format 1
}

func (l *linear) inputs() int           { return l.weights.Rows - 1 }
func (l *linear) bias() []float32       { return l.weights.Row(l.inputs()) }
func (l *linear) matrix() matrix.Matrix { return l.weights.Block(0, 0, l.inputs(), l.weights.Cols) }

// startWithBias sets y to so many rows of the biases.
func (l *linear) startWithBias(y *matrix.Matrix, rows int) {
	y.Resize(rows, l.weights.Cols)
	for i := range rows {
		copy(y.Row(i), l.bias())
	}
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
	move              *linear // in format 1 only: its biases alone, which weigh a move's hidden layer
	all               []*linear
}

// newNetwork returns the network of a model's header, filled with zeros.
func newNetwork(h header) *network {
	s := h.Shape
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
	n.tag = add(2*s.State, len(h.Tags))
	if h.isGreedy() {
		n.fence, n.label, n.move = add(2*s.State, greedyRoles*s.Hidden), add(s.Hidden, len(h.Chains)), add(0, s.Hidden)
	} else {
		n.fence, n.label = add(2*s.State, roles*s.Hidden), add(s.Hidden, len(h.Chains))
	}
	return n
}

// The roles of a fence. Its description is projected once for each, so that a span costs little.
const (
	phraseStart = iota
	phraseEnd
	labelStart
	labelEnd
	roles
)

// fenceVectors is one sentence's part of a batch's projected fences, or of their gradients.
type fenceVectors struct {
	rows matrix.Matrix
	size int
}

func (n *network) fenceVectors(b *batch, projected matrix.Matrix, sentence int) fenceVectors {
	return fenceVectors{projected.Block(b.fenceRow(sentence, 0), 0, b.lengths[sentence]+1, projected.Cols), n.Hidden}
}

func (f fenceVectors) at(fence, role int) []float32 { return f.rows.Row(fence)[role*f.size:][:f.size] }

// describe sets hidden to what a span's labels are chosen from.
func (f fenceVectors) describe(hidden []float32, s span) {
	copy(hidden, f.at(s.start, labelStart))
	matrix.AddScaled(hidden, f.at(s.end, labelEnd), 1)
	matrix.Tanh(hidden)
}
