package onnx_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
)

// session returns a function that runs the graph of the outputs, on two threads.
func session(t *testing.T, outputs ...*onnx.Value) func(map[string]onnx.Tensor) []onnx.Tensor {
	t.Helper()
	model, err := onnx.Marshal(nil, outputs...)
	if err != nil {
		t.Fatal(err)
	}
	s, err := ort.NewSession(t.Context(), model, ort.Options{Threads: 2})
	neuraltest.Check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return func(inputs map[string]onnx.Tensor) []onnx.Tensor {
		results, err := s.Run(t.Context(), inputs)
		if err != nil {
			t.Fatal(err)
		}
		return results
	}
}

// draw returns numbers of either sign and of a size from 0.5 to 1.5, away from poles and kinks.
func draw(r *rand.Rand, shape []int64) onnx.Tensor {
	size := int64(1)
	for _, n := range shape {
		size *= n
	}
	data := make([]float32, size)
	for i := range data {
		data[i] = (0.5 + r.Float32()) * float32(1-2*r.IntN(2))
	}
	return onnx.Tensor{Shape: shape, Data: data}
}

// The loss weighs each element of the result at random, since a plain sum would hide a gradient
// that goes to the wrong place.
func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for name, c := range gradientCases {
		t.Run(name, func(t *testing.T) {
			var g onnx.Graph
			var operands []*onnx.Value
			r, inputs := rand.New(rand.NewPCG(1, 2)), map[string]onnx.Tensor{}
			for i, shape := range c.shapes {
				operands = append(operands, g.Weight(fmt.Sprint("x", i), shape...))
				inputs[operands[i].Name] = draw(r, shape)
			}
			y := c.result(&g, operands)
			forward := session(t, y)
			factors := draw(r, forward(inputs)[0].Shape)
			loss := func() (sum float64) {
				for i, x := range forward(inputs)[0].Floats() {
					sum += float64(x) * float64(factors.Floats()[i])
				}
				return sum
			}
			for i, gradient := range session(t, onnx.Gradients(onnx.Mul(y, g.Constant(factors)), operands...)...)(inputs) {
				if !slices.Equal(gradient.Shape, c.shapes[i]) {
					t.Fatalf("operand %d has the shape %v, and its gradient %v", i, c.shapes[i], gradient.Shape)
				}
				for j, got := range gradient.Floats() {
					if want := slope(loss, &inputs[operands[i].Name].Floats()[j]); !(math.Abs(float64(got)-want) < 3e-4*(1+math.Abs(want))) {
						t.Errorf("operand %d, element %d: got %.5f, want %.5f", i, j, got, want)
					}
				}
			}
		})
	}
}

// slope is the central difference of f in x. The step balances rounding in float32 against curvature.
func slope(f func() float64, x *float32) float64 {
	const step = 1.0 / 256
	middle := *x
	*x = middle + step
	above := f()
	*x = middle - step
	below := f()
	*x = middle
	return (above - below) / (2 * step)
}

// The runtime uses its second thread only on large tensors, where a race would lose some terms.
func TestRepeatedIndicesAddUpOnTwoThreads(t *testing.T) {
	const rows, width, repeats = 3, 64, 1500
	indices := slices.Repeat([]int64{0, 1, 2}, repeats)
	var g onnx.Graph
	table := g.Weight("table", rows, width)
	// As an input, the indices keep the runtime from working the sums out once, as it loads.
	at := g.Input("indices", onnx.Int64, 1)
	run := session(t, onnx.Gradients(onnx.Gather(table, at), table)[0], onnx.Gradients(onnx.Pick(onnx.Transpose(table, 1, 0), at), table)[0])
	inputs := map[string]onnx.Tensor{
		"table": draw(rand.New(rand.NewPCG(1, 2)), table.Shape), "indices": {Shape: []int64{rows * repeats}, Data: indices},
	}
	for range 30 {
		for i, gradient := range run(inputs) {
			if least, most := slices.Min(gradient.Floats()), slices.Max(gradient.Floats()); least != repeats || most != repeats {
				t.Fatalf("gradient %d has sums from %v to %v, want %d", i, least, most, repeats)
			}
		}
	}
}
