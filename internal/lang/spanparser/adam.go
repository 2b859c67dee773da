package spanparser

import (
	"math"

	"github.com/phrasemill/phrasemill/internal/lang/matrix"
)

const (
	meanDecay   = 0.9
	squareDecay = 0.99
	weightDecay = 0.02
	// A vector is seldom used, so its steps are larger than the network's.
	vectorRateFactor = 4
)

// adam is AdamW for the network. The vectors of features take RMSProp steps with one mean square
// a row, and only when they were used.
type adam struct {
	steps          int
	rate           float64
	means, squares [][]float32

	dVectors      matrix.Matrix
	vectorSquares []float32
	vectorSteps   []int32
	touched       []int32
	isTouched     []bool
}

func newAdam(n *network, vectors int) *adam {
	a := &adam{
		dVectors:      matrix.New(vectors, n.Input),
		vectorSquares: make([]float32, vectors),
		vectorSteps:   make([]int32, vectors),
		isTouched:     make([]bool, vectors),
	}
	for _, l := range n.all {
		a.means = append(a.means, make([]float32, len(l.weights.Data)))
		a.squares = append(a.squares, make([]float32, len(l.weights.Data)))
	}
	return a
}

func (a *adam) addVectorGradient(vector int32, gradient []float32) {
	if !a.isTouched[vector] {
		a.isTouched[vector] = true
		a.touched = append(a.touched, vector)
	}
	matrix.AddScaled(a.dVectors.Row(int(vector)), gradient, 1)
}

func (a *adam) startStep(rate float64) { a.steps, a.rate = a.steps+1, rate }

// updateWeights may be called for several matrices at once.
func (a *adam) updateWeights(l *linear, gradient []float32) {
	steps := float64(a.steps)
	size := float32(a.rate * math.Sqrt(1-math.Pow(squareDecay, steps)) / (1 - math.Pow(meanDecay, steps)))
	shrink := float32(1 - a.rate*weightDecay)
	n := len(gradient)
	weights, means, squares := l.weights.Data[:n], a.means[l.id][:n], a.squares[l.id][:n]
	for i, g := range gradient {
		// The small terms keep the moments of an idle weight from becoming subnormal.
		mean := meanDecay*means[i] + (1-meanDecay)*g + 1e-20
		square := squareDecay*squares[i] + (1-squareDecay)*g*g + 1e-10
		means[i], squares[i] = mean, square
		weights[i] = shrink*weights[i] - size*mean/float32(math.Sqrt(float64(square)))
	}
}

// updateVectors moves the vectors that have a gradient, and clears it.
func (a *adam) updateVectors(vectors matrix.Matrix) {
	for _, v := range a.touched {
		g := a.dVectors.Row(int(v))
		a.vectorSteps[v]++
		a.vectorSquares[v] = squareDecay*a.vectorSquares[v] + (1-squareDecay)*matrix.Dot(g, g)/float32(len(g))
		square := float64(a.vectorSquares[v]) / (1 - math.Pow(squareDecay, float64(a.vectorSteps[v])))
		matrix.AddScaled(vectors.Row(int(v)), g, float32(-vectorRateFactor*a.rate/(math.Sqrt(square)+1e-3)))
		clear(g)
		a.isTouched[v] = false
	}
	a.touched = a.touched[:0]
}
