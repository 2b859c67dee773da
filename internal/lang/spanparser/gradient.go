package spanparser

import (
	"math"
	"math/rand/v2"

	"github.com/phrasemill/phrasemill/internal/lang/matrix"
)

// learner computes the loss of a batch and its gradients. Names that start with d are gradients.
type learner struct {
	*pass
	rng     *rand.Rand
	dropout float32
	places  []int32 // from a treebank's chains to the model's

	gradients []matrix.Matrix // one for each of network.all
	dInput    matrix.Matrix   // of the current layer, and in the end of pass.input
	loss      float64

	masks, dropped                            []matrix.Matrix // for each layer's input
	dOutput, dProjected, dFences, dSpanHidden matrix.Matrix
	dCells, previous                          matrix.Matrix
	packed                                    matrix.Packed
	chart                                     chart
	forest                                    forest
}

func newLearner(n *network, places []int32, rng *rand.Rand) *learner {
	l := &learner{pass: newPass(n, &batch{}), rng: rng, places: places}
	l.masks = make([]matrix.Matrix, n.Layers)
	l.dropped = make([]matrix.Matrix, n.Layers)
	for _, w := range n.all {
		l.gradients = append(l.gradients, matrix.New(w.weights.Rows, w.weights.Cols))
	}
	return l
}

// learn adds to l.loss and l.gradients, and sets l.dInput, for a batch that is laid out and has
// its input.
func (l *learner) learn(examples []example) {
	matrix.Tanh(l.input.Data)
	x := l.input
	for layer := range l.layers {
		x = l.runLayer(layer, l.drop(layer, x))
	}
	l.scoreTagsAndFences(x)

	l.dProjected.Zero(l.projected.Rows, l.projected.Cols)
	for s, e := range examples {
		l.learnPhrases(s, e)
	}
	l.learnLabels(examples)
	l.learnWords(examples, x)
	for layer := l.Layers - 1; layer >= 0; layer-- {
		l.dOutput, l.dInput = l.dInput, l.dOutput
		l.learnLayer(layer)
		for i, keep := range l.masks[layer].Data {
			l.dInput.Data[i] *= keep
		}
	}
	throughTanh(l.dInput.Data, l.input.Data)
}

func (l *learner) drop(layer int, x matrix.Matrix) matrix.Matrix {
	mask, dropped := &l.masks[layer], &l.dropped[layer]
	mask.Resize(x.Rows, x.Cols)
	dropped.Resize(x.Rows, x.Cols)
	var keep [256]float32
	for i := int(l.dropout * 256); i < len(keep); i++ {
		keep[i] = 1 / (1 - l.dropout)
	}
	for i := 0; i < len(x.Data); i += 8 {
		for j, bits := i, l.rng.Uint64(); j < i+8; j, bits = j+1, bits>>8 {
			mask.Data[j] = keep[byte(bits)]
			dropped.Data[j] = x.Data[j] * keep[byte(bits)]
		}
	}
	return *dropped
}

// learnPhrases takes the loss of a sentence's phrases, which is minus the log of the gold tree's chance among all trees.
func (l *learner) learnPhrases(sentence int, e example) {
	fences, dFences := l.fenceVectors(l.batch, l.projected, sentence), l.fenceVectors(l.batch, l.dProjected, sentence)
	l.chart.score(len(e.words), fences)
	l.loss += l.forest.sum(&l.chart)
	dScores := &l.forest.phrase
	for _, br := range e.brackets {
		l.loss -= float64(l.chart.scores.row(int(br.start))[br.end])
		dScores.row(int(br.start))[br.end]--
	}
	for start := range e.words {
		for end, d := range dScores.row(start) {
			if math.Abs(d) > negligible {
				matrix.AddScaled(dFences.at(start, phraseStart), fences.at(end, phraseEnd), float32(d))
				matrix.AddScaled(dFences.at(end, phraseEnd), fences.at(start, phraseStart), float32(d))
			}
		}
	}
}

// negligible gradients are taken as zero, which also keeps slow subnormal numbers out of products.
const negligible = 1e-6

// throughTanh turns the gradient of values that came from a tanh into that of its arguments.
func throughTanh(gradient, values []float32) {
	for i, x := range values {
		gradient[i] *= 1 - x*x
	}
}

// softmaxLoss replaces scores by the gradient of the cross-entropy with the right class.
func (l *learner) softmaxLoss(scores []float32, right int32) {
	top := scores[argmax(scores)]
	l.loss -= float64(scores[right] - top)
	var sum float32
	for i, x := range scores {
		scores[i] = 0
		if x-top > -12 {
			scores[i] = float32(math.Exp(float64(x - top)))
			sum += scores[i]
		}
	}
	l.loss += math.Log(float64(sum))
	for i := range scores {
		scores[i] /= sum
	}
	scores[right]--
}

// learnLinear adds w's gradient, given its input x and the gradient dy of its output.
func (l *learner) learnLinear(w *linear, x, dy matrix.Matrix) {
	g := l.gradients[w.id]
	l.packed.Pack(dy)
	g.Block(0, 0, x.Cols, g.Cols).AddTransposedProduct(x, &l.packed)
	for i := range dy.Rows {
		matrix.AddScaled(g.Row(x.Cols), dy.Row(i), 1)
	}
}

