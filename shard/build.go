package shard

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// Open waits this often, and this long each time, for a build that is being deleted to be replaced.
const (
	openAttempts = 100
	openPause    = 20 * time.Millisecond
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
	for range openAttempts {
		if b, err := tryOpen(dir); !errors.Is(err, errDeleted) {
			return b, err
		}
		time.Sleep(openPause)
	}
	return nil, fmt.Errorf("%s: %w, or another program has locked its manifest", dir, errDeleted)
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
	// The lock may be on a manifest that was deleted just after it was opened.
	if b.Manifest, err = ReadManifest(folder); err != nil {
		if errors.Is(err, os.ErrNotExist) {
			err = errDeleted
		}
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// locate returns the folder of the build that dir names.
func locate(dir string) (string, error) {
	switch info, err := os.Stat(dir); {
	case errors.Is(err, os.ErrNotExist):
		return "", fault.Inputf("there is no build in %s: the folder does not exist; make one with 'phrasemill prepare INPUT -o %[1]s'", dir)
	case err != nil:
		return "", fault.Inputf("%w", err)
	case !info.IsDir():
		return "", fault.Inputf("there is no build in %s: it is a file; give the folder that 'phrasemill prepare -o' wrote", dir)
	}
	current := filepath.Join(dir, "current")
	before, _ := os.Readlink(current)
	for _, candidate := range []string{current, dir} {
		folder, err := filepath.Abs(candidate)
		if err == nil {
			folder, err = filepath.EvalSymlinks(folder)
		}
		if err == nil {
			_, err = os.Stat(filepath.Join(folder, ManifestName))
		}
		if err == nil {
			return folder, nil
		} else if !errors.Is(err, os.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			return "", fault.Inputf("%w", err)
		}
	}
	switch after, _ := os.Readlink(current); {
	case after != before:
		return "", errDeleted
	case after != "":
		return "", fault.Inputf("there is no build in %s: current points to %s, which has no %s; run 'phrasemill prepare' again", dir, after, ManifestName)
	}
	return "", fault.Inputf("there is no build in %s: it has neither current nor %s; make one with 'phrasemill prepare INPUT -o %[1]s'", dir, ManifestName)
}

// Close lets the build be deleted.
func (b *Build) Close() error { return b.lock.Close() }

// Shards returns the shards of a split, in order. A split that was not given has none.
func (b *Build) Shards(split string) []Shard {
	var shards []Shard
	for _, s := range b.Manifest.Shards {
		if s.Split == split {
			shards = append(shards, s)
		}
	}
	return shards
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
	return withChecked(b.Dir, f, func(io.Reader, int64) error { return nil })
}
