package prepare

import (
	"context"

	"github.com/phrasemill/phrasemill/internal/curate/mining"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/internal/lang/thesaurus"
	"github.com/phrasemill/phrasemill/internal/prepare/parallel"
	"github.com/phrasemill/phrasemill/internal/progress"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/syntax"
)

// mineStage makes the lexicon of the substitutions in the kept training rows, and stores it with the build. Another
// machine that needs it mines for itself, since a row's synonyms need to know what its own cluster gave.
var mineStage = Stage{
	Name:   "mine",
	Pieces: mergeStage.Pieces,
	Work: func(ctx context.Context, w *Workspace, piece Piece) (Output, error) {
		mined, err := w.mined(ctx, piece.Progress)
		if err != nil {
			return Output{}, err
		}
		stored, err := thesaurus.Encode(mined.Lexicon)
		if err != nil {
			return Output{}, err
		}
		file, err := writeBuildFile(piece.Dir, language.LexiconName, stored)
		return Output{Files: []shard.File{file}}, err
	},
	skip: func(w *Workspace) string {
		if w.Job.IndexOnly || !w.Config.minesSynonyms() {
			return "corpus is not among --synonyms"
		}
		return ""
	},
}

// mined returns the result of the mining. The progress may be nil.
func (w *Workspace) mined(ctx context.Context, progress *progress.Task) (*mining.Mined, error) {
	return w.Loaded.mined.Get(func() (*mining.Mined, error) {
		miner := mining.NewMiner()
		observe := func(ctx context.Context, c *chunk) ([]mining.Observation, error) {
			pairs, err := w.keptPairs(ctx, c)
			observations := make([]mining.Observation, len(pairs))
			var source, target syntax.Sentence
			for i, p := range pairs {
				source.Text, source.Tokens = p.source.text, p.source.tokens(source.Tokens)
				target.Text, target.Tokens = p.target.text, p.target.tokens(target.Tokens)
				observations[i] = mining.Observe(source, target)
			}
			return observations, err
		}
		add := func(c *chunk, observations []mining.Observation) error {
			for _, o := range observations {
				miner.Add(o)
			}
			progress.Add(c.KeptRows)
			return nil
		}
		if err := parallel.InOrder(ctx, w.Config.workers(), w.Job.trainingChunks(), observe, add); err != nil {
			return nil, err
		}
		return miner.Finish(), nil
	})
}
