package prepare

import (
	"context"

	"github.com/phrasemill/phrasemill/internal/builds/cache"
	"github.com/phrasemill/phrasemill/keywords"
)

// keyBERTStage puts KeyBERT's keywords for every kept row in the cache.
var keyBERTStage = Stage{
	Name:   methodKeyBERT,
	Pieces: keptChunks,
	Work: func(ctx context.Context, w *Workspace, piece Piece) (Output, error) {
		c := w.Job.Chunks[piece.Number]
		return w.fillCache(ctx, c, w.Job.keyBERTKey(c), piece, func(pairs []parsedPair) ([]byte, error) {
			return rankByKeyBERT(ctx, w.Tools.keyBERT, pairs)
		})
	},
	skip: func(w *Workspace) string {
		if w.Tools.keyBERT == nil {
			return "it is not among --keywords"
		}
		return ""
	},
	forecast: func(*Workspace) (bool, string) {
		return true, "it ranks the chunks that are new or changed, or all of them for another model"
	},
}

func (j *Job) keyBERTKey(c *chunk) cache.Key {
	return keyOf(methodKeyBERT, c.ParseKey.String(), string(c.Kept), j.Fingerprints.Models[methodKeyBERT])
}

// keyBERTWords returns the keywords of each of a chunk's kept pairs, or nils if the method is not used.
func (w *Workspace) keyBERTWords(ctx context.Context, c *chunk, pairs []parsedPair) ([][]string, error) {
	words := make([][]string, len(pairs))
	if w.Tools.keyBERT == nil {
		return words, nil
	}
	artifact, err := w.cached(w.Job.keyBERTKey(c), func() ([]byte, error) {
		return rankByKeyBERT(ctx, w.Tools.keyBERT, pairs)
	})
	if err != nil {
		return nil, err
	}
	d := decoderOf(artifact)
	for i := range words {
		words[i] = d.texts()
	}
	return words, nil
}

func rankByKeyBERT(ctx context.Context, model *keywords.KeyBERT, parsed []parsedPair) ([]byte, error) {
	pairs := make([]keywords.Pair, len(parsed))
	for i := range parsed {
		pairs[i] = keywords.Pair{Source: parsed[i].source.unpack(), Target: parsed[i].target.unpack()}
	}
	ranked, err := model.Rank(ctx, pairs)
	var e encoder
	for _, best := range ranked {
		e.texts(keywords.Words(best))
	}
	return e, err
}
