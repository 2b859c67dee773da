package seq2seq

import (
	"math"
	"slices"
	"testing"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
)

func vector(xs ...int64) onnx.Tensor { return onnx.Tensor{Shape: []int64{int64(len(xs))}, Data: xs} }

// stepwise leads the cached decoder along the labels, and returns its log probabilities by pair and
// step. Each two pairs share a source and are its beams, which change places at every step.
func stepwise(t *testing.T, m tiny, pairs []Pair) [][][]float32 {
	t.Helper()
	in, layout := m.Inference(nil), onnx.Layout{Weights: m.weights.Tensor}
	model, err := in.Encoder(layout)
	encode := start(t, model, err)
	model, err = in.Decoder(layout)
	step := start(t, model, err)

	var sources [][]int64
	var synonyms [][]Synonym
	steps := 0
	for beams := range slices.Chunk(pairs, 2) {
		sources, steps = append(sources, beams[0].Source), max(steps, len(beams[0].Labels), len(beams[1].Labels))
		synonyms = append(synonyms, beams[0].Synonyms)
	}
	inputs := map[string]onnx.Tensor{}
	inputs[SourceIDs], inputs[SourceMask] = Padded(sources, m.Pad, 1)
	inputs[SynonymIDs], inputs[SynonymPositions] = PaddedSynonyms(synonyms)
	for i, memory := range encode(inputs) {
		inputs[in.Memory[i].Name] = memory
	}
	for _, past := range in.Past {
		inputs[past.Name] = onnx.Tensor{Shape: []int64{int64(len(pairs)), in.Heads, 0, in.Width}, Data: []float32{}}
	}
	got := make([][][]float32, len(pairs))
	for position := range steps {
		var tokens, parents []int64
		for row := range pairs {
			fed := append([]int64{m.Start}, pairs[row^position&1].Labels...)
			tokens, parents = append(tokens, fed[min(position, len(fed)-1)]), append(parents, int64(row^1))
		}
		inputs[Tokens], inputs[Parents], inputs[Position] = vector(tokens...), vector(parents...), vector(int64(position))
		results := step(inputs)
		for row := range pairs {
			got[row^position&1] = append(got[row^position&1], results[0].Floats()[row*m.Vocabulary:][:m.Vocabulary])
		}
		for i, past := range in.Past {
			inputs[past.Name] = results[1+i]
		}
	}
	return got
}

func logSoftmax(logits []float32) (logs []float32) {
	sum := 0.0
	for _, x := range logits {
		sum += math.Exp(float64(x))
	}
	for _, x := range logits {
		logs = append(logs, x-float32(math.Log(sum)))
	}
	return logs
}

func TestCachedStepsEqualTheWholeDecoder(t *testing.T) {
	forEachModel(t, func(t *testing.T, m tiny) {
		pairs := m.batch()
		for i := range pairs {
			pairs[i].Source, pairs[i].Synonyms = m.Inputs[i/2], m.batch()[i/2].Synonyms
		}
		// One pair is as long as the model allows, up to well beyond the reach of relative positions.
		longest := slices.Repeat(m.Inputs[0], 4)[:min(m.Longest, 70)]
		pairs = append(pairs, Pair{Source: longest, Labels: longest}, Pair{Source: longest, Labels: m.Labels[0]})

		teacherForced := slices.Collect(slices.Chunk(passes(t, m.Architecture, Objective{})(m.weights, pairs, 0).logits, m.Vocabulary))
		for i, steps := range stepwise(t, m, pairs) {
			for position := range pairs[i].Labels {
				if off := distance(steps[position], logSoftmax(teacherForced[0])); off > tolerance {
					t.Fatalf("pair %d, position %d: off by %.2g", i, position, off)
				}
				teacherForced = teacherForced[1:]
			}
		}
	})
}

func TestAPairGivesTheSameAloneAsInABatch(t *testing.T) {
	forEachModel(t, func(t *testing.T, m tiny) {
		pass, batch := passes(t, m.Architecture, Objective{}), append(m.batch(), Pair{Source: []int64{m.End}, Labels: []int64{m.End}})
		var alone []float32
		for _, pair := range batch {
			alone = append(alone, pass(m.weights, []Pair{pair}, 0).logits...)
		}
		if off := distance(alone, pass(m.weights, batch, 0).logits); off > tolerance {
			t.Errorf("the logits are off by %.2g", off)
		}
	})
}
