package train

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/model/modeldir"
	"github.com/phrasemill/phrasemill/shard"
)

// writable returns an error if a run in dir would overwrite, or mix its files with, those of another
// program.
func writable(dir string) error {
	if err := modeldir.Writable(dir); err != nil {
		return err
	}
	if recipe, _ := modeldir.ReadRecipe(dir); recipe != nil {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Join(dir, checkpointFolder))
	if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == lockName || e.Name() == lastName }) {
		return nil
	}
	for _, name := range []string{checkpointFolder, logName, plotName} {
		// An empty file may be where the shell sends this run's output.
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && (len(entries) > 0 || (!info.IsDir() && info.Size() > 0)) {
			return fault.Inputf("%s is not a model folder, and training would write over its %s: choose another folder", dir, name)
		}
	}
	return nil
}

// claimOutput locks the output folder, and takes up its checkpoint or starts a new state.
func (r *run) claimOutput() error {
	r.checkpoint = checkpoint(filepath.Join(r.Output, checkpointFolder))
	if err := os.MkdirAll(string(r.checkpoint), 0o777); err != nil {
		return fault.Inputf("cannot write the model: %v", err)
	}
	lock := flock.New(r.checkpoint.path(lockName), flock.SetPermissions(0o666))
	if locked, err := lock.TryLock(); err != nil {
		return fmt.Errorf("locking %s: %w", r.Output, err)
	} else if !locked {
		return fmt.Errorf("another run is training in %s", r.Output)
	}
	r.closers = append(r.closers, lock.Unlock)

	settings, err := r.settings()
	if err != nil {
		return err
	}
	r.state = &state{FormatVersion: checkpointVersion, Settings: settings, Steps: r.Steps, LabellingSteps: r.labellingSteps()}
	var old *state
	if !r.Restart {
		if old, err = r.checkpoint.state(); err != nil {
			return err
		}
	}
	if old != nil {
		differences := old.differences(settings)
		if max(old.Step, old.LabellingSteps+1) > r.Steps {
			differences = append(differences, fmt.Sprintf("it goes past step %d", r.Steps))
		}
		if differences == nil {
			r.state, old.Steps = old, r.Steps
			return nil
		}
		if !old.Finished {
			same := []string{"the same settings"}
			if !bytes.Equal(old.Settings["shards"], settings["shards"]) {
				same = append(same, "the folder of the build that it began on (DIR/builds/ID)")
			}
			if !bytes.Equal(old.Settings["starting_point"], settings["starting_point"]) {
				same = append(same, "the base model or vectors that it began from")
			}
			return fault.Inputf("%s holds an unfinished run, at step %d of %d, with other settings: %s\nGive %s to resume it, or --restart to discard it",
				r.Output, old.Step, old.Steps, strings.Join(differences, "; "), strings.Join(same, " and "))
		}
		r.log.Printf("training from the start, since the finished run in %s differs: %s", r.Output, strings.Join(differences, "; "))
	}
	if r.Restart {
		return r.checkpoint.discard()
	}
	return nil
}

// settings returns all that decides the weights, but for when to stop.
func (r *run) settings() (settings map[string]json.RawMessage, err error) {
	shards := sha256.New()
	for _, s := range slices.Concat(r.build.Shards(shard.Train), r.build.Shards(shard.Dev)) {
		shards.Write([]byte(s.Split + s.SHA256))
	}
	data, err := json.Marshal(struct {
		Config
		Shards string `json:"shards"`
		Origin string `json:"starting_point,omitempty"`
	}{r.Config, fmt.Sprintf("%.8x", shards.Sum(nil)), r.origin})
	if err != nil {
		return nil, err
	}
	return settings, json.Unmarshal(data, &settings)
}
