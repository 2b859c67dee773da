package shard

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/gofrs/flock"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// Open waits this often, and this long each time, for a build that is being deleted to be replaced.
const (
	openAttempts = 100
	openPause    = 20 * time.Millisecond
)

// These name what makes a build, so that a command can give its own flags in their place.
const (
	prepareSetting     = fault.Setting("pipeline.Prepare")
	prepareIntoSetting = fault.Setting("pipeline.Prepare into")
)

var errDeleted = errors.New("the build is being deleted")

// Build is a published build, open for reading. It is safe for concurrent use.
type Build struct {
	Dir      string // the build's own folder: absolute, and through no link
	Manifest *Manifest

	lock *flock.Flock
}

// Open opens the build in dir, which is an output folder or the folder of one build. It follows an
// output folder's link once, so a build that is published later changes nothing for the caller. It
// writes nothing.
//
// Until Close it holds a shared flock on the build's manifest. Whoever deletes a build must take that
// lock exclusively, and hold it until the manifest is gone from its path. On a file system without
// locks the build opens all the same.
func Open(dir string) (*Build, error) {
	return backoff.Retry(context.Background(), func() (*Build, error) {
		b, err := tryOpen(dir)
		if errors.Is(err, errDeleted) {
			return nil, fmt.Errorf("%s: %w, or another program has locked its manifest", dir, errDeleted)
		}
		return b, backoff.Permanent(err)
	}, backoff.WithBackOff(backoff.NewConstantBackOff(openPause)), backoff.WithMaxTries(openAttempts))
}

func tryOpen(dir string) (*Build, error) {
	folder, err := locate(dir)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(folder, ManifestName)
	b := &Build{Dir: folder, lock: flock.New(path, flock.SetFlag(os.O_RDONLY))}
	locked, err := b.lock.TryRLock()
	switch {
	case errors.Is(err, errors.ErrUnsupported), errors.Is(err, syscall.ENOLCK):
	case errors.Is(err, os.ErrNotExist), err == nil && !locked:
		return nil, errDeleted
	case err != nil:
		return nil, fault.Inputf("%w", err)
	}
	b.Manifest, err = ReadManifest(folder)
	// The lock may be on a manifest that was deleted just after it was opened.
	if errors.Is(err, os.ErrNotExist) {
		err = errDeleted
	}
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// locate returns the folder of the build that dir names.
func locate(dir string) (string, error) {
	noBuild := func(format string, args ...any) (string, error) {
		return "", fault.Inputf("there is no build in %s: %w", dir, fault.Inputf(format, args...))
	}
	switch info, err := os.Stat(dir); {
	case errors.Is(err, os.ErrNotExist):
		return noBuild("the folder does not exist; make one with '%s %s'", prepareIntoSetting, dir)
	case err != nil:
		return "", fault.Inputf("%w", err)
	case !info.IsDir():
		return noBuild("it is a file; give the folder that '%s' wrote", prepareSetting)
	}
	current := filepath.Join(dir, "current")
	before, _ := os.Readlink(current)
	for _, candidate := range []string{current, dir} {
		folder, err := realFolder(candidate)
		if err == nil {
			return folder, nil
		}
		if !errors.Is(err, os.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			return "", fault.Inputf("%w", err)
		}
	}
	switch after, _ := os.Readlink(current); {
	case after != before:
		return "", errDeleted
	case after != "":
		return noBuild("current points to %s, which has no %s; run 'phrasemill prepare' again", after, ManifestName)
	}
	return noBuild("it has neither current nor %s; make one with '%s %s'", ManifestName, prepareIntoSetting, dir)
}

// realFolder returns a folder's absolute path without links, or an error if it holds no manifest.
func realFolder(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	dir, err = filepath.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}
	_, err = os.Stat(filepath.Join(dir, ManifestName))
	return dir, err
}

// Close lets the build be deleted.
func (b *Build) Close() error { return b.lock.Close() }

// Shards returns the shards of a split, in order. A split that was not given has none.
func (b *Build) Shards(split string) []Shard {
	return slices.DeleteFunc(slices.Clone(b.Manifest.Shards), func(s Shard) bool { return s.Split != split })
}

// Rows returns the rows of a split, in the order of the input, as Read does for each of its shards.
func (b *Build) Rows(split string) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for _, s := range b.Shards(split) {
			for row, err := range Read(b.Dir, s) {
				if !yield(row, err) || err != nil {
					return
				}
			}
		}
	}
}

// Check returns an error that says how a file of the build differs from its entry in the manifest,
// or nil if it does not.
func (b *Build) Check(f File) error {
	return withChecked(b.Dir, f, func(*io.SectionReader) error { return nil })
}
