// Package rerank weighs a word's candidate synonyms in its sentence, with a masked language model.
//
// The model reads the sentence once, with nothing masked. What it then expects in a word's place is that word and others
// like it, as far as they suit the sentence. To mask each word in turn ranks hardly better, at several times the cost.
package rerank

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/internal/lang/thesaurus"
	"github.com/phrasemill/phrasemill/internal/model/encoder"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
	"github.com/phrasemill/phrasemill/syntax"
)

// The models that are used unless another is named.
const (
	EnglishModel = "distilbert/distilbert-base-uncased"
	ChineseModel = "google-bert/bert-base-chinese"
)

// ModelFor returns the named model, or else the language's own.
func ModelFor(lang language.Language, named string) string {
	if lang == language.Chinese {
		return cmp.Or(named, ChineseModel)
	}
	return cmp.Or(named, EnglishModel)
}

// Reranker is safe for concurrent use. On a CPU a sentence's result depends on that sentence alone.
type Reranker struct {
	model  *encoder.MaskedModel
	device string
}

// Open loads a model, and downloads it and ONNX Runtime first if need be.
func Open(ctx context.Context, model string, runtime ort.Options) (*Reranker, error) {
	masked, err := encoder.OpenMaskedModel(ctx, encoder.Config{Model: model, Int8: true, Runtime: runtime})
	if err != nil {
		return nil, err
	}
	return &Reranker{masked, cmp.Or(runtime.Device, "cpu")}, nil
}

// Fingerprint covers the content of the model and the device, but not where the model came from.
func (r *Reranker) Fingerprint() string {
	return fmt.Sprintf("device=%s model=%s", r.device, r.model.Fingerprint())
}

// Close frees the model.
func (r *Reranker) Close() error { return r.model.Close() }

// Sentence is tokens with their candidates.
type Sentence struct {
	Tokens     []syntax.Token
	Candidates [][]thesaurus.Candidate
}

// sentencesAtOnce fills the model's batches, and bounds the memory of its predictions.
const sentencesAtOnce = 1024

// Rerank gives each token a new list, in which the sentence has decided the fits and the spares.
func (r *Reranker) Rerank(ctx context.Context, sentences []Sentence) error {
	hasAny := func(list []thesaurus.Candidate) bool { return len(list) > 0 }
	sentences = slices.DeleteFunc(slices.Clone(sentences), func(s Sentence) bool {
		return !slices.ContainsFunc(s.Candidates, hasAny)
	})
	for some := range slices.Chunk(sentences, sentencesAtOnce) {
		if err := r.rerank(ctx, some); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reranker) rerank(ctx context.Context, sentences []Sentence) error {
	texts := make([][]int64, len(sentences))
	starts := make([][]int, len(sentences)) // of each token's pieces, and then their end
	for i, s := range sentences {
		starts[i] = []int{0}
		for _, token := range s.Tokens {
			texts[i] = append(texts[i], r.model.Pieces(token.Text)...)
			starts[i] = append(starts[i], len(texts[i]))
		}
	}
	predictions, err := r.model.Predict(ctx, texts)
	if err != nil {
		return err
	}
	for i, s := range sentences {
		for at := range s.Candidates {
			// A word that lies beyond the model's reach keeps its candidates as they were.
			if from, to := starts[i][at], starts[i][at+1]; from < to && to <= len(predictions[i]) {
				s.Candidates[at] = r.weigh(s, at, texts[i][from:to], predictions[i][from:to])
			}
		}
	}
	return nil
}

// weigh returns a new list for a token, given its pieces and the predictions in their places.
func (r *Reranker) weigh(s Sentence, at int, own []int64, places []encoder.Prediction) []thesaurus.Candidate {
	list := slices.Clone(s.Candidates[at])
	ownLogit := r.meanLogit(places, own)
	for i, c := range list {
		pieces := r.model.Pieces(thesaurus.WithCase(c.Text, s.Tokens, at))
		list[i].Fit = fit(c.Fit, r.meanLogit(places, pieces), ownLogit, len(pieces) == len(own))
		list[i].Spare = list[i].Fit < leastFit
	}
	thesaurus.Sort(list)
	return list
}

// meanLogit lays pieces over the places of a word, as far as both go.
func (r *Reranker) meanLogit(places []encoder.Prediction, pieces []int64) (mean float64) {
	n := min(len(places), len(pieces))
	for k := range n {
		mean += r.model.Logit(places[k], pieces[k]) / float64(n)
	}
	return mean
}

// leastFit is the fit below which a candidate is not offered.
const leastFit = 0.3

// fit estimates the share of readers who would accept a candidate, from its fit out of context, its logit and that of the
// word itself. The logit says less where the candidate has more or fewer pieces than the word. This is a logistic regression
// on the development set of SWORDS, with the English model.
func fit(prior, logit, ownLogit float64, samePieces bool) float64 {
	score := 0.26 + 0.87*math.Log(prior/(1-prior)) - 0.061*ownLogit
	if samePieces {
		score += 0.133 * logit
	} else {
		score += 0.57 + 0.055*logit
	}
	return 1 / (1 + math.Exp(-score))
}
