package prepare

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/internal/prepare/parallel"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/sse"
)

// indexStage stores the dictionary as the build's index.
var indexStage = Stage{
	Name:   "index",
	Pieces: func(*Workspace) []int { return []int{0} },
	Work: func(ctx context.Context, w *Workspace, piece Piece) (Output, error) {
		m, err := w.merged(ctx, nil)
		if err != nil {
			return Output{}, err
		}
		pairs, err := w.keysOfPairs(ctx)
		if err != nil {
			return Output{}, err
		}
		return writeIndex(ctx, piece.Dir, index.Contents{
			Dictionary: m.dictionary, Pairs: pairs, Parser: w.Job.Fingerprints.Parser, Earlier: w.earlierIndex,
		})
	},
}

// keysOfPairs collects which shapes paraphrase which, from the kept training rows. It is no part of the merge,
// because only the machine that writes the index should pay for its memory.
func (w *Workspace) keysOfPairs(ctx context.Context) (*index.Pairs, error) {
	keys := new(index.Pairs)
	if w.Job.IndexOnly {
		return keys, nil
	}
	addChunk := func(_ *chunk, pairs []parsedPair) error {
		for i := range pairs {
			keys.Add(pairs[i].source.keys(), pairs[i].target.keys())
		}
		return nil
	}
	return keys, parallel.InOrder(ctx, w.Config.workers(), w.Job.trainingChunks(), w.keptPairs, addChunk)
}

func writeIndex(ctx context.Context, dir string, contents index.Contents) (Output, error) {
	if err := contents.Write(ctx, filepath.Join(dir, index.Folder)); err != nil {
		return Output{}, err
	}
	d := contents.Dictionary
	output := Output{Index: shard.IndexSize{
		Sentences: int64(d.Len()), TruncatedKeys: int64(d.NumKeys(sse.Truncated)), POSKeys: int64(d.NumKeys(sse.POS)),
	}}
	err := fs.WalkDir(os.DirFS(dir), index.Folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := describeFile(dir, name)
		output.Files = append(output.Files, file)
		return err
	})
	return output, err
}
