package pipeline

import (
	"cmp"
	"encoding/json"
	"io"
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

// The keyword methods.
const (
	methodTFIDF    = "tfidf"
	methodTextRank = "textrank"
	methodKeyBERT  = "keybert"
)

// What may happen to a training pair that shares a sentence with a held-out one.
const (
	leaksDrop = "drop"
	leaksKeep = "keep"
	leaksFail = "fail"
)

// Config says what to prepare, and how. Start from DefaultConfig.
type Config struct {
	// The inputs of each split, as ingest.Expander takes them. Dev and Test may be empty.
	Train, Dev, Test []string
	Output           string // the output folder
	Reading          ingest.Options
	Paragraphs       bool // for Index: the inputs are running text

	Lang      string                 // "en" or "zh"; if empty, it is told from the first training rows
	Parser    parse.Parser           // nil for the embedded one in English, and for no trees in Chinese
	Thesaurus synonyms.Thesaurus     // nil for the embedded WordNet in English, and for no synonyms in Chinese
	Keywords  []string               // any of "tfidf", "textrank" and "keybert"
	KeyBERT   keywords.KeyBERTConfig // in Chinese, its default model is the multilingual one
	Rule      sse.Rule
	// Exemplars, if set, is an output folder or a build, made with the same parser. Its sentences take the
	// place of the training rows' in the dictionary, but for those of the dev and test splits.
	Exemplars string

	MaxSynonyms int    // pairs for one row
	ShardRows   int    // in each shard but a split's last
	Leaks       string // "drop", "keep" or "fail"

	// A run fails if a split has more rejected rows than both of these allow.
	MaxRejectedShare float64
	MaxRejectedRows  int
	// A run fails if a split's rows read or kept fell by more than this share since the current
	// build. At 1 it never does.
	MaxShrink float64

	Workers int       // 0 for one a core
	Stdin   io.Reader // what the input "-" reads; os.Stdin if nil
	Log     io.Writer // receives notes and progress, if set
}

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

func (c *Config) check() error {
	errs := []error{
		oneOf("--lang", cmp.Or(c.Lang, "en"), string(language.English), string(language.Chinese)),
		oneOf("--leaks", c.Leaks, leaksDrop, leaksKeep, leaksFail),
		share("--max-overlap", c.Rule.MaxOverlap),
		share("--max-rejected", c.MaxRejectedShare),
		share("--max-shrink", c.MaxShrink),
		share("--keybert-mmr", c.KeyBERT.Diversity),
		atLeast("--max-rejected-rows", c.MaxRejectedRows, 0),
		atLeast("--max-synonyms", c.MaxSynonyms, 0),
		atLeast("--shard-rows", c.ShardRows, 1),
		atLeast("--workers", c.Workers, 0),
	}
	for _, method := range c.Keywords {
		errs = append(errs, oneOf("--keywords", method, methodTFIDF, methodTextRank, methodKeyBERT))
	}
	switch {
	case len(c.Train) == 0:
		return fault.Inputf("no input: name a file to read")
	case c.Output == "":
		return fault.Inputf("no output folder: name one with -o")
	}
	return cmp.Or(errs...)
}

func oneOf(flag, value string, allowed ...string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fault.Inputf("%s is %q; it takes %s", flag, value, strings.Join(allowed, ", "))
}

func share(flag string, value float64) error {
	if 0 <= value && value <= 1 {
		return nil
	}
	return fault.Inputf("%s is %g; it takes a number from 0 to 1", flag, value)
}

func atLeast(flag string, value, least int) error {
	if value >= least {
		return nil
	}
	return fault.Inputf("%s is %d; it must be %d or more", flag, value, least)
}

// settings returns all that a build's content depends on but its files and fingerprints, for the
// manifest. The workers and the gates are not among it.
func (c *Config) settings(indexOnly bool) (json.RawMessage, error) {
	settings := map[string]any{
		"inputs":      c.Train,
		"lang":        c.Lang,
		"sse":         map[bool]string{false: "guarded", true: "paper"}[c.Rule.Paper],
		"max_overlap": c.Rule.MaxOverlap,
		"seed":        c.Rule.Seed,
	}
	if c.Reading.Encoding != "" {
		settings["encoding"] = c.Reading.Encoding
	}
	if indexOnly {
		settings["paragraphs"] = c.Paragraphs
		return json.Marshal(settings)
	}
	settings["keywords"] = append([]string{}, slices.Compact(slices.Sorted(slices.Values(c.Keywords)))...)
	settings["max_synonyms"], settings["shard_rows"], settings["leaks"] = c.MaxSynonyms, c.ShardRows, c.Leaks
	for name, inputs := range map[string][]string{"dev": c.Dev, "test": c.Test} {
		if len(inputs) > 0 {
			settings[name] = inputs
		}
	}
	r := c.Reading
	for name, value := range map[string]string{
		"columns": r.Columns, "delimiter": r.Delimiter, "quoting": r.Quoting, "sheet": r.Sheet, "exemplars": c.Exemplars,
	} {
		if value != "" {
			settings[name] = value
		}
	}
	if r.MinScore != nil {
		settings["min_score"] = *r.MinScore
	}
	if c.uses(methodKeyBERT) {
		settings["keybert_model"] = cmp.Or(c.KeyBERT.Model, keywords.DefaultKeyBERTModel)
		settings["keybert_mmr"] = c.KeyBERT.Diversity
	}
	data, err := json.Marshal(settings)
	if err != nil {
		return nil, fault.Inputf("--min-score must be a finite number: %w", err)
	}
	return data, nil
}
