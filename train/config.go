package train

import (
	"io"
	"math"
	"strings"
	"time"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/internal/model/modeldir"
	"github.com/phrasemill/phrasemill/internal/model/seq2seq"
)

// The values of Config.Model that are trained from nothing.
const (
	Transformer = "transformer" // a plain Transformer on subwords
	KEPN        = "kepn"        // the synonym-guided model of Lin et al. (2020), on words
)

// The values of Config.BestBy.
const (
	ByLoss = "loss"
	ByBLEU = "bleu"
)

// Config says what to train and how. Start from DefaultConfig, so that settings added later get
// their defaults. The fields with a JSON name decide the weights, and a run resumes only if they
// are unchanged.
type Config struct {
	Build  string `json:"-"` // an output folder of prepare, or the folder of one build
	Output string `json:"-"` // the model's folder

	Model      string     `json:"model"`      // a Hugging Face name, a folder, Transformer or KEPN
	Conditions string     `json:"conditions"` // if empty, "exemplar", or for KEPN "none"
	KEPN       KEPNConfig `json:"kepn,omitzero"`
	// DropConditions is the chance that each condition is left out of a row's input.
	DropConditions float64 `json:"drop_conditions"`
	// PredictKeywords trains the model to give the keywords that Conditions names, from the source.
	PredictKeywords bool   `json:"predict_keywords"`
	MaxTokens       int    `json:"max_tokens"` // rows with a longer input or output are left out
	Seed            uint64 `json:"seed"`

	Steps      int     `json:"-"` // in all, resumed ones too; if 0, enough for Epochs
	Epochs     float64 `json:"-"`
	BatchSize  int     `json:"batch_size"` // in pairs
	Accumulate int     `json:"accumulate"` // batches to a step

	// The rate rises in a line over Warmup steps and then falls in a line toward 0 at the last.
	LearningRate   float64 `json:"learning_rate"` // the peak; if 0, the architecture's
	Warmup         int     `json:"warmup"`        // if -1, a twentieth of the steps, and 1,000 at most
	WeightDecay    float64 `json:"weight_decay"`
	Clip           float64 `json:"clip"` // the greatest norm of the gradient; 0 for no limit
	LabelSmoothing float64 `json:"label_smoothing"`
	Dropout        float64 `json:"dropout"` // if -1, the rates of the model's config.json

	EvalEvery int    `json:"eval_every"` // in steps
	DevRows   int    `json:"dev_rows"`   // how many of the first development rows give the loss; 0 for no evaluation
	BLEURows  int    `json:"bleu_rows"`  // how many of those give BLEU
	BestBy    string `json:"best_by"`
	Patience  int    `json:"-"` // stop after this many evaluations with no new best; 0 for never

	TimeLimit       time.Duration `json:"-"` // of this call; 0 for none
	CheckpointEvery time.Duration `json:"-"`
	Restart         bool          `json:"-"` // ignore a checkpoint in Output

	Threads int    `json:"-"` // one for each core if 0
	Device  string `json:"-"` // "cpu" or "cuda"
	Library string `json:"-"` // ONNX Runtime's library or its folder; found or fetched if empty

	LogEvery int        `json:"-"` // in steps
	OnStep   func(Step) `json:"-"` // called for each logged step; may be nil
	Log      io.Writer  `json:"-"` // progress and warnings; may be nil
}

// DefaultConfig returns the defaults of the train command.
func DefaultConfig() Config {
	return Config{
		Model: "google-t5/t5-small", MaxTokens: 512, Seed: 1,
		Epochs: 3, BatchSize: 32, Accumulate: 1,
		Warmup: -1, WeightDecay: 0.01, Clip: 1, LabelSmoothing: 0.1, Dropout: seq2seq.OwnDropout,
		EvalEvery: 500, DevRows: 1000, BLEURows: 200, BestBy: ByLoss, Patience: 5,
		CheckpointEvery: 5 * time.Minute, Device: "cpu", LogEvery: 10,
	}
}

