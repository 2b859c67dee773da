package generate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/model/decode"
	"github.com/phrasemill/phrasemill/shard"
)

// The defaults and the limits of a request.
const (
	DefaultBeam          = decode.DefaultBeam
	DefaultLengthPenalty = decode.DefaultLengthPenalty
	DefaultShapes        = 8
	// MaxBeam is also the limit of N, Shapes and KeywordGroups.
	MaxBeam     = 64
	maxKeywords = 16
)

// ErrRequest is wrapped by each error that is the fault of a request, and not of the model.
var ErrRequest = errors.New("unusable request")

// refuse returns an error that wraps ErrRequest. It formats as fmt.Errorf does.
func refuse(format string, args ...any) error {
	return fault.Inputf("%w: %w", ErrRequest, fault.Inputf(format, args...))
}

// Request asks for paraphrases of one sentence. Only Source is always needed.
type Request struct {
	Source string `json:"source"`
	// Exemplar is a sentence whose shape the paraphrase should take. For a model that reads trees it may be a tree in
	// Penn brackets, with or without words.
	Exemplar string `json:"exemplar,omitempty"`
	// NoExemplar leaves the syntactic condition out, where the Index or the Row would supply one.
	NoExemplar bool `json:"no_exemplar,omitempty"`
	// Shapes is the number of shapes from the Index to try. It is DefaultShapes if it is 0, and never less than N.
	Shapes int `json:"shapes,omitempty"`
	// Keywords are words that the paraphrase should use. An empty list asks for no new words. Nil
	// leaves the choice to the keyword predictor, or without one to the model.
	Keywords []string `json:"keywords,omitzero"`
	// ForceKeywords makes each keyword appear as a whole word. It works with any model.
	ForceKeywords bool `json:"force_keywords,omitempty"`
	// KeywordGroups, if set, asks for the best paraphrase under each of the predictor's first so many
	// proposals, alike or not, in place of N different ones.
	KeywordGroups int `json:"keyword_groups,omitempty"`

	// N is the most paraphrases to return. If it is 0, there is one.
	N int `json:"n,omitempty"`
	// Beam is DefaultBeam if it is 0, and is never less than N.
	Beam int `json:"beam,omitempty"`
	// LengthPenalty, if nil, is DefaultLengthPenalty, or 0 with forced keywords.
	LengthPenalty *float64 `json:"length_penalty,omitempty"`
	// MaxTokens limits a paraphrase. If it is 0, the limit is ample for the input.
	MaxTokens int `json:"max_tokens,omitempty"`

	// Sample draws N paraphrases at random in place of a search. So does any of Temperature, TopK and
	// TopP. Those that are 0 leave the model's distribution as it is. The same request and Seed give the same draws.
	Sample      bool    `json:"sample,omitempty"`
	Temperature float64 `json:"temperature,omitempty"`
	TopK        int     `json:"top_k,omitempty"`
	TopP        float64 `json:"top_p,omitempty"`
	Seed        uint64  `json:"seed,omitempty"`

	// Attention asks a KEPN model to show how each paraphrase used the synonyms.
	Attention bool `json:"attention,omitempty"`

	// Row is a row of a build. It stands for Source, and its conditions for those that the request, the
	// Index and the predictor do not supply. They may come from its target. Nothing is fitted or restored.
	Row *shard.Row `json:"-"`
	// Index supplies exemplars of different shapes if there is no Exemplar and the model takes one.
	Index *index.Index `json:"-"`
	// Cancel, once closed, ends this request with context.Canceled while the rest of its batch goes on.
	Cancel <-chan struct{} `json:"-"`
}

// UnmarshalJSON reads an object. Fields that it lacks keep their values, so r may hold defaults.
// An unknown field is an error, since a misspelt condition would be dropped unnoticed. Errors wrap
// ErrRequest.
func (r *Request) UnmarshalJSON(data []byte) error {
	type plain Request
	next := plain(*r)
	// The decoder would write through these into the defaults of other requests.
	next.Keywords, next.LengthPenalty = nil, nil
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&next)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return refuse(`it is a JSON %s, where an object with "source" is needed`, mismatch.Value)
		}
		return refuse("the field %q takes %s, not a JSON %s", mismatch.Field, jsonKind(mismatch.Field), mismatch.Value)
	} else if err != nil {
		return refuse("reading it as JSON: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return refuse("text follows the JSON object")
	}
	// Elsewhere a 0 here asks for the likeliest token, and in a Request it is the default, 1.
	var given struct {
		Temperature *float64
		TopP        *float64 `json:"top_p"`
		Exemplar    *string
		NoExemplar  *bool `json:"no_exemplar"`
	}
	_ = json.Unmarshal(data, &given) // The decoder has read the same text.
	if (given.Temperature != nil && next.Temperature == 0) || (given.TopP != nil && next.TopP == 0) {
		return refuse(`temperature and top_p must be over 0; for the likeliest token at each step, give "beam": 1`)
	}
	// Each of these two overrides a default for the other.
	if given.Exemplar == nil && given.NoExemplar != nil && next.NoExemplar {
		next.Exemplar = ""
	} else if given.NoExemplar == nil && given.Exemplar != nil && next.Exemplar != "" {
		next.NoExemplar = false
	}
	if next.Keywords == nil {
		next.Keywords = r.Keywords
	}
	next.LengthPenalty = cmp.Or(next.LengthPenalty, r.LengthPenalty)
	*r = Request(next)
	return nil
}

