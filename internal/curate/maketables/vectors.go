package main

import (
	"context"
	"log"
	"maps"
	"os"
	"slices"

	"github.com/phrasemill/phrasemill/internal/model/encoder"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
	"github.com/phrasemill/phrasemill/internal/progress"
)

// vectors is what a sentence embedder makes of words and phrases on their own.
type vectors map[string]vector

type vector struct {
	direction []float32
	// onePiece says that the model's vocabulary has the whole word, so that it is among the commonest.
	onePiece bool
}

func embed(ctx context.Context, model string, words map[string]bool) (vectors, error) {
	log.Printf("embedding %d words with %s", len(words), model)
	runtime := ort.Options{Log: progress.New(os.Stderr)}
	embedder, err := encoder.Open(ctx, encoder.Config{Model: model, Sentences: true, Int8: true, Runtime: runtime})
	if err != nil {
		return nil, err
	}
	defer func() { _ = embedder.Close() }()
	texts := slices.Sorted(maps.Keys(words))
	directions, err := embedder.Embed(ctx, texts)
	if err != nil {
		return nil, err
	}
	v := vectors{}
	for i, text := range texts {
		ids, _ := embedder.Tokenize(text)
		v[text] = vector{directions[i], len(slices.DeleteFunc(ids, embedder.Frames)) == 1}
	}
	return v, nil
}

func (v vectors) cosine(a, b string) float64 { return encoder.Dot(v[a].direction, v[b].direction) }
