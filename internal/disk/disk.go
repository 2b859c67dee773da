// Package disk holds what the writers of builds and of model folders share: no file is written into a finished
// build, and what is published has reached the disk.
package disk

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/shard"
)

// BuildAround returns the folder of the build that a path is in or is, through any links, or "". The path need
// not exist.
func BuildAround(path string) string {
	dir := filepath.Clean(path)
	// The working folder may have been entered by a link, and ".." leads to its real parent.
	if here, err := os.Getwd(); err == nil && !filepath.IsAbs(dir) {
		dir = filepath.Join(existingPrefix(here), dir)
	}
	for dir = existingPrefix(dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if m, err := shard.ReadManifest(dir); err == nil && m.ID != "" {
			return dir
		}
	}
	return ""
}

// existingPrefix returns the longest start of a path that exists, with its links followed.
func existingPrefix(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			return target
		}
	}
	return path
}

// OutsideBuilds returns an error if a folder, which need not exist, is in a build or is one.
func OutsideBuilds(dir string) error {
	if BuildAround(dir) != "" {
		return fault.Inputf("%s is in a build, and a build never changes: name a folder elsewhere", dir)
	}
	return nil
}

// Sync puts a file, or the list of a folder's entries, on disk.
func Sync(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	err = file.Sync()
	// Some network file systems cannot sync a folder.
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil
	}
	return errors.Join(err, file.Close())
}