// check returns the conditions, or the first setting that is out of range.
func (c *Config) check() (conditions.Set, error) {
	// The paper's own spelling is no name on the hub, nor a folder: the output may be called so.
	if strings.EqualFold(c.Model, KEPN) || strings.EqualFold(c.Model, Transformer) {
		c.Model = strings.ToLower(c.Model)
	}
	if c.Conditions == "" {
		c.Conditions = conditions.Exemplar
		if c.isKEPN() {
			c.Conditions = "none"
		}
	}
	set, err := conditions.Parse(c.Conditions)
	if err != nil {
		return set, err
	}
	k := c.KEPN
	share := func(x float64) bool { return 0 <= x && x < 1 }
	amount := func(x float64) bool { return 0 <= x && x < math.MaxFloat32 }
	for _, rule := range []struct {
		holds bool
		says  string
	}{
		{c.Build != "" && c.Output != "" && c.Model != "", "a build, an output folder and a model are needed"},
		{!c.PredictKeywords || (set.Keywords != "" && set.Syntax == "" && c.DropConditions == 0),
			"--predict-keywords needs --conditions with one of tfidf, textrank and keybert alone, and no --drop-conditions"},
		{!c.isKEPN() || set == conditions.Set{}, "KEPN reads synonyms and no other conditions: leave out --conditions"},
		{c.isKEPN() || k == KEPNConfig{}, "the flags of KEPN need --model kepn"},
		{c.Model == KEPN || k == KEPNConfig{MaxWords: k.MaxWords, LabellingSteps: k.LabellingSteps, Alpha: k.Alpha},
			"a KEPN model that is trained further keeps its size, words and parts"},
		{k.preset().words > 0, "--preset must be small or paper"},
		{k.Words == 0 || k.Words > 4, "--words must be 5 or more"},
		{k.MaxWords >= 0 && k.LabellingSteps >= -1, "--max-words and --labelling-steps must not be negative"},
		{0 <= k.Alpha && k.Alpha < 1, "--alpha must be above 0 and below 1"},
		{share(c.DropConditions), "--drop-conditions must be at least 0 and below 1"},
		{share(c.LabelSmoothing), "--label-smoothing must be at least 0 and below 1"},
		{share(c.Dropout) || c.Dropout == seq2seq.OwnDropout, "--dropout must be at least 0 and below 1"},
		{c.MaxTokens >= 4, "--max-tokens must be 4 or more"},
		{c.Steps > 0 || (c.Steps == 0 && c.Epochs > 0 && c.Epochs <= 1e6), "--steps or --epochs must be above 0"},
		{min(c.BatchSize, c.Accumulate) > 0 && max(c.BatchSize, c.Accumulate) <= 1<<16, "--batch-size and --accumulate must be from 1 to 65536"},
		{amount(c.LearningRate) && amount(c.WeightDecay) && amount(c.Clip), "--learning-rate, --weight-decay and --clip must be finite and not negative"},
		{c.Warmup >= -1, "--warmup must not be negative"},
		{min(c.EvalEvery, c.LogEvery) > 0, "--eval-every and --log-every must be 1 or more"},
		{min(c.DevRows, c.BLEURows, c.Patience, c.Threads) >= 0, "--dev-rows, --bleu-rows, --patience and --threads must not be negative"},
		{min(c.TimeLimit, c.CheckpointEvery) >= 0, "--time-limit and --checkpoint-every must not be negative"},
		{c.BestBy == ByLoss || c.BestBy == ByBLEU, "--best-by must be loss or bleu"},
		{c.BestBy == ByLoss || (c.BLEURows > 0 && !c.PredictKeywords), "--best-by bleu needs --bleu-rows above 0, and a model that paraphrases"},
	} {
		if !rule.holds {
			return set, fault.Inputf("%s", rule.says)
		}
	}
	c.Conditions = set.String()
	return set, nil
}

// isKEPN reports whether the model is KEPN, new or from a folder.
func (c *Config) isKEPN() bool { return c.Model == KEPN || modeldir.TypeOf(c.Model) == seq2seq.KEPN }
