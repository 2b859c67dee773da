package outdir

import (
	"os"
	"path/filepath"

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

// Outside returns an error if a folder, which need not exist, is in a build or is one.
func Outside(dir string) error {
	if BuildAround(dir) != "" {
		return fault.Inputf("%s is in a build, and a build never changes: name a folder elsewhere", dir)
	}
	return nil
}
