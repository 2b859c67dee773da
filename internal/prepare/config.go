package prepare

import (
	"cmp"
	"encoding/json"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/ingest"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/keywords"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/sse"
	"github.com/phrasemill/phrasemill/synonyms"
)

// Config is pipeline.Config, which explains the fields. The two must stay alike, so that one converts to the other.
type Config struct {
	Train, Dev, Test []string
	Output           string
	Reading          ingest.Options
	Paragraphs       bool
	Lang             string
	Parser           parse.Parser
	Thesaurus        synonyms.Thesaurus
	Keywords         []string
	KeyBERT          keywords.KeyBERTConfig
	Rule             sse.Rule
	Exemplars        string
	MaxSynonyms      int
	ShardRows        int
	Leaks            string
	MaxRejectedShare float64
	MaxRejectedRows  int
	MaxShrink        float64
	Workers          int
	Stdin            io.Reader
	Log              io.Writer
}

// These are the settings that errors name.
const (
	settingDev              fault.Setting = "pipeline.Config.Dev"
	settingTest             fault.Setting = "pipeline.Config.Test"
	settingOutput           fault.Setting = "pipeline.Config.Output"
	settingMinScore         fault.Setting = "pipeline.Config.Reading.MinScore"
	settingLang             fault.Setting = "pipeline.Config.Lang"
	settingKeywords         fault.Setting = "pipeline.Config.Keywords"
	settingDiversity        fault.Setting = "pipeline.Config.KeyBERT.Diversity"
	settingMaxOverlap       fault.Setting = "pipeline.Config.Rule.MaxOverlap"
	settingExemplars        fault.Setting = "pipeline.Config.Exemplars"
	settingMaxSynonyms      fault.Setting = "pipeline.Config.MaxSynonyms"
	settingShardRows        fault.Setting = "pipeline.Config.ShardRows"
	settingLeaks            fault.Setting = "pipeline.Config.Leaks"
	settingMaxRejectedShare fault.Setting = "pipeline.Config.MaxRejectedShare"
	settingMaxRejectedRows  fault.Setting = "pipeline.Config.MaxRejectedRows"
	settingMaxShrink        fault.Setting = "pipeline.Config.MaxShrink"
	settingWorkers          fault.Setting = "pipeline.Config.Workers"
)

// These are the keyword methods.
const (
	methodTFIDF    = "tfidf"
	methodTextRank = "textrank"
	methodKeyBERT  = "keybert"
)

// These are what may happen to a training pair that shares a sentence with a held-out one.
const (
	leaksDrop = "drop"
	leaksKeep = "keep"
	leaksFail = "fail"
)

const maxWorkers = 1024

// DefaultConfig returns the usual settings, without inputs and output.
func DefaultConfig() Config {
	return Config{
		Keywords:         []string{methodTFIDF, methodTextRank},
		Rule:             sse.Rule{MaxOverlap: sse.DefaultMaxOverlap},
		MaxSynonyms:      synonyms.DefaultLimit,
		ShardRows:        20000,
		Leaks:            leaksDrop,
		MaxRejectedShare: 0.05,
		MaxRejectedRows:  20,
		MaxShrink:        1,
	}
}

func (c *Config) uses(method string) bool { return slices.Contains(c.Keywords, method) }

func (c *Config) workers() int { return min(cmp.Or(c.Workers, runtime.GOMAXPROCS(0)), maxWorkers) }

func (c *Config) check() error {
	if len(c.Train) == 0 {
		return fault.Inputf("no input: name a file to read")
	}
	if c.Output == "" {
		return fault.Inputf("no output folder: name one with %s", settingOutput)
	}
	errs := []error{
		oneOf(settingLang, cmp.Or(c.Lang, "en"), string(language.English), string(language.Chinese)),
		oneOf(settingLeaks, c.Leaks, leaksDrop, leaksKeep, leaksFail),
		fromZeroToOne(settingMaxOverlap, c.Rule.MaxOverlap),
		fromZeroToOne(settingMaxRejectedShare, c.MaxRejectedShare),
		fromZeroToOne(settingMaxShrink, c.MaxShrink),
		fromZeroToOne(settingDiversity, c.KeyBERT.Diversity),
		AtLeast(settingMaxRejectedRows, c.MaxRejectedRows, 0),
		AtLeast(settingMaxSynonyms, c.MaxSynonyms, 0),
		AtLeast(settingShardRows, c.ShardRows, 1),
		AtLeast(settingWorkers, c.Workers, 0),
	}
	for _, method := range c.Keywords {
		errs = append(errs, oneOf(settingKeywords, method, methodTFIDF, methodTextRank, methodKeyBERT))
	}
	return cmp.Or(errs...)
}

func oneOf(setting fault.Setting, value string, allowed ...string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fault.Inputf("%s is %q; it takes %s", setting, value, strings.Join(allowed, ", "))
}

func fromZeroToOne(setting fault.Setting, value float64) error {
	if 0 <= value && value <= 1 {
		return nil
	}
	return fault.Inputf("%s is %g; it takes a number from 0 to 1", setting, value)
}

// AtLeast refuses a setting that is too small.
func AtLeast(setting fault.Setting, value, least int) error {
	if value >= least {
		return nil
	}
	return fault.Inputf("%s is %d; it must be %d or more", setting, value, least)
}

// settings returns what the manifest records of the config: all that a build's content depends on, and so not the
// workers or the gates. A change in any of these makes a new build.
func (c *Config) settings(indexOnly bool) (json.RawMessage, error) {
	settings := map[string]any{
		"inputs":      c.Train,
		"lang":        c.Lang,
		"sse":         "guarded",
		"max_overlap": c.Rule.MaxOverlap,
		"seed":        c.Rule.Seed,
	}
	setIf := func(given bool, name string, value any) {
		if given {
			settings[name] = value
		}
	}
	setIf(c.Rule.Paper, "sse", "paper")
	setIf(c.Reading.Encoding != "", "encoding", c.Reading.Encoding)
	if indexOnly {
		settings["paragraphs"] = c.Paragraphs
		return json.Marshal(settings)
	}
	settings["keywords"] = append([]string{}, slices.Compact(slices.Sorted(slices.Values(c.Keywords)))...)
	settings["max_synonyms"] = c.MaxSynonyms
	settings["shard_rows"] = c.ShardRows
	settings["leaks"] = c.Leaks
	setIf(len(c.Dev) > 0, "dev", c.Dev)
	setIf(len(c.Test) > 0, "test", c.Test)
	setIf(c.Reading.Columns != "", "columns", c.Reading.Columns)
	setIf(c.Reading.Delimiter != "", "delimiter", c.Reading.Delimiter)
	setIf(c.Reading.Quoting != "", "quoting", c.Reading.Quoting)
	setIf(c.Reading.Sheet != "", "sheet", c.Reading.Sheet)
	setIf(c.Reading.GroupPairs != "", "group_pairs", c.Reading.GroupPairs)
	setIf(c.Reading.StripInstruction != "", "strip_instruction", c.Reading.StripInstruction)
	setIf(c.Reading.MinScore != nil, "min_score", c.Reading.MinScore)
	setIf(c.Exemplars != "", "exemplars", c.Exemplars)
	setIf(c.uses(methodKeyBERT), "keybert_model", cmp.Or(c.KeyBERT.Model, keywords.DefaultKeyBERTModel))
	setIf(c.uses(methodKeyBERT), "keybert_mmr", c.KeyBERT.Diversity)
	data, err := json.Marshal(settings)
	if err != nil {
		return nil, fault.Inputf("%s must be a finite number: %w", settingMinScore, err)
	}
	return data, nil
}
