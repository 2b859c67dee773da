// Package generate paraphrases sentences with a trained model, in the shape of an exemplar and with
// keywords if the model was trained for them.
package generate

import (
	"context"
	"errors"
	"io"

	"github.com/phrasemill/phrasemill/parse"
)

// Options are the settings of Open.
type Options struct {
	// Int8 rounds weights and activations to 8 bits, which is faster and changes some outputs.
	Int8 bool
	// Predictor is the folder of a keyword predictor, for requests that bring no keywords.
	Predictor string
	// Parser parses exemplars for a model that reads tags or trees. If nil, it is the embedded English
	// parser.
	Parser parse.Parser
	// Verbatim turns off the fitting of text to a model whose corpus was in lower case or tokenised:
	// input is read as it is given, and output is returned as the model wrote it.
	Verbatim bool

	Workers int       // the most cores to use; all if 0
	Device  string    // "cpu" or "cuda"; "cpu" if empty
	Library string    // ONNX Runtime's shared library or its folder; found or fetched if empty
	Log     io.Writer // for warnings and progress; nil discards them
}

// Info says what a model is and what it takes.
type Info struct {
	Architecture string `json:"architecture"`
	// Keywords and Syntax name the conditions that it was trained for, such as "tfidf" and "exemplar".
	// If Keywords is empty a request may bring keywords only to force them, and if Syntax is empty it
	// may bring no exemplar.
	Keywords string `json:"keywords"`
	Syntax   string `json:"syntax"`
	// NeedsExemplar says that each request must bring an Exemplar or an Index.
	NeedsExemplar bool `json:"needs_exemplar"`
	Predictor     bool `json:"predictor"`  // keywords are proposed for a request that has none
	MaxTokens     int  `json:"max_tokens"` // of the model's whole input
	Int8          bool `json:"int8"`
}

// Model is an open model. It is safe for concurrent use, and calls that overlap share its cores.
type Model struct {
	info Info
}

var errPending = errors.New("generation is not implemented yet")

// Open loads the model folder that training or importing wrote.
func Open(ctx context.Context, dir string, opts Options) (*Model, error) { return nil, errPending }

// Info returns what the model is and what it takes.
func (m *Model) Info() Info { return m.info }

// Generate returns a result for each request, in order. Requests may differ in all their settings.
// Many in one call run much faster than each alone, and give the same paraphrases. An error is a
// failure of the whole call, or that of ctx, which is looked at before each token.
func (m *Model) Generate(ctx context.Context, requests []Request) ([]Result, error) {
	return nil, errPending
}

// Close frees the model. No call may be under way.
func (m *Model) Close() error { return nil }
