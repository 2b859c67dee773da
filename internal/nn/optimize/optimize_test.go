package optimize

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
)

// The matrix spans several blocks, the last of them short.
const rows, columns = 5, blockSize/2 + 3

// linear returns a learner whose gradients are the inputs "for matrix" and "for bias".
func linear(t *testing.T, r *rand.Rand, o Options) (*Learner, map[string]onnx.Tensor) {
	neuraltest.Runtime(t)
	var g onnx.Graph
	matrix, bias := g.Weight("matrix", rows, columns), g.Weight("bias", columns)
	loss := onnx.Add(
		onnx.Flatten(onnx.Sum(onnx.Mul(matrix, g.Input("for matrix", onnx.Float, 2)), 0, 1)),
		onnx.Sum(onnx.Mul(bias, g.Input("for bias", onnx.Float, 1)), 0))
	weights := draw(r, "", 1)
	l, err := New(t.Context(), loss, []*onnx.Value{matrix, bias}, onnx.Gradients(loss, matrix, bias), weights, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	return l, weights
}

func draw(r *rand.Rand, prefix string, spread float64) map[string]onnx.Tensor {
	data := make([]float32, (rows+1)*columns)
	for i := range data {
		data[i] = float32(spread * r.NormFloat64())
	}
	return map[string]onnx.Tensor{
		prefix + "matrix": {Shape: []int64{rows, columns}, Data: data[:rows*columns]},
		prefix + "bias":   {Shape: []int64{columns}, Data: data[rows*columns:]},
	}
}

func flat(tensors map[string]onnx.Tensor, prefix string) (all []float64) {
	for _, x := range slices.Concat(tensors[prefix+"matrix"].Floats(), tensors[prefix+"bias"].Floats()) {
		all = append(all, float64(x))
	}
	return all
}

// This also holds the runtime to writing an output over its own input, which it does not promise.
func TestStepsFollowTheTextbookAdamW(t *testing.T) {
	const rate, decay, clip = 0.01, 0.3, 50
	r := rand.New(rand.NewPCG(1, 1))
	l, weights := linear(t, r, Options{WeightDecay: decay, Clip: clip, Runtime: ort.Options{Threads: 2}})
	want := flat(weights, "")
	m, v := make([]float64, len(want)), make([]float64, len(want))
	for step, batches := range []int{1, 3, 1, 2} {
		sum := make([]float64, len(want))
		for range batches {
			// The third step alone is small enough not to be clipped.
			batch := draw(r, "for ", []float64{1, 1, 0.01, 1}[step])
			if _, err := l.Accumulate(t.Context(), batch); err != nil {
				t.Fatal(err)
			}
			for i, x := range flat(batch, "for ") {
				sum[i] += x
			}
		}
		norm := 0.0
		for _, x := range sum {
			norm = math.Hypot(norm, x)
		}
		got, err := l.Step(t.Context(), step+1, rate)
		if err != nil || math.Abs(got/norm-1) > 1e-4 {
			t.Fatalf("step %d: norm %g, %v; want %g", step+1, got, err, norm)
		}
		for i, got := range flat(weights, "") {
			g, n := sum[i]*min(1, clip/norm), float64(step+1)
			m[i], v[i] = 0.9*m[i]+0.1*g, 0.999*v[i]+0.001*g*g
			if i < rows*columns {
				want[i] *= 1 - rate*decay
			}
			want[i] -= rate * m[i] / (1 - math.Pow(0.9, n)) / (math.Sqrt(v[i]/(1-math.Pow(0.999, n))) + 1e-8)
			if math.Abs(got-want[i]) > 1e-5 {
				t.Fatalf("step %d: weight %d is %g, want %g", step+1, i, got, want[i])
			}
		}
	}
}

func TestAGradientThatOverflowsChangesNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	l, weights := linear(t, r, Options{Clip: 1})
	before := flat(weights, "")
	if _, err := l.Accumulate(t.Context(), draw(r, "for ", 1e25)); err != nil {
		t.Fatal(err)
	}
	if _, err := l.Step(t.Context(), 1, 0.1); !errors.Is(err, ErrNotFinite) {
		t.Errorf("got %v", err)
	}
	if !slices.Equal(before, flat(weights, "")) {
		t.Error("the weights changed")
	}
}
