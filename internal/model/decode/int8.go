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
		product := states[x].MatMul(roundToInt8(weight))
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

// roundToInt8 returns the transpose of a weight in Int8, and a scale for each output.
func roundToInt8(w onnx.Tensor) (onnx.Tensor, []float32) {
	// A band of outputs is transposed together, to write whole stretches of memory.
	const band = 32
	outputs := int(w.Shape[0])
	inputs := int(w.Shape[1])
	data := w.Floats()
	rounded := make([]int8, inputs*outputs)
	scales := make([]float32, outputs)
	for first := 0; first < outputs; first += band {
		last := min(first+band, outputs)
		for o := first; o < last; o++ {
			scales[o] = scaleOf(data[o*inputs:][:inputs])
		}
		for i := range inputs {
			for o := first; o < last; o++ {
				rounded[i*outputs+o] = int8(int32(data[o*inputs+i]/scales[o]+128.5) - 128)
			}
		}
	}
	return onnx.Tensor{Shape: []int64{int64(inputs), int64(outputs)}, Data: rounded}, scales
}

// scaleOf returns the step for one output's weights. Without VNNI, x86 adds the products of inputs 2i
// and 2i+1 in 16 bits, and saturates. This step keeps the sum of two such weights within 128, so that it
// cannot, since 255 × 128 < 2¹⁵. That costs less than the whole bit that halving the range would.
func scaleOf(weights []float32) float32 {
	greatest := 1e-30
	for i, x := range weights {
		if size := math.Abs(float64(x)); size > greatest {
			greatest = size
		}
		if pair := math.Abs(float64(x + weights[i&^1])); i&1 == 1 && pair > greatest {
			greatest = pair
		}
	}
	return float32(greatest / 127)
}
