package train

import (
	"io"
	"time"

	"github.com/phrasemill/phrasemill/internal/model/modeldir"
	"github.com/phrasemill/phrasemill/internal/model/seq2seq"
)

// These values of Config.Model are trained from nothing. Transformer is a plain one on subwords, and KEPN is the
// synonym-guided model of Lin et al. (2020), on words.
const (
	Transformer = "transformer"
	KEPN        = "kepn"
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
	// Build is an output folder of prepare, or the folder of one build.
	Build string `json:"-"`
	// Output is the model's folder.
	Output string `json:"-"`

	// Model is a Hugging Face name, a folder, Transformer or KEPN.
	Model string `json:"model"`
	// Conditions, if empty, is "exemplar-masked", or for KEPN "none". A resumed run then keeps its own.
	Conditions string     `json:"conditions"`
	KEPN       KEPNConfig `json:"kepn,omitzero"`
	// DropConditions is the chance that each condition is left out of a row's input.
	DropConditions float64 `json:"drop_conditions"`
	// PredictKeywords trains the model to give the keywords that Conditions names, from the source.
	PredictKeywords bool `json:"predict_keywords"`
	// MaxTokens leaves out the rows with a longer input or output.
	MaxTokens int    `json:"max_tokens"`
	Seed      uint64 `json:"seed"`

	// Steps counts resumed ones too. If it is 0, there are enough for Epochs.
	Steps  int     `json:"-"`
	Epochs float64 `json:"-"`
	// A step takes Accumulate batches of BatchSize pairs.
	BatchSize  int `json:"batch_size"`
	Accumulate int `json:"accumulate"`

	// The rate rises in a line over Warmup steps to LearningRate, and then falls in a line toward 0 at the last.
	// A LearningRate of 0 is the architecture's. A Warmup of -1 is a twentieth of the steps, and 1,000 at most.
	LearningRate float64 `json:"learning_rate"`
	Warmup       int     `json:"warmup"`
	WeightDecay  float64 `json:"weight_decay"`
	// Clip is the greatest norm of the gradient, or 0 for no limit.
	Clip           float64 `json:"clip"`
	LabelSmoothing float64 `json:"label_smoothing"`
	// Dropout, if -1, takes the rates of the model's config.json.
	Dropout float64 `json:"dropout"`

	// EvalEvery is the number of steps between evaluations.
	EvalEvery int `json:"eval_every"`
	// DevRows is how many of the first development rows give the loss. With 0 there is no evaluation.
	DevRows int `json:"dev_rows"`
	// BLEURows is how many of those give BLEU.
	BLEURows int    `json:"bleu_rows"`
	BestBy   string `json:"best_by"`
	// Patience ends the run after so many evaluations with no new best, unless it is 0.
	Patience int `json:"-"`

	// TimeLimit bounds this call of Run, unless it is 0.
	TimeLimit       time.Duration `json:"-"`
	CheckpointEvery time.Duration `json:"-"`
	// Restart discards a checkpoint in Output.
	Restart bool `json:"-"`

	// Threads, if 0, is one for each core.
	Threads int `json:"-"`
	// Device is "cpu" or "cuda".
	Device string `json:"-"`
	// Library is ONNX Runtime's library or its folder. If it is empty, one is found or fetched.
	Library string `json:"-"`

	// LogEvery is the number of steps between logged ones.
	LogEvery int `json:"-"`
	// OnStep, unless nil, is called for each logged step.
	OnStep func(Step) `json:"-"`
	// Log takes progress and warnings. It may be nil.
	Log io.Writer `json:"-"`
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

// isKEPN reports whether the model is KEPN, new or from a folder.
func (c *Config) isKEPN() bool { return c.Model == KEPN || modeldir.TypeOf(c.Model) == seq2seq.KEPN }
