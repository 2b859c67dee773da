package pipeline

import (
	"io"

	"github.com/phrasemill/phrasemill/ingest"
	"github.com/phrasemill/phrasemill/internal/prepare"
	"github.com/phrasemill/phrasemill/keywords"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/sse"
	"github.com/phrasemill/phrasemill/synonyms"
)

// Config says what to prepare, and how. Start from DefaultConfig.
type Config struct {
	// These are the inputs of each split, as ingest.Expander takes them. Dev and Test may be empty.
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
func DefaultConfig() Config { return Config(prepare.DefaultConfig()) }
