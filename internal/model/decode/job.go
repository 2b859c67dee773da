// Package decode turns token ids into token ids with an encoder-decoder model, by beam search or by
// sampling. A job's result does not depend on the jobs that it is batched with.
package decode

import "github.com/phrasemill/phrasemill/internal/model/seq2seq"

// The settings of Yang et al., "GCPG: A General Framework for Controllable Paraphrase Generation".
const (
	DefaultBeam          = 4
	DefaultLengthPenalty = 1.2
)

// Job asks for the outputs for one source.
type Job struct {
	Source        []int64           // framed as the model expects, and not empty
	Synonyms      []seq2seq.Synonym // for a model that reads them
	Beam          int               // 1 if 0, and never less than N
	N             int               // the most outputs; 1 if 0
	LengthPenalty float64
	MaxTokens     int // of an output, with its end token; if 0, twice the source's and 16 more
	// AllowEmpty lets an output have no visible token.
	AllowEmpty bool
	// Sampling, if set, draws N outputs in place of a search.
	Sampling *Sampling
	// Words are those that each output must hold whole. Only a search takes them.
	Words []Word
	// Cancel, once closed, ends the job with no outputs.
	Cancel <-chan struct{}
}

// Word is the tokens of a word or phrase.
type Word struct {
	Spaced []int64 // after a space
	Bare   []int64 // with no space before it; nil if the vocabulary has no such spelling
}

// WordTokens returns how many tokens the job's words take.
func (j Job) WordTokens() (n int) {
	for _, word := range j.Words {
		n += len(word.Spaced)
	}
	return n
}

// Sampling shapes the distribution of each token, in the order of its fields.
type Sampling struct {
	Temperature float64 // 1 if 0
	TopK        int     // all if 0
	TopP        float64 // 1 if 0
	Seed        uint64
}

// Output is a sequence of tokens, without the start and end tokens.
type Output struct {
	Tokens []int64
	// Score is the log-probability divided by the length, with the end token, to the power of the
	// length penalty.
	Score     float64
	Truncated bool // MaxTokens was reached before the end token
}
