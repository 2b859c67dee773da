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
	// Source is framed as the model expects, and is not empty.
	Source []int64
	// Synonyms are for a model that reads them.
	Synonyms []seq2seq.Synonym
	// N is the most outputs, and Beam the width of the search. N is at least 1, and Beam is raised to N.
	Beam, N       int
	LengthPenalty float64
	// MaxTokens limits an output, with its end token. If 0, it is twice the source's tokens and 16 more.
	MaxTokens int
	// AllowEmpty lets an output have no visible token.
	AllowEmpty bool
	// Sampling, if set, draws N outputs in place of a search.
	Sampling *Sampling
	// Words are those that each output must hold whole. Only a search takes them.
	Words []Word
	// Cancel, once closed, ends the job with no outputs.
	Cancel <-chan struct{}
}

// Word is the tokens of a word or phrase, after a space and with no space before it. Bare is nil if the
// vocabulary has no such spelling.
type Word struct{ Spaced, Bare []int64 }

// WordTokens returns how many tokens the job's words take.
func (j Job) WordTokens() (n int) {
	for _, word := range j.Words {
		n += len(word.Spaced)
	}
	return n
}

// Sampling shapes the distribution of each token, in the order of its fields. A Temperature, TopK or TopP of 0
// leaves the distribution as it is.
type Sampling struct {
	Temperature float64
	TopK        int
	TopP        float64
	Seed        uint64
}

// Output is a sequence of tokens, without the start and end tokens.
type Output struct {
	Tokens []int64
	// Score is the log-probability divided by the length, with the end token, to the power of the
	// length penalty.
	Score float64
	// Truncated says that MaxTokens was reached before the end token.
	Truncated bool
}
