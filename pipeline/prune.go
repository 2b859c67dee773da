package pipeline

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/phrasemill/phrasemill/internal/builds/cache"
	"github.com/phrasemill/phrasemill/internal/builds/inspect"
	"github.com/phrasemill/phrasemill/internal/builds/outdir"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/prepare"
	"github.com/phrasemill/phrasemill/shard"
)

// PruneConfig says what Prune removes.
type PruneConfig struct {
	Keep   int  // builds, the current one among them; at least 1
	DryRun bool // remove nothing, and report what would be
}

const settingKeep fault.Setting = "pipeline.PruneConfig.Keep"

// Pruned says what Prune did. Builds are given by their IDs, oldest first.
type Pruned struct {
	Removed    []string `json:"removed"`
	Kept       []string `json:"kept"`
	InUse      []string `json:"in_use"` // old, but spared because a reader has them open
	CacheFiles int      `json:"cache_files_removed"`
	Bytes      int64    `json:"bytes_freed"`
}

// Prune removes an output folder's old builds, and the cache files that the next run has no use for.
// It spares the current build and any that a reader has open. Like Prepare, it fails at once if
// another run has the folder.
func Prune(ctx context.Context, output string, config PruneConfig) (*Pruned, error) {
	dir := outdir.Dir(output)
	if err := prepare.AtLeast(settingKeep, config.Keep, 1); err != nil {
		return nil, err
	}
	if err := dir.Check(); err != nil {
		return nil, err
	}
	if !dir.Exists() {
		return nil, fault.Inputf("%s is not an output folder of 'phrasemill prepare' or 'phrasemill index'", output)
	}
	unlock, err := dir.Lock("gc")
	if err != nil {
		return nil, err
	}
	defer unlock()
	if !config.DryRun {
		if err := dir.Sweep(); err != nil {
			return nil, err
		}
	}
	p := &Pruned{Removed: []string{}, Kept: []string{}, InUse: []string{}}
	return p, errors.Join(p.pruneBuilds(ctx, dir, config), p.pruneCache(dir.Cache(), config.DryRun))
}

func (p *Pruned) pruneBuilds(ctx context.Context, dir outdir.Dir, config PruneConfig) error {
	ids, err := dir.Builds()
	current := dir.Current()
	open := dir.InUse()
	others := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return id == current })
	old := others[:max(0, len(ids)-config.Keep)]
	if len(old) > 0 {
		if err := checkCurrent(ctx, dir); err != nil {
			p.Kept = ids
			return err
		}
	}
	for _, id := range ids {
		if !slices.Contains(old, id) {
			p.Kept = append(p.Kept, id)
			continue
		}
		size, removed := dir.Size(id), false
		if !open[id] {
			var removeErr error
			removed, removeErr = dir.Remove(id, config.DryRun)
			if removeErr != nil {
				err = errors.Join(err, removeErr)
				continue
			}
		}
		if removed {
			p.Removed = append(p.Removed, id)
			p.Bytes += size
		} else {
			p.InUse = append(p.InUse, id)
		}
	}
	return err
}

// checkCurrent keeps the older builds from being removed when they may be the only whole ones.
func checkCurrent(ctx context.Context, dir outdir.Dir) error {
	build, err := shard.Open(string(dir))
	if err == nil {
		err = cmp.Or(append(inspect.Check(ctx, build), build.Close())...)
	}
	if err != nil {
		return cmp.Or(ctx.Err(), errors.New("no build was removed, because the current one is not whole: "+err.Error()))
	}
	return nil
}

func (p *Pruned) pruneCache(store cache.Store, dryRun bool) error {
	files, err := prepare.UnusedCacheFiles(store)
	for _, file := range files {
		if !dryRun {
			err = errors.Join(err, os.RemoveAll(file.Path))
		}
		p.CacheFiles++
		p.Bytes += file.Size
	}
	return err
}