// jsonKind says what a field of a request takes.
func jsonKind(field string) string {
	switch field {
	case "source", "exemplar":
		return "a string"
	case "keywords":
		return "a list of strings"
	case "no_exemplar", "force_keywords", "sample", "attention":
		return "true or false"
	case "length_penalty", "temperature", "top_p":
		return "a number"
	}
	return "a whole number"
}

// Check returns an error if the request's settings are out of range. It ignores the source, and what
// a model takes.
func (r Request) Check() error {
	switch {
	case r.N < 0 || r.N > MaxBeam:
		return refuse("n is %d; it must be from 1 to %d", r.N, MaxBeam)
	case r.Beam < 0 || r.Beam > MaxBeam:
		return refuse("beam is %d; it must be from 1 to %d", r.Beam, MaxBeam)
	case r.Shapes < 0 || r.Shapes > MaxBeam:
		return refuse("shapes is %d; it must be from 1 to %d", r.Shapes, MaxBeam)
	case r.KeywordGroups < 0 || r.KeywordGroups > MaxBeam:
		return refuse("keyword_groups is %d; it must be from 1 to %d", r.KeywordGroups, MaxBeam)
	case r.LengthPenalty != nil && !(math.Abs(*r.LengthPenalty) <= 10):
		return refuse("the length penalty is %v; it must be from -10 to 10", *r.LengthPenalty)
	case r.MaxTokens < 0:
		return refuse("max_tokens is %d; it must be at least 1", r.MaxTokens)
	case r.Temperature != 0 && !(r.Temperature >= 0.01 && r.Temperature <= 100):
		return refuse("the temperature is %v; it must be from 0.01 to 100", r.Temperature)
	case r.TopK < 0:
		return refuse("top_k is %d; it must be at least 1", r.TopK)
	case !(r.TopP >= 0 && r.TopP <= 1):
		return refuse("top_p is %v; it must be over 0 and at most 1", r.TopP)
	case r.samples() && r.ForceKeywords:
		return refuse("keywords are forced by beam search, so they cannot be forced while sampling")
	case r.NoExemplar && r.Exemplar != "":
		return refuse("it has an exemplar, and no_exemplar")
	case len(r.Keywords) > maxKeywords:
		return refuse("there are %d keywords, over the limit of %d", len(r.Keywords), maxKeywords)
	}
	for _, text := range append([]string{r.Source, r.Exemplar}, r.Keywords...) {
		if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
			return refuse("%.40q is not UTF-8 text", text)
		}
	}
	return nil
}

func (r Request) samples() bool { return r.Sample || r.Temperature != 0 || r.TopK != 0 || r.TopP != 0 }

// Result is the answer to one request.
type Result struct {
	// Paraphrases are never empty strings, and there is at least one unless Err is set. The best is
	// first, unless they are for several groups of keywords under one exemplar. Samples may repeat.
	Paraphrases []Paraphrase `json:"paraphrases"`
	// Unknown lists the parts of the input that the model's vocabulary lacks, and that it therefore
	// could not read, each time they occur.
	Unknown []string `json:"unknown,omitempty"`
	// Err wraps ErrRequest, or is context.Canceled if the request's Cancel was closed.
	Err error `json:"-"`
}

// Paraphrase is one output, with the conditions that it was made under.
type Paraphrase struct {
	Text string `json:"text"`
	// Score is the log-probability of its tokens, divided by their number to the power of the length
	// penalty.
	Score    float64  `json:"score"`
	Exemplar string   `json:"exemplar,omitempty"`
	Keywords []string `json:"keywords,omitempty"`
	// Truncated says that the limit on tokens ended it.
	Truncated bool       `json:"truncated,omitempty"`
	Attention *Attention `json:"attention,omitempty"`
}
