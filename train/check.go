package train

import (
	"cmp"
	"math"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/internal/model/seq2seq"
)

// These are the settings that errors name. The first two are completed by the name of a field.
const (
	field            fault.Setting = "train.Config."
	kepnField        fault.Setting = "train.KEPNConfig."
	settingKEPN      fault.Setting = "the fields of train.KEPNConfig"
	settingDev       fault.Setting = "an input in pipeline.Config.Dev"
	settingThesaurus fault.Setting = "a pipeline.Config.Thesaurus"
)

// check gives Model and Conditions their usual spellings. It returns the conditions, or an error for the first
// setting that is out of range.
func (c *Config) check() (conditions.Set, error) {
	// The paper's own spelling is no name on the hub, nor a folder: the output may be called so.
	if strings.EqualFold(c.Model, KEPN) || strings.EqualFold(c.Model, Transformer) {
		c.Model = strings.ToLower(c.Model)
	}
	if c.Conditions == "" && c.isKEPN() {
		c.Conditions = "none"
	}
	set, err := conditions.Parse(cmp.Or(c.Conditions, conditions.ExemplarMasked))
	c.Conditions = set.String()
	k := c.KEPN
	adjustable := KEPNConfig{MaxWords: k.MaxWords, LabellingSteps: k.LabellingSteps, Alpha: k.Alpha}
	isShare := func(x float64) bool { return 0 <= x && x < 1 }
	isAmount := func(x float64) bool { return 0 <= x && x < math.MaxFloat32 }
	const shareRange = "%s must be at least 0 and below 1"
	return set, cmp.Or(err,
		require(c.Build != "" && c.Output != "" && c.Model != "", "a build, an output folder and a model are needed"),
		require(!c.PredictKeywords || (set.Keywords != "" && set.Syntax == "" && c.DropConditions == 0),
			"%s needs %s with one of tfidf, textrank and keybert alone, and no %s",
			field+"PredictKeywords", field+"Conditions", field+"DropConditions"),
		require(!c.isKEPN() || set == conditions.Set{},
			"KEPN reads synonyms and no other conditions: leave out %s", field+"Conditions"),
		require(c.isKEPN() || k == KEPNConfig{}, "%s need %s kepn", settingKEPN, field+"Model"),
		require(c.Model == KEPN || k == adjustable,
			"a KEPN model that is trained further keeps its size, words and parts"),
		require(k.preset().words > 0, "%s must be small or paper", kepnField+"Preset"),
		require(k.Words == 0 || k.Words > 4, "%s must be 5 or more", kepnField+"Words"),
		require(k.MaxWords >= 0 && k.LabellingSteps >= -1,
			"%s and %s must not be negative", kepnField+"MaxWords", kepnField+"LabellingSteps"),
		require(isShare(k.Alpha), "%s must be above 0 and below 1", kepnField+"Alpha"),
		require(isShare(c.DropConditions), shareRange, field+"DropConditions"),
		require(isShare(c.LabelSmoothing), shareRange, field+"LabelSmoothing"),
		require(isShare(c.Dropout) || c.Dropout == seq2seq.OwnDropout, shareRange, field+"Dropout"),
		require(c.MaxTokens >= 4, "%s must be 4 or more", field+"MaxTokens"),
		require(c.Steps > 0 || (c.Steps == 0 && c.Epochs > 0 && c.Epochs <= 1e6),
			"%s or %s must be above 0", field+"Steps", field+"Epochs"),
		require(min(c.BatchSize, c.Accumulate) > 0 && max(c.BatchSize, c.Accumulate) <= 1<<16,
			"%s and %s must be from 1 to 65536", field+"BatchSize", field+"Accumulate"),
		require(isAmount(c.LearningRate) && isAmount(c.WeightDecay) && isAmount(c.Clip),
			"%s, %s and %s must be finite and not negative", field+"LearningRate", field+"WeightDecay", field+"Clip"),
		require(c.Warmup >= -1, "%s must not be negative", field+"Warmup"),
		require(min(c.EvalEvery, c.LogEvery) > 0, "%s and %s must be 1 or more", field+"EvalEvery", field+"LogEvery"),
		require(min(c.DevRows, c.BLEURows, c.Patience, c.Threads) >= 0,
			"%s, %s, %s and %s must not be negative",
			field+"DevRows", field+"BLEURows", field+"Patience", field+"Threads"),
		require(min(c.TimeLimit, c.CheckpointEvery) >= 0,
			"%s and %s must not be negative", field+"TimeLimit", field+"CheckpointEvery"),
		require(c.BestBy == ByLoss || c.BestBy == ByBLEU, "%s must be loss or bleu", field+"BestBy"),
		require(c.BestBy == ByLoss || (c.BLEURows > 0 && !c.PredictKeywords),
			"%s bleu needs %s above 0, and a model that paraphrases", field+"BestBy", field+"BLEURows"))
}

// require returns an error of usage unless a rule holds.
func require(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fault.Inputf(format, args...)
}
