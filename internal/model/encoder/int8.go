package encoder

import (
	"slices"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
)

// int8Product returns a product of weights and states that are rounded to 8 bits. Each token's state
// has a scale of its own, and sums of integers are exact, so no text affects another in its batch.
func int8Product(stored onnx.WeightSource) product {
	// Queries, keys and values are made from the same states.
	rounded := map[*onnx.Value]onnx.Quantised{}
	return func(x, w, bias *onnx.Value) *onnx.Value {
		weight, err := stored(w.Name)
		if err != nil || weight.Type() != onnx.Float || !slices.Equal(weight.Shape, w.Shape) || !finite(weight) {
			// Rounding would hide the damage. Left as it is, the weight fails as in a model of floats.
			return onnx.Linear(x, w, bias)
		}
		if _, ok := rounded[x]; !ok {
			rounded[x] = onnx.QuantiseRows(x)
		}
		return onnx.Add(rounded[x].MatMul(onnx.RoundToInt8(weight)), bias)
	}
}
