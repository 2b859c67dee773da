package subword

import (
	"flag"
	"os"
	"slices"
	"testing"

	"github.com/phrasemill/phrasemill/internal/hub"
	"github.com/phrasemill/phrasemill/internal/neuraltest"
)

var casesFile = flag.String("cases", "testdata/cases.json", "a file from scripts/references/tokenizer_cases.py")

func load(tb testing.TB, name string) *Tokenizer {
	tb.Helper()
	model, err := hub.Open(neuraltest.Model(tb, name), nil)
	neuraltest.Check(tb, err)
	path, err := model.File(tb.Context(), "tokenizer.json")
	neuraltest.Check(tb, err)
	data, err := os.ReadFile(path)
	neuraltest.Check(tb, err)
	tokenizer, err := Parse(data)
	neuraltest.Check(tb, err)
	return tokenizer
}

func TestIDsEqualThoseOfHuggingFace(t *testing.T) {
	for _, c := range neuraltest.Cases[struct {
		Model string
		Texts []string
		IDs   [][]int64
	}](t, *casesFile) {
		t.Run(c.Model, func(t *testing.T) {
			tokenizer, wrong := load(t, c.Model), 0
			for i, text := range c.Texts {
				if got, _ := tokenizer.Encode(text, 0); !slices.Equal(got, c.IDs[i]) {
					if wrong++; wrong <= 5 {
						t.Errorf("%+q:\n got %v\nwant %v", text, got, c.IDs[i])
					}
				}
			}
			t.Logf("%d of %d texts differ", wrong, len(c.Texts))
		})
	}
}
