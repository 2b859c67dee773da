package train_test

import (
	"encoding/xml"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/generate"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/testutil/shardtest"
	"github.com/phrasemill/phrasemill/train"
)

func TestAModelLearnsToFollowItsExemplar(t *testing.T) {
	c := setup(t)
	c.Conditions = "exemplar"
	c.Steps, c.EvalEvery, c.Dropout, c.BLEURows, c.BestBy = 400, 200, 0, 8, train.ByBLEU
	summary := run(t, c)
	if *summary.Kept.DevBLEU < 99 || summary.Pairs != 50*120 {
		t.Errorf("BLEU %.1f after %d pairs", *summary.Kept.DevBLEU, summary.Pairs)
	}
	model := must(generate.Open(t.Context(), c.Output, generate.Options{}))
	defer func() { _ = model.Close() }()
	for _, row := range chases(t)[120:] {
		result := must(model.Generate(t.Context(), []generate.Request{{Source: row.Source, Exemplar: row.Exemplar}}))[0]
		if result.Err != nil || result.Paraphrases[0].Text != row.Target {
			t.Errorf("got %+v, want %q", result, row.Target)
		}
	}
	var plot struct {
		Lines []struct {
			Points string `xml:"points,attr"`
		} `xml:"polyline"`
	}
	if err := xml.Unmarshal([]byte(read(c.Output, "loss.svg")), &plot); err != nil {
		t.Fatal(err)
	}
	logged := strings.Count(read(c.Output, "log.jsonl"), "\n")
	if logged != 41 || len(strings.Fields(plot.Lines[0].Points)) != logged || len(strings.Fields(plot.Lines[1].Points)) != 2 {
		t.Errorf("%d steps are logged, and the plot has %v", logged, plot.Lines)
	}
}

func TestAPredictorLearnsTheKeywords(t *testing.T) {
	predictor := setup(t)
	predictor.Conditions, predictor.Steps = "tfidf", 1
	paraphraser := elsewhere(t, predictor)
	predictor.PredictKeywords, predictor.Steps = true, 120
	run(t, predictor)
	run(t, paraphraser)
	model := must(generate.Open(t.Context(), paraphraser.Output, generate.Options{Predictor: predictor.Output}))
	defer func() { _ = model.Close() }()
	result := must(model.Generate(t.Context(), []generate.Request{{Source: "owls chase rats"}}))[0]
	if result.Err != nil || strings.Join(result.Paraphrases[0].Keywords, " ") != "bees" {
		t.Errorf("got %+v", result)
	}
}

func TestEveryConditionTrainsAModelThatGenerates(t *testing.T) {
	c := setup(t)
	c.Steps, c.DevRows = 1, 0
	for _, list := range []string{"none", "pos", "tfidf,lct", "textrank,truncated", "template", "exemplar-pos,tfidf", "tree:3", "exemplar-masked"} {
		c.Conditions = list
		if summary := run(t, c); len(summary.Unknown) > 0 {
			t.Errorf("%s: the vocabulary lacks %v", list, summary.Unknown)
		}
		model := must(generate.Open(t.Context(), c.Output, generate.Options{}))
		result := must(model.Generate(t.Context(), []generate.Request{{Row: &chases(t)[0], MaxTokens: 4}}))[0]
		if _ = model.Close(); result.Err != nil || len(result.Unknown) > 0 {
			t.Errorf("%s: %+v", list, result)
		}
	}
}

func TestAccumulatedBatchesMakeTheStepOfOneLargeBatch(t *testing.T) {
	c := setup(t)
	c.Steps, c.Dropout, c.BatchSize = 3, 0, 120
	want := run(t, c).Kept
	c.BatchSize, c.Accumulate = 40, 3
	got := run(t, c).Kept
	if math.Abs(*got.DevLoss-*want.DevLoss) > 1e-3 || math.Abs(got.GradientNorm-want.GradientNorm) > 1e-3 || got.Pairs != want.Pairs {
		t.Errorf("got %+v with %g, want %+v with %g", got, *got.DevLoss, want, *want.DevLoss)
	}
}

