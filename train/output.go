package train

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/internal/model/feed"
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
		info, err := os.Stat(filepath.Join(dir, name))
		if err == nil && (len(entries) > 0 || (!info.IsDir() && info.Size() > 0)) {
			const message = "%s is not a model folder, and training would write over its %s: choose another folder"
			return fault.Inputf(message, dir, name)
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
	return r.takeState()
}

// takeState goes on from the checkpoint's state if that has the same settings, and otherwise starts a new one.
func (r *run) takeState() error {
	settings, err := r.settings()
	if err != nil {
		return err
	}
	r.state = &state{FormatVersion: checkpointVersion, Settings: settings, Steps: r.Steps}
	r.state.LabellingSteps = r.labellingSteps()
	if r.Restart {
		return r.checkpoint.discard()
	}
	old, err := r.checkpoint.state()
	if err != nil || old == nil {
		return err
	}
	differences := r.differencesFrom(old, settings)
	if differences == nil {
		r.state, old.Steps = old, r.Steps
		return nil
	}
	changes := strings.Join(differences, "; ")
	if old.Finished {
		r.log.Printf("training from the start, since the finished run in %s differs: %s", r.Output, changes)
		return nil
	}
	needed := "the same settings"
	if !bytes.Equal(old.Settings["shards"], settings["shards"]) {
		needed += " and the folder of the build that it began on (DIR/builds/ID)"
	}
	if !bytes.Equal(old.Settings["starting_point"], settings["starting_point"]) {
		needed += " and the base model or vectors that it began from"
	}
	return fault.Inputf("%s holds an unfinished run, at step %d of %d, with other settings: %s\n"+
		"Give %s to resume it, or %s to discard it", r.Output, old.Step, old.Steps, changes, needed, field+"Restart")
}

// differencesFrom says why a run with these settings cannot go on from a state. It is nil if it can.
func (r *run) differencesFrom(old *state, settings map[string]json.RawMessage) []string {
	differences := old.differences(settings)
	if max(old.Step, old.LabellingSteps+1) > r.Steps {
		differences = append(differences, fmt.Sprintf("it goes past step %d", r.Steps))
	}
	return differences
}

// earlierState returns the state of a run in the output folder that this one might go on with, or nil.
func (r *run) earlierState() *state {
	old, err := checkpoint(filepath.Join(r.Output, checkpointFolder)).state()
	if err != nil || r.Restart {
		return nil // takeState reports the error.
	}
	return old
}

// resumedConditions returns the conditions of a run in the output folder that a command without any goes on with, or "".
// That is an unfinished run, or a finished one on the same shards that reads an exemplar alone, as the default does.
func (r *run) resumedConditions() string {
	old := r.earlierState()
	if old == nil {
		return ""
	}
	var own, shards string
	_ = json.Unmarshal(old.Settings["conditions"], &own)
	_ = json.Unmarshal(old.Settings["shards"], &shards)
	if !old.Finished || (shards == r.digestOfShards() && conditions.Set{Syntax: own}.ReadsExemplar()) {
		return own
	}
	return ""
}

// settings returns all that decides the weights, but for when to stop.
func (r *run) settings() (settings map[string]json.RawMessage, err error) {
	data, err := json.Marshal(struct {
		Config
		Shards string `json:"shards"`
		Origin string `json:"starting_point,omitempty"`
		Copies bool   `json:"copies,omitempty"`
	}{r.Config, r.digestOfShards(), r.baseDigest, r.copies})
	if err != nil {
		return nil, err
	}
	return settings, json.Unmarshal(data, &settings)
}

// Checkpoints store these digests, so what goes into them must not change.

func (r *run) digestOfShards() string {
	sum := sha256.New()
	for _, s := range slices.Concat(r.build.Shards(shard.Train), r.build.Shards(shard.Dev)) {
		sum.Write([]byte(s.Split + s.SHA256))
	}
	if feed.IsMix(r.build.Manifest) {
		sum.Write(fmt.Append(nil, feed.Shares(r.build.Manifest.Corpora)))
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}

// digestOfModel covers a model's tokens and weights. A checkpoint has no vocabulary of its own, and with that of a
// changed base its weights would spell other words.
func digestOfModel(m *modeldir.Model) string {
	sum := sha256.New()
	for id := range int64(m.Vocabulary.Size()) {
		sum.Write([]byte(m.Vocabulary.Token(id) + "\x00"))
	}
	sum.Write([]byte(checksum(m.Weights)))
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}

func digestOfVectors(vectors map[string][]float32) string {
	sum := sha256.New()
	for _, word := range slices.Sorted(maps.Keys(vectors)) {
		_, _ = fmt.Fprintf(sum, "%s %x\n", word, vectors[word])
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}
