package pipeline

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"path"
	"path/filepath"

	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/internal/outdir"
	"github.com/phrasemill/phrasemill/internal/remote"
	"github.com/phrasemill/phrasemill/keywords"
	"github.com/phrasemill/phrasemill/shard"
)

// staged is what a task has made for the build. Workers never write in a build, since an attempt that was
// given up for dead may still be running: the submitter moves the files there.
type staged struct {
	Folder string // in the store
	Shards []shard.Shard
	Files  []shard.File
	Index  shard.IndexSize
}

func (t *task) stagedName(stage string, n int) string {
	return fmt.Sprintf("%s/%s-%d.list", t.job.Staging, stage, n)
}

func (t *task) loadKeyBERT(ctx context.Context) (err error) {
	if !t.uses(methodKeyBERT) {
		return nil
	}
	t.keyBERT, err = t.shared.keyBERT.get(func() (*keywords.KeyBERT, error) { return keywords.OpenKeyBERT(ctx, t.KeyBERT) })
	if err != nil {
		return err
	}
	return checkSame("KeyBERT model", t.keyBERT.Fingerprint(), t.job.Fingerprints.Models[methodKeyBERT],
		"give every machine the same --device, and the same files for "+cmp.Or(t.KeyBERT.Model, keywords.DefaultKeyBERTModel))
}

func (t *task) rankBatch(ctx context.Context, n int) error {
	if err := t.loadKeyBERT(ctx); err != nil {
		return err
	}
	t.chunks = t.batch(n)
	return t.rankByKeyBERT(ctx)
}

func (t *task) searchBatch(ctx context.Context, n int) error {
	if err := t.loadDictionary(ctx); err != nil {
		return err
	}
	t.chunks = t.batch(n)
	return t.chooseExemplars(ctx)
}

func (t *task) stageIndex(ctx context.Context) error {
	scratch, err := newScratchFolder(t.scratch)
	if err != nil {
		return err
	}
	defer scratch.remove()
	dir := scratch.path
	t.draft = &outdir.Draft{Path: dir}
	if err := inTurn(ctx, t.loadDictionary, t.loadPairs, t.writeIndex); err != nil {
		return err
	}
	// In a folder, the submitter checks the whole build.
	if _, ok := t.files.store.(remote.Bucket); ok {
		if _, err := index.Verify(ctx, filepath.Join(dir, index.Folder)); err != nil {
			return firstOf(ctx, errFailedCheck(err))
		}
	}
	// The word index's bytes differ from one attempt to the next, so each has its own folder.
	made := staged{Folder: path.Join(t.files.folder, t.job.Staging, rand.Text()), Files: t.manifest.Files, Index: t.manifest.Index}
	err = each(ctx, transfers, made.Files, func(ctx context.Context, file shard.File) error {
		return remote.Upload(ctx, t.files.store, filepath.Join(dir, file.Path), path.Join(made.Folder, file.Path))
	})
	if err != nil {
		return err
	}
	return t.files.putValue(t.stagedName(stageIndex, 0), made)
}

func (t *task) stageShards(ctx context.Context, n int) error {
	if err := inTurn(ctx, t.loadDictionary, t.loadFrequencies, t.loadKeyBERT); err != nil {
		return err
	}
	planned, _ := t.shared.shards.get(func() ([]*plannedShard, error) {
		t.chunks = chunksOf(t.job.Chunks)
		return t.planShards(), nil
	})
	made, size := staged{Folder: path.Join(t.files.folder, t.job.Staging)}, t.job.shardsPerTask()
	for _, plan := range planned[n*size : min(len(planned), (n+1)*size)] {
		s := *plan
		err := t.files.store.Write(ctx, path.Join(made.Folder, s.Path), func(w io.Writer) error { return t.writeShard(ctx, w, &s, nil) })
		if err != nil {
			return err
		}
		made.Shards = append(made.Shards, s.Shard)
	}
	return t.files.putValue(t.stagedName(stageAssemble, n), made)
}