func TestTheRateWarmsUpAndFalls(t *testing.T) {
	c := setup(t)
	c.Steps, c.Warmup, c.LogEvery = 6, 2, 1
	want := []float64{0.005, 0.01, 0.01, 0.0075, 0.005, 0.0025}
	c.OnStep = func(s train.Step) {
		if math.Abs(s.LearningRate-want[0]) > 1e-12 {
			t.Errorf("step %d has the rate %g, want %g", s.Step, s.LearningRate, want[0])
		}
		want = want[1:]
	}
	if run(t, c); len(want) > 0 {
		t.Errorf("%d steps were not logged", len(want))
	}
}

func TestARunThatGetsWorseStopsAndKeepsItsBest(t *testing.T) {
	c, rows := setup(t), chases(t)
	for i := range 8 {
		rows[i].Target = "Z Q X J K Z Q X J K"
	}
	c.Build = shardtest.Build{Train: rows[8:], Dev: rows[:8]}.Publish(t, t.TempDir())
	c.Steps, c.Warmup, c.EvalEvery, c.Patience, c.LabelSmoothing = 1000, 0, 5, 2, 0
	lowest, step := math.Inf(1), 0
	c.OnStep = func(s train.Step) {
		if s.DevLoss != nil && *s.DevLoss < lowest {
			lowest, step = *s.DevLoss, s.Step
		}
	}
	if summary := run(t, c); summary.Stopped != train.StoppedEarly || summary.Steps != step+10 || summary.Kept.Step != step {
		t.Fatalf("got %+v, and the best is step %d", summary, step)
	}
	best := read(c.Output, "checkpoint", fmt.Sprintf("best-%d.safetensors", step))
	// The headers differ, and the data comes last.
	if !strings.HasSuffix(weights(c), best[len(best)/2:]) {
		t.Error("the model lacks the best weights")
	}
}

func TestLongRowsAreLeftOutAndCounted(t *testing.T) {
	c, rows := setup(t), chases(t)
	rows[3].Source = strings.Repeat("cats chase ", 100)
	var log strings.Builder
	c.Build, c.Log = shardtest.Build{Train: rows}.Publish(t, t.TempDir()), &log
	c.Steps, c.Epochs, c.MaxTokens = 0, 1, 64
	if s := run(t, c); s.Steps != 8 || s.Pairs != 127 || s.TooLong != 1 || !strings.Contains(log.String(), "1 of 128 rows were left out") {
		t.Errorf("got %+v and\n%s", s, &log)
	}
}

func TestUnusableSettingsAreRefused(t *testing.T) {
	base := setup(t)
	for want, change := range map[string]func(*train.Config){
		"no keybert keywords":    func(c *train.Config) { c.Conditions = "keybert" },
		`cannot use "lct"`:       func(c *train.Config) { c.Conditions = "pos,lct" },
		"PredictKeywords needs":  func(c *train.Config) { c.PredictKeywords = true },
		"Config.Dropout must":    func(c *train.Config) { c.Dropout = 1 },
		"must be finite":         func(c *train.Config) { c.LearningRate = math.NaN() },
		"Config.BatchSize and":   func(c *train.Config) { c.BatchSize = 0 },
		"every training row":     func(c *train.Config) { c.MaxTokens = 4 },
		"config.json":            func(c *train.Config) { c.Model = t.TempDir() },
		"no training rows":       func(c *train.Config) { c.Build = shardtest.Build{}.Publish(t, t.TempDir()) },
		"needs development rows": func(c *train.Config) { c.BestBy, c.BLEURows, c.DevRows = train.ByBLEU, 1, 0 },
	} {
		c := elsewhere(t, base)
		change(&c)
		if _, err := train.Run(t.Context(), c); fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want status 2 and %q", err, want)
		}
		if _, err := os.Stat(c.Output + "/recipe.json"); err == nil {
			t.Errorf("%s: a model was written", want)
		}
	}
}
