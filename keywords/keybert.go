package keywords

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/model/encoder"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
	"github.com/phrasemill/phrasemill/internal/progress"
	"github.com/phrasemill/phrasemill/syntax"
)

// The models that the KeyBERT package for Python advises for English, and for other languages.
const (
	DefaultKeyBERTModel      = "sentence-transformers/all-MiniLM-L6-v2"
	MultilingualKeyBERTModel = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)

// keyBERTVersion changes whenever the same model and settings would rank otherwise.
const keyBERTVersion = 1

// KeyBERTConfig holds the settings of KeyBERT. The zero value is the default.
type KeyBERTConfig struct {
	// Model is a folder or a Hugging Face name of a BERT or RoBERTa model.
	Model string
	// Diversity, from 0 to 1, turns on maximal marginal relevance if it is above 0: the higher it
	// is, the more a word loses by being like one that is already chosen.
	Diversity float64
	// Device is "cpu" or "cuda".
	Device string
	// Library is ONNX Runtime's shared library or its folder. If empty, one is found or fetched.
	Library string
	// Log receives the progress of downloads.
	Log io.Writer
}

// KeyBERT ranks candidates by how near their embeddings lie to the target's (Grootendorst, 2020).
// It is safe for concurrent use. A call runs on one core.
type KeyBERT struct {
	model       *encoder.Encoder
	words       *encoder.Memo
	diversity   float64
	fingerprint string
}

// Pair is a source and its paraphrase. KeyBERT reads the tokens of both and the target's text.
type Pair struct {
	Source, Target syntax.Sentence
}

// OpenKeyBERT loads a model, and downloads it and ONNX Runtime first if need be. It needs cgo.
func OpenKeyBERT(ctx context.Context, config KeyBERTConfig) (*KeyBERT, error) {
	if !(config.Diversity >= 0 && config.Diversity <= 1) {
		return nil, fault.Inputf("KeyBERT's diversity is %v: give a number from 0 to 1", config.Diversity)
	}
	model, err := encoder.Open(ctx, encoder.Config{
		Model:     cmp.Or(config.Model, DefaultKeyBERTModel),
		Sentences: true,
		Runtime:   ort.Options{Library: config.Library, Device: config.Device, Log: progress.New(config.Log)},
	})
	if err != nil {
		return nil, err
	}
	return &KeyBERT{
		model:     model,
		words:     model.NewMemo(),
		diversity: config.Diversity,
		fingerprint: fmt.Sprintf("keybert/%d model=%s diversity=%v device=%s",
			keyBERTVersion, model.Fingerprint(), config.Diversity, cmp.Or(config.Device, "cpu")),
	}, nil
}

// Fingerprint covers the content of the model and the settings, but not where the model came from.
func (k *KeyBERT) Fingerprint() string { return k.fingerprint }

// Close frees the model. No call of Rank may be under way.
func (k *KeyBERT) Close() error { return k.model.Close() }

// Rank returns the best Candidates of each pair, scored by cosine similarity. An only candidate
// has nothing to be ranked against, and gets the score 1 without a run of the model. The result
// depends on the pairs alone, not on other calls. Some hundreds of pairs a call fill the batches.
func (k *KeyBERT) Rank(ctx context.Context, pairs []Pair) ([][]Keyword, error) {
	ranked := make([][]Keyword, len(pairs))
	var targets, words []string
	for i, pair := range pairs {
		candidates := Candidates(pair.Target.Tokens, pair.Source.Tokens)
		for _, c := range candidates {
			ranked[i] = append(ranked[i], Keyword{Word: c.Word, Score: 1})
			if len(candidates) > 1 {
				words = append(words, strings.ToLower(c.Word))
			}
		}
		if len(candidates) > 1 {
			targets = append(targets, pair.Target.Text)
		}
	}
	targetVectors, err := k.model.Embed(ctx, targets)
	if err != nil {
		return nil, err
	}
	wordVectors, err := k.words.Embed(ctx, words)
	if err != nil {
		return nil, err
	}
	for i, scored := range ranked {
		if len(scored) < 2 {
			continue
		}
		for j := range scored {
			scored[j].Score = encoder.Dot(targetVectors[0], wordVectors[j])
		}
		if k.diversity > 0 {
			ranked[i] = mostRelevant(scored, wordVectors, k.diversity)
		}
		ranked[i] = top(ranked[i])
		targetVectors, wordVectors = targetVectors[1:], wordVectors[len(scored):]
	}
	return ranked, nil
}

// mostRelevant chooses Limit words by maximal marginal relevance (Carbonell and Goldstein, 1998).
// The first is the one with the best score, whatever the diversity.
func mostRelevant(scored []Keyword, vectors [][]float32, diversity float64) []Keyword {
	var chosen []int
	var keywords []Keyword
	for len(chosen) < min(Limit, len(scored)) {
		best, bestMargin := 0, math.Inf(-1)
		for i, word := range scored {
			if slices.Contains(chosen, i) {
				continue
			}
			margin := word.Score
			if len(chosen) > 0 {
				likeness := math.Inf(-1)
				for _, j := range chosen {
					likeness = max(likeness, encoder.Dot(vectors[i], vectors[j]))
				}
				margin = float64((1-diversity)*word.Score) - float64(diversity*likeness)
			}
			if margin > bestMargin {
				best, bestMargin = i, margin
			}
		}
		chosen = append(chosen, best)
		keywords = append(keywords, scored[best])
	}
	return keywords
}
