package cluster

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

const (
	scratchPrefix = "phrasemill-scratch-"
	scratchOwner  = "owner"
)

// scratchFolder is a local folder that its process keeps locked, so that another can tell when it was left behind.
type scratchFolder struct {
	path string
	lock *flock.Flock
}

// newScratchFolder makes a folder in parent, or for "" in the system's, and removes those of killed processes.
func newScratchFolder(parent string) (*scratchFolder, error) {
	path, err := os.MkdirTemp(parent, scratchPrefix)
	if err != nil {
		return nil, err
	}
	sweepScratch(filepath.Dir(path))
	// The file gets its name once it is locked. Without locks the folder is usable, and never swept.
	s := &scratchFolder{path, flock.New(filepath.Join(path, "new-"+scratchOwner))}
	if s.lock.Lock() == nil {
		if err := os.Rename(s.lock.Path(), filepath.Join(path, scratchOwner)); err != nil {
			return nil, errors.Join(err, os.RemoveAll(path), s.lock.Close())
		}
	}
	return s, nil
}

func (s *scratchFolder) remove() {
	_ = s.lock.Close()
	_ = os.RemoveAll(s.path)
}

func sweepScratch(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		path := filepath.Join(parent, entry.Name())
		left := scratchFolder{path, flock.New(filepath.Join(path, scratchOwner), flock.SetFlag(os.O_RDWR))}
		if free, _ := left.lock.TryLock(); free {
			left.remove()
		}
	}
}
