package prepare

import (
	"context"

	"github.com/phrasemill/phrasemill/internal/builds/cache"
	"github.com/phrasemill/phrasemill/internal/lang/thesaurus"
	"github.com/phrasemill/phrasemill/internal/model/rerank"
	"github.com/phrasemill/phrasemill/syntax"
)

// contextStage puts the reranked synonyms of every kept row in the cache. Without a reranker, synonyms cost too little to
// be worth caching.
var contextStage = Stage{
	Name:   synonymsContext,
	Pieces: keptChunks,
	Work: func(ctx context.Context, w *Workspace, piece Piece) (Output, error) {
		c := w.Job.Chunks[piece.Number]
		return w.fillCache(ctx, c, w.contextKey(c), piece, func(pairs []parsedPair) ([]byte, error) {
			return w.rerankSynonyms(ctx, pairs)
		})
	},
	skip: func(w *Workspace) string {
		if w.Tools.reranker == nil {
			return "it is not among --synonyms"
		}
		return ""
	},
	forecast: func(*Workspace) (bool, string) {
		return true, "it reranks the chunks that are new or changed, or all of them for other candidates or another model"
	},
}

func (w *Workspace) contextKey(c *chunk) cache.Key {
	job := &w.Job
	parts := []string{c.ParseKey.String(), string(c.Kept), job.Fingerprints.Thesaurus, job.Fingerprints.Models[synonymsContext]}
	if w.Config.minesSynonyms() {
		training, _ := w.Loaded.trainingKey.Get(func() (cache.Key, error) {
			var parts []string
			for _, c := range job.trainingChunks() {
				parts = append(parts, c.ParseKey.String(), string(c.Kept))
			}
			return cache.KeyOf(parts...), nil
		})
		parts = append(parts, training.String())
	}
	return keyOf(synonymsContext, parts...)
}

// synonymFinder returns a function that gives the synonyms of one of a chunk's kept pairs, from its source's tokens.
func (w *Workspace) synonymFinder(ctx context.Context, c *chunk, pairs []parsedPair) (
	func(pair int, source []syntax.Token) thesaurus.Pairs, error) {
	limit := w.Config.MaxSynonyms
	if w.Tools.reranker == nil {
		thesaurusFor, err := w.thesauri(ctx)
		return func(pair int, source []syntax.Token) thesaurus.Pairs {
			return thesaurus.Find(thesaurusFor(&pairs[pair]), source, limit)
		}, err
	}
	artifact, err := w.cached(w.contextKey(c), func() ([]byte, error) { return w.rerankSynonyms(ctx, pairs) })
	if err != nil {
		return nil, err
	}
	d := decoderOf(artifact)
	offered := make([]string, len(pairs))
	for i := range offered {
		offered[i] = d.text()
	}
	return func(pair int, source []syntax.Token) thesaurus.Pairs {
		return thesaurus.Deal(decodeOffered(decoder(offered[pair])), source, limit)
	}, nil
}

// thesauri returns a function that gives the sources of synonyms as one pair may see them.
func (w *Workspace) thesauri(ctx context.Context) (func(*parsedPair) thesaurus.Thesaurus, error) {
	if !w.Config.minesSynonyms() {
		return func(*parsedPair) thesaurus.Thesaurus { return w.Tools.thesaurus }, nil
	}
	mined, err := w.mined(ctx, nil)
	return func(p *parsedPair) thesaurus.Thesaurus {
		return thesaurus.Merge(w.Tools.thesaurus, mined.For(p.source.text, p.target.text))
	}, err
}

func (w *Workspace) rerankSynonyms(ctx context.Context, pairs []parsedPair) ([]byte, error) {
	thesaurusFor, err := w.thesauri(ctx)
	if err != nil {
		return nil, err
	}
	sentences := make([]rerank.Sentence, len(pairs))
	for i := range pairs {
		tokens := pairs[i].source.tokens(nil)
		sentences[i] = rerank.Sentence{Tokens: tokens, Candidates: thesaurus.Candidates(thesaurusFor(&pairs[i]), tokens)}
	}
	if err := w.Tools.reranker.Rerank(ctx, sentences); err != nil {
		return nil, err
	}
	var e encoder
	for _, s := range sentences {
		e.text(encodeOffered(s.Candidates))
	}
	return e, nil
}

// encodeOffered keeps the text of each token's candidates, but for the spares.
func encodeOffered(candidates [][]thesaurus.Candidate) string {
	var e encoder
	for _, list := range candidates {
		e.texts(thesaurus.Offered(list))
	}
	return string(e)
}

func decodeOffered(d decoder) (candidates [][]thesaurus.Candidate) {
	for d.more() {
		candidates = append(candidates, thesaurus.ByRank(d.texts()))
	}
	return candidates
}
