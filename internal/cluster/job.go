package cluster

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/phrasemill/phrasemill/internal/builds/inspect"
	"github.com/phrasemill/phrasemill/internal/cluster/remote"
	"github.com/phrasemill/phrasemill/internal/prepare"
	"github.com/phrasemill/phrasemill/shard"
)

// jobSpec is all that a worker needs to know of a run, besides the spool.
type jobSpec struct {
	Config    prepare.Config // without what belongs to the submitter's process
	Job       prepare.Job
	Thesaurus []byte                 // as synonyms.Encode gives it; nil for the language's own
	Tasks     map[string][]pieceSpan // of each stage
	Build     string                 // the new build's folder, in the store
}

// pieceSpan is the pieces of a stage that make one task, from one number up to another.
type pieceSpan struct {
	From, To int
}

func newJobSpec(w *prepare.Workspace, build string) (*jobSpec, error) {
	thesaurus, err := w.Tools.OwnThesaurus()
	if err != nil {
		return nil, err
	}
	spec := &jobSpec{Config: w.Config, Job: w.Job, Thesaurus: thesaurus, Tasks: map[string][]pieceSpan{}, Build: build}
	useLocalParts(&spec.Config, prepare.Config{})
	config := &spec.Config
	models := []*string{&config.KeyBERT.Model, &config.EmbeddingModel, &config.EntailmentModel, &config.SynonymModel}
	for _, model := range models {
		*model, err = absoluteIfFolder(*model)
		if err != nil {
			return nil, err
		}
	}
	return spec, nil
}

// useLocalParts replaces the settings that belong to one process or machine by those of local.
func useLocalParts(config *prepare.Config, local prepare.Config) {
	config.Parser, config.Thesaurus = local.Parser, local.Thesaurus
	config.Stdin, config.Log = local.Stdin, local.Log
	config.Workers = local.Workers
	config.KeyBERT.Device, config.KeyBERT.Library = local.KeyBERT.Device, local.KeyBERT.Library
	config.KeyBERT.Log = local.KeyBERT.Log
}

// absoluteIfFolder names a model's folder so that a worker finds it from a working folder of its own.
func absoluteIfFolder(model string) (string, error) {
	if info, err := os.Stat(model); err == nil && info.IsDir() {
		return filepath.Abs(model)
	}
	return model, nil
}

const maxTaskRows = 32 << 10

// planTasks joins neighbouring pieces, given their rows. A task's rows grow with the root of the corpus's, and so
// does the number of tasks: each costs Temporal some milliseconds.
func planTasks(rows []int, sizes remote.Sizes) []pieceSpan {
	enough := cmp.Or(sizes.TaskRows, min(maxTaskRows, 12*int(math.Sqrt(float64(prepare.Sum(rows))))+1))
	var tasks []pieceSpan
	taken := enough
	for piece, n := range rows {
		if taken >= enough {
			tasks = append(tasks, pieceSpan{From: piece})
			taken = 0
		}
		tasks[len(tasks)-1].To = piece + 1
		taken += n
	}
	return tasks
}

// delivery is what a task has made.
type delivery struct {
	Output prepare.Output
	Folder string // in the store: the build's, or one from which the submitter moves the files there
}

func deliveryName(stage string, task int) string { return fmt.Sprintf("%s-%d.list", stage, task) }

func filesOf(output prepare.Output) []shard.File {
	return inspect.Files(&shard.Manifest{Shards: output.Shards, Files: output.Files})
}
