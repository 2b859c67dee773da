package modeldir

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/phrasemill/phrasemill/internal/disk"
	"github.com/phrasemill/phrasemill/internal/fault"
)

// A folder's files cannot be swapped at once, and the folder cannot be, since it holds the trainer's
// files too. So a new model is written in unfinished, which is then renamed to pending. That one step
// makes it the folder's model: a file in pending stands for the one of its name outside, until it is
// moved there.
const (
	unfinished = ".unfinished-model"
	pending    = ".new-model"
)

// openCurrent opens a file of the folder's model.
func openCurrent(dir, name string) (*os.File, error) {
	if file, err := os.Open(filepath.Join(dir, pending, name)); !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	return os.Open(filepath.Join(dir, name))
}

// Writable returns an error if writing a model to dir would destroy files that are not a model
// folder's. The folder need not exist.
func Writable(dir string) error {
	if err := disk.OutsideBuilds(dir); err != nil {
		return err
	}
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fault.Inputf("%w", err)
	case !info.IsDir():
		return fault.Inputf("%s is a file: choose a folder for the model", dir)
	}
	if recipe, _ := ReadRecipe(dir); recipe != nil || (exists(dir, recipeName) && exists(dir, encoderName)) {
		return nil
	}
	for _, name := range slices.Concat(fileNames, []string{thesaurusName}) {
		if exists(dir, name) {
			const message = "%s is not a model folder, and a model would overwrite its %s: choose another folder"
			return fault.Inputf(message, dir, name)
		}
	}
	return nil
}

// replace makes the files that write puts in an empty folder the model of dir. It calls step before each
// change that a reader could see, for tests to look at the folder.
func replace(dir string, write func(draft string) error, step func()) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	// Network file systems refuse an exclusive lock on a folder in several ways.
	if locked, err := lock.TryLock(); err == nil && !locked {
		return errors.New("another process is writing a model there")
	}
	defer func() { _ = lock.Close() }() // The lock ends with the process in any case.
	draft := filepath.Join(dir, unfinished)
	if err := errors.Join(movePending(dir, step), os.RemoveAll(draft)); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(draft) }() // It is gone after the rename, and the next call would remove it too.
	if err := os.Mkdir(draft, 0o777); err != nil {
		return err
	}
	if err := write(draft); err != nil {
		return err
	}
	sync := func(path string, _ fs.DirEntry, err error) error { return cmp.Or(err, disk.Sync(path)) }
	if err := filepath.WalkDir(draft, sync); err != nil {
		return err
	}
	step()
	if err := os.Rename(draft, filepath.Join(dir, pending)); err != nil {
		return err
	}
	return movePending(dir, step)
}

// movePending moves the files in pending to their places. Other programs do not look in pending, so the
// files that they start from are taken away first and come back last.
func movePending(dir string, step func()) error {
	from := filepath.Join(dir, pending)
	entries, err := os.ReadDir(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var removals, moves, lastMoves []func() error
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		move := func() error { return os.Rename(filepath.Join(from, entry.Name()), path) }
		if slices.Contains([]string{configName, encoderName, decoderName}, entry.Name()) {
			removals = append(removals, func() error { return os.RemoveAll(path) })
			lastMoves = append(lastMoves, move)
		} else {
			moves = append(moves, move)
		}
	}
	for _, phase := range [][]func() error{removals, moves, lastMoves, {func() error { return os.Remove(from) }}} {
		if err := disk.Sync(dir); err != nil {
			return err
		}
		for _, change := range phase {
			step()
			if err := change(); err != nil {
				return err
			}
		}
	}
	return nil
}
