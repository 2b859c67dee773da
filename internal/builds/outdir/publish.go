package outdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/phrasemill/phrasemill/internal/disk"
)

// Draft is a build that is being written. Readers do not see it.
type Draft struct {
	ID   string
	Path string
	dir  Dir
	sync func(path string) error
}

// Begin makes the empty folder of a new build. The caller holds the lock.
func (d Dir) Begin(now time.Time) (*Draft, error) {
	id, err := d.nextID(now)
	if err != nil {
		return nil, err
	}
	return d.BeginAs(id)
}

// BeginAs is Begin for a build that has its ID from elsewhere.
func (d Dir) BeginAs(id string) (*Draft, error) {
	if !IsID(id) {
		return nil, fmt.Errorf("%q is not the ID of a build", id)
	}
	draft := &Draft{ID: id, Path: d.Build(unfinished + id), dir: d, sync: disk.Sync}
	return draft, os.MkdirAll(draft.Path, 0o777)
}

// Discard removes the draft, unless it has been published. Sweep removes whatever it cannot.
func (b *Draft) Discard() { _ = os.RemoveAll(b.Path) }

// Publish makes the draft the current build. Each step is on disk before the next one refers to it,
// so after a crash the link leads to the old build or to the whole of the new one.
func (b *Draft) Publish() error {
	if err := b.publish(); err != nil {
		return fmt.Errorf("publishing the build: %w", err)
	}
	return nil
}

func (b *Draft) publish() error {
	err := filepath.WalkDir(b.Path, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return b.sync(path)
	})
	if err != nil {
		return err
	}
	final := b.dir.Build(b.ID)
	if err := os.Rename(b.Path, final); err != nil {
		return err
	}
	if err := b.dir.link(b.ID, b.sync); err != nil {
		return errors.Join(err, os.Rename(final, b.Path))
	}
	return nil
}

// Replace is Publish for a draft whose ID may be that of a damaged build. A reader that has that open keeps
// its files.
func (b *Draft) Replace() error {
	if err := os.RemoveAll(b.dir.Build(b.ID)); err != nil {
		return err
	}
	return b.Publish()
}

// Link makes a build the current one. The caller holds the lock.
func (d Dir) Link(id string) error { return d.link(id, disk.Sync) }

func (d Dir) link(id string, sync func(string) error) error {
	link := d.join(unfinished + "current")
	if err := errors.Join(sync(d.join("builds")), sync(string(d)), os.RemoveAll(link)); err != nil {
		return err
	}
	if err := os.Symlink(filepath.Join("builds", id), link); err != nil {
		return err
	}
	if err := os.Rename(link, d.join("current")); err != nil {
		return err
	}
	// Readers have the new build by now, so a failure here cannot be reported as "nothing published".
	// At worst a power cut brings back the old link.
	_ = sync(string(d))
	return nil
}
