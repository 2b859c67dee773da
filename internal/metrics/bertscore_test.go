package metrics

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
)

var large = flag.Bool("large", false, "check BERTScore with FacebookAI/roberta-base too, a download of 500 MB")

func openBERT(t *testing.T, config BERTConfig) *BERTScorer {
	t.Helper()
	config.Model = neuraltest.Model(t, config.Model)
	scorer, err := OpenBERT(t.Context(), config)
	neuraltest.Check(t, err)
	t.Cleanup(func() { neuraltest.Check(t, scorer.Close()) })
	return scorer
}

func TestBERTScoreEqualsThatOfThePackage(t *testing.T) {
	for _, c := range neuraltest.Cases[struct {
		BERTConfig
		Outputs, References []string
		Want                []float64
	}](t, "testdata/bertscore.json") {
		t.Run(fmt.Sprint(c.Model, " space ", c.PrefixSpace), func(t *testing.T) {
			if strings.Contains(c.Model, "/") {
				if !*large {
					t.Skip("give -large, as scripts/compare-with-peers.sh does")
				}
				c.Layer = 0 // the recorded one is the default
			}
			rows := make([]Row, len(c.Want))
			for i := range rows {
				rows[i] = Row{Output: c.Outputs[i], References: References(c.References[i])}
			}
			result, _ := score(t, Config{BERT: openBERT(t, c.BERTConfig)}, rows, "bertscore")
			for i, want := range c.Want {
				if got := result.Row(i)[0]; !near(got, want, 0.001) {
					t.Errorf("%q: got %v, want %v", c.Outputs[i], got, want)
				}
			}
		})
	}
}

func TestBERTScoreTakesTheBestReference(t *testing.T) {
	config := Config{BERT: openBERT(t, BERTConfig{Model: "bert", Layer: 2})}
	texts := []string{"owls hunt at night", "the ferry is late", "a fox", "why is the sky blue ?", "bread"}
	// The rows have from one to four references, and fill several blocks.
	rows := make([]Row, 100)
	for i := range rows {
		rows[i] = Row{Output: texts[i%5] + " too", References: References(texts[i%4 : 4]...)}
	}
	together, _ := score(t, config, rows, "bertscore")
	for i, row := range rows {
		var best float64
		for _, reference := range row.References {
			alone, _ := score(t, config, []Row{{Output: row.Output, References: []Reference{reference}}}, "bertscore")
			best = max(best, alone.Row(0)[0])
		}
		if got := together.Row(i)[0]; !near(got, best, 0.001) {
			t.Errorf("row %d: got %v, want %v", i, got, best)
		}
	}
}

func TestBERTScoreOfEmptyAndLongLines(t *testing.T) {
	scorer := openBERT(t, BERTConfig{Model: "roberta", Layer: 1, PrefixSpace: true})
	long := strings.Repeat("and a fox ", 200)
	rows := []Row{{References: References("a")}, {Output: "a", References: References(" ")}, {}, {Output: long, References: References(long + "too")}}
	result, _ := score(t, Config{BERT: scorer}, rows, "bertscore")
	for i, want := range []float64{0, 0, 0, 100} {
		if got := result.Row(i)[0]; !near(got, want, 0.001) {
			t.Errorf("row %d: got %v, want %v", i, got, want)
		}
	}
	if scorer.Cut() != 2 {
		t.Errorf("%d texts were cut, want 2", scorer.Cut())
	}
}
