package encoder

import (
	"math"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
)

func TestMaskedLogitsEqualThoseOfTransformers(t *testing.T) {
	cases := neuraltest.Cases[struct {
		Model, Text string
		Words       []string
		Want        [][]float64
	}](t, "testdata/masked.json")
	model, err := OpenMaskedModel(t.Context(), Config{Model: neuraltest.Model(t, cases[0].Model)})
	neuraltest.Check(t, err)
	defer func() { neuraltest.Check(t, model.Close()) }()
	for _, c := range cases {
		predictions, err := model.Predict(t.Context(), [][]int64{model.Pieces(c.Text)})
		neuraltest.Check(t, err)
		if len(predictions[0]) != len(c.Want) {
			t.Fatalf("%q has %d places, want %d", c.Text, len(predictions[0]), len(c.Want))
		}
		for place, want := range c.Want {
			for i, word := range c.Words {
				if got := model.Logit(predictions[0][place], model.Pieces(word)[0]); math.Abs(got-want[i]) > 1e-3 {
					t.Errorf("%q in place %d of %q: got %g, want %g", word, place, c.Text, got, want[i])
				}
			}
		}
	}
}

func TestAModelWithoutAHeadForMaskedWordsIsRefused(t *testing.T) {
	for name, want := range map[string]string{"bert": "cls.predictions", "roberta": "bert or distilbert"} {
		_, err := OpenMaskedModel(t.Context(), Config{Model: neuraltest.Model(t, name)})
		if fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}
