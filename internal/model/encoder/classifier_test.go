package encoder

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
)

func logits(t *testing.T, c *Classifier, pairs ...[2]string) [][]float32 {
	t.Helper()
	all, err := c.Logits(t.Context(), pairs)
	neuraltest.Check(t, err)
	return all
}

func TestLogitsEqualThoseOfTransformers(t *testing.T) {
	for _, c := range neuraltest.Cases[struct {
		Model  string
		Labels []string
		Pairs  [][2]string
		Want   [][]float32
	}](t, "testdata/classifier.json") {
		// The real model's logits span about 10, and rounding to 8 bits moves one by about 0.1.
		for int8, tolerance := range map[bool]float64{false: 1e-4, true: 0.5} {
			classifier, err := OpenClassifier(t.Context(), Config{Model: neuraltest.Model(t, c.Model), Int8: int8})
			neuraltest.Check(t, err)
			if !slices.Equal(classifier.Labels(), c.Labels) {
				t.Errorf("%s has the labels %q, want %q", c.Model, classifier.Labels(), c.Labels)
			}
			near := func(a, b float32) bool { return math.Abs(float64(a-b)) < tolerance }
			for i, got := range logits(t, classifier, c.Pairs...) {
				if !slices.EqualFunc(got, c.Want[i], near) {
					t.Errorf("%s, int8 %v, %.40q: got %v, want %v", c.Model, int8, c.Pairs[i], got, c.Want[i])
				}
				// Several of the pairs have one length, and so shared a batch.
				if int8 && !slices.Equal(logits(t, classifier, c.Pairs[i])[0], got) {
					t.Errorf("%s: %.40q alone differs from it in a batch", c.Model, c.Pairs[i])
				}
			}
			neuraltest.Check(t, classifier.Close())
		}
	}
}

func TestInt8VectorsAreNearAndIgnoreTheirBatch(t *testing.T) {
	config := Config{Model: "sentence-transformers/all-MiniLM-L6-v2", Sentences: true}
	exact := embed(t, open(t, config), "The boat leaves at dawn.")[0]
	config.Int8 = true
	rounded := open(t, config)
	cosine := Dot(exact, embed(t, rounded, "The boat leaves at dawn.")[0])
	if cosine < 0.98 || cosine > 0.99999 {
		t.Errorf("the rounded vector and the exact one have the cosine %v", cosine)
	}
	checkBatchesDoNotMatter(t, rounded)
}

func TestInt8RefusesDamagedWeights(t *testing.T) {
	neuraltest.Runtime(t)
	for want, changes := range map[string]map[string]func([]byte) []byte{
		"has the shape":             {"config.json": replace(`"intermediate_size": 20`, `"intermediate_size": 24`)},
		"no tensor encoder.layer.2": {"config.json": replace(`"num_hidden_layers": 2`, `"num_hidden_layers": 3`)},
		"not finite": {"model.safetensors": func(data []byte) []byte {
			return append(data[:len(data)-4000], bytes.Repeat([]byte{0xff}, 4000)...)
		}},
	} {
		e, err := Open(t.Context(), Config{Model: variant(t, changes), Int8: true})
		if err == nil {
			_, err = e.Embed(t.Context(), []string{"a"})
			neuraltest.Check(t, e.Close())
		}
		if fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
