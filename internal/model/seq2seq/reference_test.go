package seq2seq

import (
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"github.com/phrasemill/phrasemill/internal/model/hub"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
)

// worst keeps the greatest error of each kind of result, for the log.
type worst map[string]float64

func (w worst) hold(t *testing.T, kind, name string, off float64) {
	t.Helper()
	if w[kind] = max(w[kind], off); off > tolerance || math.IsNaN(off) {
		t.Errorf("%s %s: off by %.2g", kind, name, off)
	}
}

func TestTinyModelsMatchTransformers(t *testing.T) {
	forEachTiny(t, func(t *testing.T, m tiny) {
		expected, errors := tensors(t, read(t, filepath.Join(m.folder, "expected.safetensors"))), worst{}
		want := func(name string) []float32 {
			tensor, err := expected.Tensor(name)
			check(t, err)
			return tensor.Floats()
		}
		for kind, c := range map[string]struct{ smoothing, loss float64 }{
			"gradient": {0, m.Loss}, "smoothed": {m.Smoothing, m.SmoothedLoss},
		} {
			got := passes(t, m.Architecture, Objective{Smoothing: c.smoothing})(m.weights, m.batch(), 0)
			errors.hold(t, "logits", "", distance(got.logits, want("logits")))
			errors.hold(t, "loss", kind, math.Abs(got.loss-c.loss))
			for name, gradient := range got.gradients {
				errors.hold(t, kind, name, distance(gradient.Floats(), want(kind+"/"+name)))
			}
		}
		t.Logf("greatest errors: %v", errors)
	})
}

// off returns the error of a tensor's norm and sampled elements, as a share of its norm and its
// largest element. Below least the error counts as a share of that, since some tensors, such as
// the gradient of a key's bias, are 0 but for rounding.
func (s sample) off(all []float32, least float64) float64 {
	var got []float32
	for _, i := range s.At {
		got = append(got, all[i])
	}
	return max(math.Abs(norm(all)-s.Norm)/max(s.Norm, least), distance(got, s.Values)/max(math.Abs(float64(s.Values[0])), least))
}

func TestRealModelsMatchTransformers(t *testing.T) {
	for name, large := range map[string]bool{
		"google-t5/t5-small": false, "google/flan-t5-small": false, "facebook/bart-base": true, "facebook/bart-large-cnn": true,
	} {
		t.Run(path.Base(name), func(t *testing.T) {
			if large && os.Getenv("PHRASEMILL_LARGE_MODELS") == "" {
				t.Skip("it takes gigabytes; set PHRASEMILL_LARGE_MODELS=1 to run it")
			}
			neuraltest.Runtime(t)
			source, err := hub.Open(name, nil)
			check(t, err)
			file := func(name string) string {
				local, err := source.File(t.Context(), name)
				neuraltest.Check(t, err)
				return local
			}
			a, w := load(t, file("config.json"), file("model.safetensors"))
			want, errors := neuraltest.Cases[recorded](t, filepath.Join("testdata", path.Base(name)+".json"))[0], worst{}
			got := passes(t, a, Objective{})(w, want.batch(), 0)

			rows := slices.Collect(slices.Chunk(got.logits, a.Vocabulary))
			if len(rows) != len(want.Logits) || len(got.gradients) != len(want.Gradients) {
				t.Fatalf("%d rows of logits and %d gradients, want %d and %d", len(rows), len(got.gradients), len(want.Logits), len(want.Gradients))
			}
			errors.hold(t, "loss", "", math.Abs(got.loss-want.Loss))
			for i, s := range want.Logits {
				errors.hold(t, "logits", "", s.off(rows[i], 1))
			}
			for name, s := range want.Gradients {
				errors.hold(t, "gradient", name, s.off(got.gradients[name].Floats(), 0.01))
			}
			t.Logf("greatest errors: %v", errors)
		})
	}
}
