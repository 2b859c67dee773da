package augment

import (
	"context"

	"github.com/phrasemill/phrasemill/internal/curate/rewrite"
	"github.com/phrasemill/phrasemill/internal/lang/thesaurus"
	"github.com/phrasemill/phrasemill/internal/model/rerank"
)

const (
	// drawsPerRow is how many rewrites are drawn for each row that is asked for. Many come out the same.
	drawsPerRow = 12
	// jitter lets chance decide among rewrites of about the same merit, or all questions would get the same three frames.
	jitter = 0.8
)

// rules is the default source: rewrites of a sentence's frame and phrases, with the synonyms that fit their context.
type rules struct {
	*rerank.Reranker
	workers int
}

func openRules(ctx context.Context, opts Options) (source, error) {
	reranker, err := rerank.Open(ctx, rerank.EnglishModel, opts.runtime())
	return rules{reranker, opts.Workers}, err
}

func (r rules) propose(ctx context.Context, tasks []*task) error {
	return inParallel(ctx, r.workers, tasks, func(ctx context.Context, tasks []*task) error {
		sentences := make([]rerank.Sentence, len(tasks))
		for i, t := range tasks {
			tokens := t.sentence.Tokens
			sentences[i] = rerank.Sentence{Tokens: tokens, Candidates: thesaurus.Candidates(thesaurus.English(), tokens)}
		}
		if err := r.Rerank(ctx, sentences); err != nil {
			return err
		}
		for i, t := range tasks {
			for _, c := range rewrite.Candidates(t.text, t.sentence, sentences[i].Candidates, drawsPerRow*(t.Asked+1), t.chance) {
				t.candidates = append(t.candidates, &candidate{written: c.Text, doubt: c.Doubt + jitter*t.chance.Float64()})
			}
		}
		return nil
	})
}
