package onnx

import "math"

// RoundToInt8 returns the transpose of a weight in Int8, and a scale for each output.
func RoundToInt8(w Tensor) (Tensor, []float32) {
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
	return Tensor{Shape: []int64{int64(inputs), int64(outputs)}, Data: rounded}, scales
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
