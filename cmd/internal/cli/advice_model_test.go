package cli

import (
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/train"
)

func TestTrainingSettingsBecomeFlags(t *testing.T) {
	for want, change := range map[string]func(*train.Config){
		"--predict-keywords needs --conditions with":     func(c *train.Config) { c.PredictKeywords = true },
		"leave out --conditions":                         func(c *train.Config) { c.Conditions = "pos" },
		"the flags of KEPN need --model kepn":            func(c *train.Config) { c.Model, c.KEPN.Words = "a/b", 9 },
		"--preset must":                                  func(c *train.Config) { c.KEPN.Preset = "huge" },
		"--words must":                                   func(c *train.Config) { c.KEPN.Words = 1 },
		"--max-words and --labelling-steps must":         func(c *train.Config) { c.KEPN.MaxWords = -1 },
		"--alpha must":                                   func(c *train.Config) { c.KEPN.Alpha = 1 },
		"--drop-conditions must":                         func(c *train.Config) { c.DropConditions = 1 },
		"--label-smoothing must":                         func(c *train.Config) { c.LabelSmoothing = 1 },
		"--dropout must":                                 func(c *train.Config) { c.Dropout = 1 },
		"--max-tokens must":                              func(c *train.Config) { c.MaxTokens = 1 },
		"--steps or --epochs must":                       func(c *train.Config) { c.Epochs = 0 },
		"--batch-size and --accumulate must":             func(c *train.Config) { c.BatchSize = 0 },
		"--learning-rate, --weight-decay and --clip":     func(c *train.Config) { c.Clip = -1 },
		"--warmup must":                                  func(c *train.Config) { c.Warmup = -2 },
		"--eval-every and --log-every must":              func(c *train.Config) { c.LogEvery = 0 },
		"--dev-rows, --bleu-rows, --patience and --thre": func(c *train.Config) { c.Threads = -1 },
		"--time-limit and --checkpoint-every must":       func(c *train.Config) { c.TimeLimit = -1 },
		"--best-by must":                                 func(c *train.Config) { c.BestBy = "luck" },
	} {
		c := train.DefaultConfig()
		c.Build, c.Output, c.Model = "build", "model", train.KEPN
		change(&c)
		_, err := train.Run(t.Context(), c)
		if err == nil {
			t.Fatalf("no error where %q is wanted", want)
		}
		if strings.Contains(err.Error(), "--") {
			t.Errorf("a Go program is told of a flag: %v", err)
		}
		if got := Message(err); !strings.Contains(got, want) || strings.Contains(got, "train.") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
