package decode

import (
	"math"
	"slices"

	"github.com/phrasemill/phrasemill/internal/model/seq2seq"
	"github.com/phrasemill/phrasemill/internal/nn/onnx"
)

// int8Linear returns products in which both the weights and the states are rounded to 8 bits. head
// names the weight of the output layer.
func int8Linear(weights seq2seq.Weights, head string) seq2seq.LinearFunc {
	// Queries, keys and values are made from the same states.
	states := map[*onnx.Value]onnx.Quantised{}
	return func(x, w, bias *onnx.Value) *onnx.Value {
		weight := weights[w.Name]
		if w.Name == head {
			var spreads onnx.Tensor
			weight, spreads = standardise(weight)
			x = onnx.Mul(x, x.Graph().Constant(spreads))
		}
		if _, ok := states[x]; !ok {
			states[x] = onnx.QuantiseRows(x)
		}
		product := states[x].MatMul(onnx.RoundToInt8(weight))
		if bias == nil {
			return product
		}
		return onnx.Add(product, bias)
	}
}

// standardise gives each input of the output layer weights of mean 0 and deviation 1, and returns the
// deviations, by which the states must then be multiplied. The means add the same to all logits, so the
// softmax does not miss them. In T5 a few inputs have most of the range, and rounding this layer as it
// is does more harm than rounding all the others.
func standardise(w onnx.Tensor) (standard, spreads onnx.Tensor) {
	outputs, inputs := w.Shape[0], int(w.Shape[1])
	sums := make([]float64, inputs)
	squares := make([]float64, inputs)
	for row := range slices.Chunk(w.Floats(), inputs) {
		for i, x := range row {
			sums[i] += float64(x)
			squares[i] += float64(x) * float64(x)
		}
	}
	means := make([]float32, inputs)
	deviations := make([]float32, inputs)
	for i := range inputs {
		mean := sums[i] / float64(outputs)
		means[i] = float32(mean)
		deviations[i] = float32(math.Sqrt(max(squares[i]/float64(outputs)-mean*mean, 1e-20)))
	}
	scaled := slices.Clone(w.Floats())
	for row := range slices.Chunk(scaled, inputs) {
		for i, x := range row {
			row[i] = (x - means[i]) / deviations[i]
		}
	}
	return onnx.Tensor{Shape: w.Shape, Data: scaled}, onnx.Vector(deviations...)
}
