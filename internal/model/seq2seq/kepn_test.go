package seq2seq

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
)

var kepnNames = []string{"kepn", "kepn-ablated", "kepn-plain", "kepn-copying"}

// The batch has phrases, sources with no synonyms, and one with more than synonymLanes.
func TestKEPNMatchesItsEquationsInPyTorch(t *testing.T) {
	for _, name := range kepnNames {
		t.Run(name, func(t *testing.T) {
			m, errors := openTiny(t, name), worst{}
			expected := tensors(t, read(t, filepath.Join(m.folder, "expected.safetensors")))
			want := func(name string) []float32 {
				tensor, err := expected.Tensor(name)
				check(t, err)
				return tensor.Floats()
			}
			shares := map[string]float64{"generation": 0}
			if m.Labelling {
				shares["labelling"], shares["joint"] = 1, 0.1
			}
			for kind, share := range shares {
				got := passes(t, m.Architecture, Objective{Labelling: share})(m.weights, m.batch(), 0)
				errors.hold(t, "logits", kind, distance(got.logits, want("logits")))
				errors.hold(t, "loss", kind, math.Abs(got.loss-float64(want(kind)[0])))
				for name := range m.weights {
					if gradient, ok := got.gradients[name]; ok || expected.Has(kind+"/"+name) {
						errors.hold(t, kind, name, distance(gradient.Floats(), want(kind+"/"+name)))
					}
				}
			}
			if m.Architecture.Synonyms {
				inspectKEPN(t, m, errors, want)
			}
			t.Logf("greatest errors: %v", errors)
		})
	}
}

func inspectKEPN(t *testing.T, m tiny, errors worst, want func(string) []float32) {
	in := m.Inspection()
	run := func(output *onnx.Value) onnx.Tensor {
		model, err := onnx.Marshal(m.weights.Tensor, output)
		return start(t, model, err)(in.Inputs(m.batch()))[0]
	}
	padded := run(in.Attention)
	var attention []float32
	for i, pair := range m.batch() {
		for label := range pair.Labels {
			attention = append(attention, padded.Floats()[(int64(i)*padded.Shape[2]+int64(label))*padded.Shape[3]:][:len(pair.Synonyms)]...)
		}
	}
	errors.hold(t, "attention", "", distance(attention, want("attention")))
	if m.Labelling {
		errors.hold(t, "replaceable", "", distance(run(in.Replaceable).Floats(), want("replaceable")))
	}
}
