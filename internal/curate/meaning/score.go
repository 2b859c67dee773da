package meaning

import (
	"cmp"
	"math"
)

// evidence is what the models have said of a pair.
type evidence struct {
	pair            int // This is the pair's place in the call.
	shorter, longer string
	cosine          float64
	inference       inference
}

// newEvidence puts the sides in an order of their own, which makes the score symmetric.
func newEvidence(place int, pair Pair) *evidence {
	a, b := pair.Source.Text, pair.Target.Text
	if cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) > 0 {
		a, b = b, a
	}
	return &evidence{pair: place, shorter: a, longer: b, inference: unrelated}
}

func (e *evidence) forward() [2]string { return [2]string{e.shorter, e.longer} }

func (e *evidence) backward() [2]string { return [2]string{e.longer, e.shorter} }

// weights are those of a logistic regression.
type weights struct {
	bias, cosine, entailment, contradiction float64
}

// These were fitted to the even rows, counting from 0, of the development sets of the STS benchmark and
// PAWS, and of LCQMC. The Chinese bias was then moved so that 85% of LCQMC's paraphrases pass.
var (
	englishWeights = weights{bias: -5.4, cosine: 8.7, entailment: 0.2, contradiction: -3.8}
	chineseWeights = weights{bias: -10.4, cosine: 12.2}
)

func (w weights) score(cosine float64, i inference) float32 {
	// The conversions keep a compiler from fusing a product with the sum, as it would on some processors only.
	logOdds := w.bias + float64(w.cosine*cosine) + float64(w.entailment*i.entailment) +
		float64(w.contradiction*i.contradiction)
	return float32(sigmoid(logOdds))
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
