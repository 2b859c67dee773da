package metrics

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/model/encoder"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
)

// tunedLayers are the layers that Zhang et al. (2020) found to agree best with people.
var tunedLayers = map[string]int{
	"FacebookAI/roberta-base":                  10,
	"FacebookAI/roberta-large":                 17,
	"FacebookAI/roberta-large-mnli":            19,
	"FacebookAI/xlm-roberta-base":              9,
	"distilbert/distilroberta-base":            5,
	"google-bert/bert-base-chinese":            8,
	"google-bert/bert-base-multilingual-cased": 9,
	"google-bert/bert-base-uncased":            9,
	"google-bert/bert-large-uncased":           18,
}

// BERTConfig chooses the model of BERTScore.
type BERTConfig struct {
	Model string // a folder or a Hugging Face name; if empty, the bert-score package's for the language
	Layer int    // from 1; if 0, the package's for the model
	// PrefixSpace puts a space before each text, so that RoBERTa spells its first word as any other.
	// The package asks for that, and gets it from transformers 4 but not from transformers 5.
	PrefixSpace bool
	Chinese     bool
	Runtime     ort.Options
}

// BERTScorer gives BERTScore's F1, without idf weights or rescaling.
type BERTScorer struct {
	config BERTConfig
	model  *encoder.Encoder
	cut    atomic.Int64
}

// OpenBERT loads a model, and downloads it if need be.
func OpenBERT(ctx context.Context, config BERTConfig) (*BERTScorer, error) {
	if config.Model == "" {
		config.Model = either(config.Chinese, "google-bert/bert-base-chinese", "FacebookAI/roberta-large")
	}
	name, _, _ := strings.Cut(config.Model, "@")
	for tuned, layer := range tunedLayers {
		if config.Layer == 0 && (name == tuned || strings.HasSuffix(tuned, "/"+name)) {
			config.Layer = layer
		}
	}
	if config.Layer == 0 {
		return nil, fault.Inputf("no layer is known to be the best for BERTScore with %s: give --bertscore-layer", config.Model)
	}
	model, err := encoder.Open(ctx, encoder.Config{Model: config.Model, Layers: config.Layer, Runtime: config.Runtime})
	if err != nil {
		return nil, err
	}
	return &BERTScorer{config: config, model: model}, nil
}

// Close frees the model.
func (b *BERTScorer) Close() error { return b.model.Close() }

// Cut returns how many of the texts so far were too long for the model, and lost their ends.
func (b *BERTScorer) Cut() int { return int(b.cut.Load()) }

func (b *BERTScorer) score(ctx context.Context, rows []scoredRow) error {
	var sequences [][]int64
	for i := range rows {
		for _, text := range []string{rows[i].Output, rows[i].Reference} {
			if text = strings.TrimSpace(text); text != "" && b.config.PrefixSpace {
				text = " " + text
			}
			ids, cut := b.model.Tokenize(text)
			if sequences = append(sequences, ids); cut {
				b.cut.Add(1)
			}
		}
	}
	states, err := b.model.States(ctx, sequences)
	if err != nil {
		return err
	}
	for i := range rows {
		rows[i].bertScore = b.match(sequences[2*i:], states[2*i:])
	}
	return nil
}

// match pairs each token of two texts with the most similar one of the other. The opening and
// closing tokens may be chosen, but choose none.
func (b *BERTScorer) match(ids [][]int64, states [][]float32) float64 {
	var vectors [2][][]float32
	var best [2][]float64
	for s := range vectors {
		for vector := range slices.Chunk(states[s], b.model.Width()) {
			encoder.Normalize(vector)
			vectors[s], best[s] = append(vectors[s], vector), append(best[s], math.Inf(-1))
		}
	}
	for i, x := range vectors[0] {
		for j, y := range vectors[1] {
			similarity := encoder.Dot(x, y)
			best[0][i], best[1][j] = max(best[0][i], similarity), max(best[1][j], similarity)
		}
	}
	var means [2]float64
	for s := range means {
		sum, count := 0.0, 0.0
		for i, similarity := range best[s] {
			if !b.model.Frames(ids[s][i]) {
				sum, count = sum+similarity, count+1
			}
		}
		means[s] = sum / count
	}
	score := 200 * means[0] * means[1] / (means[0] + means[1])
	if math.IsNaN(score - score) {
		return 0 // a text without tokens
	}
	return score
}

func rowBERTScore(row *scoredRow) float64 { return row.bertScore }

func signBERTScore(c *Config) string {
	b := c.BERT
	return fmt.Sprintf("bertscore:%s,sha256-%.12s,layer-%d,%s,no-idf,unscaled",
		b.config.Model, b.model.Fingerprint(), b.config.Layer, either(b.config.PrefixSpace, "prefix-space", "no-prefix-space"))
}
