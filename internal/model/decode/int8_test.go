package decode

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/phrasemill/phrasemill/internal/model/seq2seq"
	"github.com/phrasemill/phrasemill/internal/nn/onnx"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
)

// The first rows of both operands are all at their greatest, which is where a kernel would saturate.
func TestInt8ProductIsNearAndDoesNotSaturate(t *testing.T) {
	neuraltest.Runtime(t)
	const rows, inputs, outputs = 7, 701, 37
	r := rand.New(rand.NewPCG(4, 4))
	matrix := func(rows int) onnx.Tensor {
		data := make([]float32, rows*inputs)
		for i := range data[:(rows-1)*inputs] {
			if data[i] = 1; i >= inputs {
				data[i] = float32(r.NormFloat64() * math.Pow(10, float64(i/inputs%4)))
			}
		}
		return onnx.Tensor{Shape: []int64{int64(rows), inputs}, Data: data}
	}
	var g onnx.Graph
	x, w := matrix(rows), matrix(outputs)
	model, err := onnx.Marshal(nil, int8Linear(seq2seq.Weights{"w": w}, "")(g.Input("x", onnx.Float, 2), g.Weight("w", outputs, inputs), nil))
	check(t, err)
	session, err := ort.NewSession(t.Context(), model, ort.Options{})
	check(t, err)
	defer func() { check(t, session.Close()) }()
	results, err := session.Run(t.Context(), map[string]onnx.Tensor{"x": x})
	check(t, err)
	for i, got := range results[0].Floats() {
		var want, xx, ww float64
		for k := range inputs {
			a, b := float64(x.Floats()[i/outputs*inputs+k]), float64(w.Floats()[i%outputs*inputs+k])
			want, xx, ww = want+a*b, xx+a*a, ww+b*b
		}
		if !(math.Abs(float64(got)-want) <= 0.01*math.Sqrt(xx*ww)) {
			t.Errorf("row %d, output %d: got %v, want %v", i/outputs, i%outputs, got, want)
		}
	}
}

func TestInt8KeepsTheDistribution(t *testing.T) {
	forEachTiny(t, func(t *testing.T, m tiny) {
		first := func(int8 bool) []float32 {
			s, err := m.open(t, Options{Int8: int8}).network.begin(t.Context(), m.Inputs[:1])
			check(t, err)
			logProbs, err := s.step(t.Context(), []int{0}, []int64{0}, []int64{m.Start})
			check(t, err)
			return logProbs
		}
		want, moved := first(false), 0.0
		for i, got := range first(true) {
			moved += math.Abs(math.Exp(float64(got))-math.Exp(float64(want[i]))) / 2
		}
		if !(moved > 0 && moved < 0.05) {
			t.Errorf("int8 moves %v of the probability", moved)
		}
	})
}
