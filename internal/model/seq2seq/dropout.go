package seq2seq

import (
	"math/rand/v2"
	"slices"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
)

const noiseInput = "noise"

// noiseStride is how far apart two places of dropout start to read the noise. It is a prime above
// the usual widths, so that they share neither a token nor a feature.
const noiseStride = 4099

// noise feeds dropout from an input of uniform numbers. The runtime's own Dropout keeps its
// generator's state out of reach, so a resumed run could not repeat it.
type noise struct {
	// rate is as in Objective.Dropout.
	rate float64
	// places counts the uses of dropout in the graph.
	places  int64
	uniform *onnx.Value
	// factors holds, for a rate, the noise as zeros and as the factor of what is kept.
	factors map[float64]*onnx.Value
	drawn   []float32
}

// dropout zeroes a share of x, at the rate of the model's config.json unless training overrides it.
func (n *net) dropout(x *onnx.Value, rate float64) *onnx.Value {
	z := n.noise
	if z != nil && z.rate != OwnDropout {
		rate = z.rate
	}
	if z == nil || rate <= 0 {
		return x
	}
	if z.uniform == nil {
		z.uniform, z.factors = n.Input(noiseInput, onnx.Float, 1), map[float64]*onnx.Value{}
	}
	if z.factors[rate] == nil {
		kept := onnx.Cast(onnx.Less(n.Scalar(float32(rate)), z.uniform), onnx.Float)
		z.factors[rate] = onnx.Scale(kept, 1/(1-rate))
	}
	start := n.Ints(z.places * noiseStride)
	z.places++
	return onnx.Mul(x, onnx.ReshapeAs(onnx.Slice(z.factors[rate], 0, start, onnx.Add(start, onnx.Size(x))), x))
}

// draw returns noise for operands of up to that size. It is valid until the next call.
func (z *noise) draw(size int64, source *rand.PCG) onnx.Tensor {
	size += z.places * noiseStride
	z.drawn = slices.Grow(z.drawn[:0], int(size))[:size]
	for i := range z.drawn {
		z.drawn[i] = float32(source.Uint64()>>40) * 0x1p-24
	}
	return onnx.Vector(z.drawn...)
}
