package seq2seq

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
)

func TestDropoutZeroesItsShareAndKeepsTheMean(t *testing.T) {
	const size, rate = 20000, 0.25
	n := newNet()
	n.noise = &noise{rate: OwnDropout}
	x := n.Input("x", onnx.Float, 1)
	first, second := n.dropout(x, rate), n.dropout(x, rate)
	model, err := onnx.Marshal(nil, first, onnx.Gradients(first, x)[0], onnx.Mul(first, second))
	results := start(t, model, err)(map[string]onnx.Tensor{
		"x": {Shape: []int64{size}, Data: slices.Repeat([]float32{1}, size)}, noiseInput: n.noise.draw(size, rand.NewPCG(1, 1)),
	})
	if !slices.Equal(results[0].Floats(), results[1].Floats()) {
		t.Error("the gradient does not have the factors of the result")
	}
	// Two places drop independently, so their product keeps the square of the share.
	for i, share := range map[int]float64{0: 1 - rate, 2: (1 - rate) * (1 - rate)} {
		kept := slices.DeleteFunc(results[i].Floats(), func(x float32) bool { return x == 0 })
		if got := float64(len(kept)) / size; math.Abs(got-share) > 0.015 {
			t.Errorf("a share of %.3f is kept, want %.3f", got, share)
		}
		if off := distance(kept, slices.Repeat([]float32{float32(1 / share)}, len(kept))); off > 1e-6 {
			t.Errorf("what is kept is off by %.2g from %.3f", off, 1/share)
		}
	}
}

// moved returns w + step × direction.
func moved(w, direction Weights, step float64) Weights {
	result := Weights{}
	for name, tensor := range w {
		data := slices.Clone(tensor.Floats())
		for i, x := range direction[name].Floats() {
			data[i] += float32(step) * x
		}
		result[name] = onnx.Tensor{Shape: tensor.Shape, Data: data}
	}
	return result
}

// With a fixed seed the loss is a plain function of the weights. Along its gradient it must rise by
// the gradient's length.
func TestGradientsWithDropoutMatchFiniteDifferences(t *testing.T) {
	forEachTiny(t, func(t *testing.T, m tiny) {
		const seed, step = 7, 1e-3
		pass, batch := passes(t, m.Architecture, Objective{Dropout: 0.2}), m.batch()
		got, length := pass(m.weights, batch, seed), 0.0
		for _, gradient := range got.gradients {
			length = math.Hypot(length, norm(gradient.Floats()))
		}
		lossAt := func(step float64) float64 {
			return pass(moved(m.weights, got.gradients, step/length), batch, seed).loss
		}
		if slope := (lossAt(step) - lossAt(-step)) / (2 * step); !(math.Abs(slope/length-1) < 0.01) {
			t.Errorf("the loss rises by %.4f along a gradient of length %.4f", slope, length)
		}
		if again, other := lossAt(0), pass(m.weights, batch, seed+1).loss; again != got.loss || other == got.loss {
			t.Errorf("the loss is %v, then %v with the same seed and %v with another", got.loss, again, other)
		}
	})
}
