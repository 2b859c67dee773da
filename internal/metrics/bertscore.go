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
	Model string // a folder or a Hugging Face name; the default is the bert-score package's for the language
	Layer int    // counted from 1; the default is the package's for the model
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
		return nil, fault.Inputf("no layer is known to be the best for BERTScore with %s: give --bertscore-layer",
			config.Model)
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

// score sets the bertScore of each row. The model reads the texts of all the rows in one call.
func (b *BERTScorer) score(ctx context.Context, rows []*scoredRow) error {
	var sequences [][]int64
	for _, row := range rows {
		sequences = append(sequences, b.tokenize(row.Output))
		for _, reference := range row.references {
			sequences = append(sequences, b.tokenize(reference.Text))
		}
	}
	states, err := b.model.States(ctx, sequences)
	if err != nil {
		return err
	}
	texts := make([]embeddedText, len(sequences))
	for i, ids := range sequences {
		texts[i] = embeddedText{ids, slices.Collect(slices.Chunk(states[i], b.model.Width()))}
		for _, vector := range texts[i].vectors {
			encoder.Normalize(vector)
		}
	}
	for _, row := range rows {
		// A row's texts are its output and then its references.
		row.bertScore = math.Inf(-1)
		for i := range row.references {
			row.bertScore = max(row.bertScore, b.match(texts[0], texts[1+i]))
		}
		texts = texts[1+len(row.references):]
	}
	return nil
}

func (b *BERTScorer) tokenize(text string) []int64 {
	text = strings.TrimSpace(text)
	if text != "" && b.config.PrefixSpace {
		text = " " + text
	}
	ids, cut := b.model.Tokenize(text)
	if cut {
		b.cut.Add(1)
	}
	return ids
}

// embeddedText is a text's tokens, each with a vector of length 1.
type embeddedText struct {
	ids     []int64
	vectors [][]float32
}

// match returns the F1 of two texts. It is 0 if either has no tokens.
func (b *BERTScorer) match(output, reference embeddedText) float64 {
	precision := b.meanSimilarity(output, reference)
	recall := b.meanSimilarity(reference, output)
	score := 200 * precision * recall / (precision + recall)
	if math.IsNaN(score) || math.IsInf(score, 0) {
		return 0
	}
	return score
}

// meanSimilarity pairs each token of a text with the most similar token of another. The opening and closing tokens
// may be chosen, but choose none.
func (b *BERTScorer) meanSimilarity(text, other embeddedText) float64 {
	var sum, count float64
	for i, vector := range text.vectors {
		if b.model.Frames(text.ids[i]) {
			continue
		}
		best := math.Inf(-1)
		for _, candidate := range other.vectors {
			best = max(best, encoder.Dot(vector, candidate))
		}
		sum += best
		count++
	}
	return sum / count
}

func rowBERTScore(row *scoredRow) float64 { return row.bertScore }

func signBERTScore(c *Config) string {
	b := c.BERT
	return fmt.Sprintf("bertscore:%s,sha256-%.12s,layer-%d,%sprefix-space,no-idf,unscaled",
		b.config.Model, b.model.Fingerprint(), b.config.Layer, either(b.config.PrefixSpace, "", "no-"))
}
