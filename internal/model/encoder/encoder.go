// Package encoder runs BERT, DistilBERT and RoBERTa models from Hugging Face's files, for the states of a text's tokens,
// for one vector a text, for the class of a pair of texts, or for the words that would fit a place.
package encoder

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/model/subword"
	"github.com/phrasemill/phrasemill/internal/nn/onnx"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
)

// batchTokens is the size of a batch. Matrix products reach their full speed well below it, and
// larger batches only leave the processor's cache.
const batchTokens = 512

// Encoder is a loaded model. It is safe for concurrent use. On a CPU each result depends on its
// own text alone, to the last bit, whatever else is in the call.
type Encoder struct {
	architecture architecture
	limit        int // Longer texts are cut to this many tokens.
	tokenizer    *subword.Tokenizer
	sentences    sentenceSettings
	session      *ort.Session
	onCPU        bool
	fingerprint  string
}

// Fingerprint is a SHA-256 over the content of the model's files.
func (e *Encoder) Fingerprint() string { return e.fingerprint }

// Width returns the length of a state or a text's vector.
func (e *Encoder) Width() int { return int(e.architecture.Hidden) }

// Close frees the model.
func (e *Encoder) Close() error { return e.session.Close() }

// Tokenize returns a text's ids, with the model's opening and closing tokens. It cuts a text that
// is too long for the model, and says so.
func (e *Encoder) Tokenize(text string) (ids []int64, cut bool) {
	return e.tokenizer.Encode(text, e.limit)
}

// Frames reports whether id is one of the model's opening and closing tokens.
func (e *Encoder) Frames(id int64) bool {
	prefix, suffix := e.tokenizer.Frame()
	return slices.Contains(prefix, id) || slices.Contains(suffix, id)
}

// States returns, for each sequence of ids, the states of its tokens one after another.
func (e *Encoder) States(ctx context.Context, sequences [][]int64) ([][]float32, error) {
	states := make([][]float32, len(sequences))
	return states, e.each(ctx, sequences, func(i int, s []float32) { states[i] = s })
}

// each runs sequences in batches of one length, and gives use the output for each that is not empty.
func (e *Encoder) each(ctx context.Context, sequences [][]int64, use func(i int, states []float32)) error {
	byLength := map[int][]int{}
	for i, ids := range sequences {
		byLength[len(ids)] = append(byLength[len(ids)], i)
	}
	delete(byLength, 0)
	for _, length := range slices.Sorted(maps.Keys(byLength)) {
		for batch := range slices.Chunk(byLength[length], max(1, batchTokens/length)) {
			var ids, positions []int64
			for _, i := range batch {
				ids = append(ids, sequences[i]...)
				positions = e.architecture.appendPositions(positions, sequences[i])
			}
			states, err := e.run(ctx, []int64{int64(len(batch)), int64(length)}, ids, positions)
			if err != nil {
				return err
			}
			size := len(states) / len(batch)
			for n, i := range batch {
				use(i, states[n*size:][:size:size])
			}
		}
	}
	return nil
}

func (e *Encoder) run(ctx context.Context, shape, ids, positions []int64) ([]float32, error) {
	id := slices.Max(ids)
	if id >= e.architecture.Vocabulary {
		return nil, fault.Inputf("the tokenizer gives the id %d, but the model has %d tokens: "+
			"they do not belong together", id, e.architecture.Vocabulary)
	}
	outputs, err := e.session.Run(ctx, map[string]onnx.Tensor{
		"ids":       {Shape: shape, Data: ids},
		"positions": {Shape: shape, Data: positions},
	})
	if err != nil {
		return nil, fmt.Errorf("running the encoder: %w", err)
	}
	if !finite(outputs[0]) {
		return nil, fault.Inputf("the model gives numbers that are not finite: its weights are damaged")
	}
	return outputs[0].Floats(), nil
}

func finite(t onnx.Tensor) bool {
	return !slices.ContainsFunc(t.Floats(), func(x float32) bool { return math.IsNaN(float64(x - x)) })
}
