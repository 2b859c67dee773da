package outdir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/phrasemill/phrasemill/shard"
)

// Remove deletes a build and returns true, unless a reader has it open. With dryRun it only tells
// which. The caller holds the folder's lock.
func (d Dir) Remove(id string, dryRun bool) (removed bool, err error) {
	// See shard.Open for the readers' side. NFS grants an exclusive lock only on a writable file.
	manifest := filepath.Join(d.Build(id), shard.ManifestName)
	lock := flock.New(manifest, flock.SetFlag(os.O_RDWR))
	free, err := lock.TryLock()
	if errors.Is(err, fs.ErrPermission) {
		lock = flock.New(manifest, flock.SetFlag(os.O_RDONLY))
		free, err = lock.TryLock()
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	// A build without a manifest can have no reader.
	if !free && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	if dryRun {
		return true, nil
	}
	// The rename leaves no half-deleted build if the process is killed.
	doomed := d.Build(unfinished + id)
	if err := os.Rename(d.Build(id), doomed); err != nil {
		return false, err
	}
	return true, os.RemoveAll(doomed)
}

// Size returns the bytes in a build's files.
func (d Dir) Size(id string) (size int64) {
	// The size is for a summary, so a file that cannot be read counts as empty.
	_ = filepath.WalkDir(d.Build(id), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}
