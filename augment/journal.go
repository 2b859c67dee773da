package augment

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/phrasemill/phrasemill/internal/disk"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/progress"
)

// journal keeps a run's work in the folder OUT.partial, until the output is whole:
//
//	results.jsonl   the run's fingerprint, and then a line with the results of each batch
//	output          the file that is being written, which each run starts again
//
// A nil journal keeps nothing.
type journal struct {
	target, dir     string
	lock            *flock.Flock
	results, output *os.File
	// earlier reads what an earlier run left, and is nil once that is used up. kept counts the bytes that were good.
	earlier *bufio.Reader
	kept    int64
	// useful means that it holds results, and that no output has them yet.
	useful bool
}

func openJournal(output, fingerprint string, log *progress.Log) (*journal, error) {
	// An output that is a link stays one.
	target, _ := filepath.EvalSymlinks(output)
	j := &journal{target: cmp.Or(target, output)}
	j.dir = j.target + ".partial"
	if info, err := os.Stat(j.target); err == nil && !info.Mode().IsRegular() {
		return nil, fault.Inputf("%s is not a file: name one, or - for standard output", output)
	}
	if err := disk.OutsideBuilds(j.dir); err != nil {
		return nil, err
	}
	if err := j.openFiles(); err != nil {
		j.close()
		return nil, fault.Inputf("cannot write %s: %w", output, err)
	}
	j.earlier = bufio.NewReader(j.results)
	var found string
	if j.read(&found) && found == fingerprint {
		log.Printf("going on from the results in %s", j.dir)
		j.useful = true
		return j, nil
	}
	if found != "" {
		log.Printf("%s is from other rows or settings, so the run starts again", j.dir)
	}
	j.earlier, j.kept = nil, 0
	return j, j.add(fingerprint)
}

func (j *journal) openFiles() error {
	if err := os.Mkdir(j.dir, 0o777); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	results := filepath.Join(j.dir, "results.jsonl")
	j.lock = flock.New(results, flock.SetPermissions(0o666))
	locked, err := j.lock.TryLock()
	if !locked {
		return cmp.Or(err, errors.New("another run is writing it"))
	}
	if j.results, err = os.OpenFile(results, os.O_RDWR, 0); err != nil {
		return err
	}
	j.output, err = os.Create(filepath.Join(j.dir, "output"))
	return err
}

// read takes the next line of the earlier run. A line that a kill cut off ends them.
func (j *journal) read(into any) bool {
	line, err := j.earlier.ReadBytes('\n')
	if err != nil || json.Unmarshal(line, into) != nil {
		j.earlier = nil
		return false
	}
	j.kept += int64(len(line))
	return true
}

// next returns the results of the earlier run's next batch, or nil.
func (j *journal) next() (results []Result) {
	if j == nil || j.earlier == nil || !j.read(&results) {
		return nil
	}
	return results
}

// add writes a line after those that were good.
func (j *journal) add(value any) error {
	if j == nil {
		return nil
	}
	j.earlier, j.useful = nil, j.kept > 0
	line := io.NewOffsetWriter(j.results, j.kept)
	if err := errors.Join(j.results.Truncate(j.kept), json.NewEncoder(line).Encode(value)); err != nil {
		return fmt.Errorf("keeping the results in %s: %w", j.dir, err)
	}
	length, err := line.Seek(0, io.SeekCurrent)
	j.kept += length
	return err
}

// publish moves the output into its place.
func (j *journal) publish() error {
	if old, err := os.Stat(j.target); err == nil {
		_ = j.output.Chmod(old.Mode()) // Some file systems have no modes.
	}
	if err := j.output.Sync(); err != nil {
		return err
	}
	if err := os.Rename(j.output.Name(), j.target); err != nil {
		return err
	}
	j.useful = false
	return nil
}

// close removes the journal, unless it holds results that a later run can use.
func (j *journal) close() {
	if j.output != nil {
		_ = j.output.Close() // It has been synced, or is of no use.
		_ = os.Remove(j.output.Name())
	}
	if j.results != nil {
		_ = j.results.Close() // It has no buffer.
		if !j.useful {
			_ = errors.Join(os.Remove(j.results.Name()), os.Remove(j.dir))
		}
	}
	if j.lock != nil {
		_ = j.lock.Close()
	}
}
