package pipeline

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/internal/builds/outdir"
	"github.com/phrasemill/phrasemill/internal/cluster/remote"
	"github.com/phrasemill/phrasemill/keywords"
	"github.com/phrasemill/phrasemill/shard"
)

// staged is what a task has made for the build.
type staged struct {
	Folder string // in the store: the build's, or one from which the submitter moves the files there
	Shards []shard.Shard
	Files  []shard.File
	Index  shard.IndexSize
}

func (t *task) stagedName(stage string, n int) string {
	return fmt.Sprintf("%s/%s-%d.list", t.job.Staging, stage, n)
}

// putFile stores one of the build's files.
type putFile func(ctx context.Context, name string, write func(io.Writer) error) error

// deliver stores what produce makes, and the list of it. An attempt that was given up for dead may still be running,
// and its bytes may differ, so a worker never replaces a file of a build. Each attempt has a folder of its own. But a
// bucket moves files by copying them, so there an attempt first tries to create them in the build.
func (t *task) deliver(list string, produce func(putFile) (staged, error)) error {
	in := func(folder string, store putFile) error {
		made, err := produce(func(ctx context.Context, name string, write func(io.Writer) error) error {
			return store(ctx, path.Join(folder, name), write)
		})
		if err != nil {
			return err
		}
		made.Folder = folder
		return t.files.putValue(list, made)
	}
	if bucket, ok := t.files.store.(remote.Bucket); ok {
		if err := in(t.job.Build, bucket.Create); !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return in(path.Join(t.files.folder, t.job.Staging, rand.Text()), t.files.store.Write)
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
	return t.deliver(t.stagedName(stageIndex, 0), func(put putFile) (staged, error) {
		made := staged{Files: t.manifest.Files, Index: t.manifest.Index}
		return made, each(ctx, transfers, made.Files, func(ctx context.Context, file shard.File) error {
			return put(ctx, file.Path, remote.Copy(filepath.Join(dir, file.Path)))
		})
	})
}

func (t *task) stageShards(ctx context.Context, n int) error {
	if err := inTurn(ctx, t.loadDictionary, t.loadFrequencies, t.loadKeyBERT); err != nil {
		return err
	}
	planned, _ := t.shared.shards.get(func() ([]*plannedShard, error) {
		t.chunks = chunksOf(t.job.Chunks)
		return t.planShards(), nil
	})
	size := t.job.shardsPerTask()
	return t.deliver(t.stagedName(stageAssemble, n), func(put putFile) (made staged, err error) {
		for _, plan := range planned[n*size : min(len(planned), (n+1)*size)] {
			s := *plan
			if err := put(ctx, s.Path, func(w io.Writer) error { return t.writeShard(ctx, w, &s, nil) }); err != nil {
				return made, err
			}
			made.Shards = append(made.Shards, s.Shard)
		}
		return made, nil
	})
}
