package pipeline

import (
	"context"

	"github.com/phrasemill/phrasemill/internal/builds/cache"
	"github.com/phrasemill/phrasemill/keywords"
	"github.com/phrasemill/phrasemill/syntax"
)

func (r *run) keyBERTKey(c *chunk) cache.Key {
	return r.key(methodKeyBERT, c.parseKey.String(), string(c.kept), r.manifest.Fingerprints.Models[methodKeyBERT])
}

// rankByKeyBERT sees to it that the cache has the KeyBERT keywords of every chunk.
func (r *run) rankByKeyBERT(ctx context.Context) error {
	chunks, rows := r.keptChunks()
	task := r.log.Start(methodKeyBERT, "rows", rows)
	err := each(ctx, r.workers, chunks, func(ctx context.Context, c *chunk) error {
		defer task.Add(c.keptRows)
		if r.cache.Has(r.keyBERTKey(c)) {
			r.tally.add(methodKeyBERT, countCached)
			return nil
		}
		pairs, err := r.keptPairs(ctx, c)
		if err == nil {
			_, err = r.keyBERTWords(ctx, c, pairs)
		}
		return err
	})
	if err == nil {
		task.Done()
	}
	return err
}

// keyBERTWords returns the keywords of each of a chunk's kept pairs, or nils if the method is not used.
func (r *run) keyBERTWords(ctx context.Context, c *chunk, pairs []parsedPair) ([][]string, error) {
	words := make([][]string, len(pairs))
	if r.keyBERT == nil {
		return words, nil
	}
	artifact, ok := r.cached(r.keyBERTKey(c))
	if !ok {
		var err error
		if artifact, err = rankChunk(ctx, r.keyBERT, pairs); err == nil {
			err = r.cache.Put(r.keyBERTKey(c), artifact)
		}
		if err != nil {
			return nil, err
		}
		r.tally.add(methodKeyBERT, countComputed)
	}
	d := decoder(artifact)
	for i := range words {
		words[i] = make([]string, d.number())
		for j := range words[i] {
			words[i][j] = d.text()
		}
	}
	return words, nil
}

func rankChunk(ctx context.Context, model *keywords.KeyBERT, parsed []parsedPair) ([]byte, error) {
	pairs := make([]keywords.Pair, len(parsed))
	for i := range parsed {
		source, target := &parsed[i].source, &parsed[i].target
		pairs[i].Source = syntax.Sentence{Text: source.text, Tokens: source.tokens(nil)}
		pairs[i].Target = syntax.Sentence{Text: target.text, Tokens: target.tokens(nil)}
	}
	ranked, err := model.Rank(ctx, pairs)
	var e encoder
	for _, best := range ranked {
		e.number(len(best))
		for _, keyword := range best {
			e.text(keyword.Word)
		}
	}
	return e, err
}