// learnHead is learnLinear that also sets dx.
func (l *learner) learnHead(w *linear, x, dy matrix.Matrix, dx *matrix.Matrix) {
	l.learnLinear(w, x, dy)
	dx.Zero(x.Rows, x.Cols)
	dx.AddProduct(dy, &w.transposed)
}

// learnLabels takes the loss of the gold phrases' labels.
func (l *learner) learnLabels(examples []example) {
	var chains []int32
	for s, e := range examples {
		for _, br := range e.brackets {
			l.spans = append(l.spans, span{s, int(br.start), int(br.end)})
			chains = append(chains, l.places[br.chain])
		}
	}
	l.spanHidden.Resize(len(l.spans), l.Hidden)
	for i, s := range l.spans {
		l.fenceVectors(l.batch, l.projected, s.sentence).describe(l.spanHidden.Row(i), s)
	}
	l.label.apply(&l.labelScores, l.spanHidden)
	for i, chain := range chains {
		l.softmaxLoss(l.labelScores.Row(i), chain)
	}
	l.learnHead(l.label, l.spanHidden, l.labelScores, &l.dSpanHidden)
	for i, s := range l.spans {
		d, dFences := l.dSpanHidden.Row(i), l.fenceVectors(l.batch, l.dProjected, s.sentence)
		throughTanh(d, l.spanHidden.Row(i))
		matrix.AddScaled(dFences.at(s.start, labelStart), d, 1)
		matrix.AddScaled(dFences.at(s.end, labelEnd), d, 1)
	}
}

// learnWords takes the tags' loss, and sets l.dInput to the gradient of the top layer's output.
func (l *learner) learnWords(examples []example, top matrix.Matrix) {
	for s, e := range examples {
		for at, tag := range e.tags {
			l.softmaxLoss(l.tagScores.Row(l.wordRow(s, at)), tag)
		}
	}
	l.learnHead(l.tag, top, l.tagScores, &l.dInput)
	l.learnHead(l.fence, l.fences, l.dProjected, &l.dFences)
	n := l.State
	for s, length := range l.lengths {
		for at := range length {
			d := l.dInput.Row(l.wordRow(s, at))
			matrix.AddScaled(d[:n], l.dFences.Row(l.fenceRow(s, at+1))[:n], 1)
			matrix.AddScaled(d[n:], l.dFences.Row(l.fenceRow(s, at))[n:], 1)
		}
	}
}

// learnLayer goes back through time, from l.dOutput to l.dInput. The gates give way to their
// gradients.
func (l *learner) learnLayer(layer int) {
	state, n := &l.states[layer], l.State
	rows := state.input.Rows
	l.dInput.Zero(rows, state.input.Cols)
	for d, w := range l.layers[layer] {
		gates := state.gates[d]
		output := state.output.Block(0, d*n, rows, n)
		dOutput := l.dOutput.Block(0, d*n, rows, n)
		l.previous.Zero(rows, n)
		l.dCells.Zero(l.firstRow[1]+1, n) // one row a sentence, and one that stays zero
		for k := l.lengths[0] - 1; k >= 0; k-- {
			s := l.step(d, k)
			for i := range s.count {
				row, before := s.first+i, l.dCells.Row(l.firstRow[1])
				if i < s.carried {
					before = state.cells[d].Row(s.previous + i)
					copy(l.previous.Row(row), output.Row(s.previous+i))
				}
				learnCell(gates.Row(row), before, state.squashed[d].Row(row), dOutput.Row(row), l.dCells.Row(i))
			}
			dGates := gates.Block(s.first, 0, s.carried, 4*n)
			dOutput.Block(s.previous, 0, s.carried, n).AddProduct(dGates, &w.recurrent.transposed)
		}
		l.learnLinear(w.input, state.input, gates)
		// The gates' gradients are still packed.
		l.gradients[w.recurrent.id].Block(0, 0, n, 4*n).AddTransposedProduct(l.previous, &l.packed)
		l.dInput.AddProduct(gates, &w.input.transposed)
	}
}

// learnCell is the derivative of matrix.Cell. It takes dCell from this cell to the one before.
func learnCell(gates, before, squashed, dOutput, dCell []float32) {
	n := len(dCell)
	in, forget, out, candidate := gates[:n], gates[n:][:n], gates[2*n:][:n], gates[3*n:][:n]
	before, squashed, dOutput = before[:n], squashed[:n], dOutput[:n]
	for j := range dCell {
		i, f, o, c, s := in[j], forget[j], out[j], candidate[j], squashed[j]
		d := dCell[j] + dOutput[j]*o*(1-s*s)
		in[j] = d * c * 2 * i * (1 - i)
		forget[j] = d * before[j] * 2 * f * (1 - f)
		out[j] = dOutput[j] * s * 2 * o * (1 - o)
		candidate[j] = d * i * (1 - c*c)
		dCell[j] = d * f
	}
}
