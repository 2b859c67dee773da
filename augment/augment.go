// Package augment makes more rows like those of a labelled table. [Run] goes from a file to a file, and
// [Augmenter.Rows] works in memory.
//
// A source proposes paraphrases: rules and synonyms by default, or a model, or a chat server. All pass the same checks,
// and of those that do the most varied are kept. The checks are for English, and need cgo and a download.
package augment

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"

	"github.com/phrasemill/phrasemill/internal/curate/meaning"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
	"github.com/phrasemill/phrasemill/internal/progress"
)

// Options say where paraphrases come from. The zero value is the default, which needs no training.
type Options struct {
	// Model is a folder that training or importing wrote, or a paraphraser as transformers saves it, by folder or by its
	// Hugging Face name. Prompt is such a paraphraser's task prefix.
	Model, Prompt string

	// Endpoint is the address of a server with OpenAI's API, and EndpointModel the name of a model there. The key is read
	// from $OPENAI_API_KEY. Concurrency bounds the requests under way, and is 4 if it is 0.
	Endpoint, EndpointModel string
	Concurrency             int

	// Workers is the number of cores to use, and all if it is 0. It does not change the results.
	Workers int
	// Device is "cpu" or "cuda". Library is ONNX Runtime's shared library or its folder; if empty, one is found or fetched.
	Device, Library string
	// Log takes progress, and the rows that cannot be used. It may be nil.
	Log io.Writer
}

// These are the settings that errors name.
const (
	settingModel         fault.Setting = "augment.Options.Model"
	settingPrompt        fault.Setting = "augment.Options.Prompt"
	settingEndpoint      fault.Setting = "augment.Options.Endpoint"
	settingEndpointModel fault.Setting = "augment.Options.EndpointModel"
	settingConcurrency   fault.Setting = "augment.Options.Concurrency"
	settingN             fault.Setting = "augment.Settings.N"
	settingProtect       fault.Setting = "augment.Settings.Protect"
	settingMinMeaning    fault.Setting = "augment.Settings.MinMeaning"
	settingLabelColumn   fault.Setting = "augment.Config.LabelColumn"
)

const maxConcurrency = batchRows

func (o Options) check() error {
	switch {
	case o.Model != "" && o.Endpoint != "":
		return fault.Inputf("give %s or %s, not both; %s names a model on the server",
			settingModel, settingEndpoint, settingEndpointModel)
	case o.Prompt != "" && o.Model == "":
		return fault.Inputf("%s needs %s", settingPrompt, settingModel)
	case o.EndpointModel != "" && o.Endpoint == "":
		return fault.Inputf("%s needs %s", settingEndpointModel, settingEndpoint)
	case o.Concurrency < 0 || o.Concurrency > maxConcurrency:
		return fault.Inputf("%s is %d; it must be from 1 to %d", settingConcurrency, o.Concurrency, maxConcurrency)
	case o.Workers < 0:
		return fault.Inputf("the number of workers cannot be negative")
	}
	return o.runtime().Check()
}

func (o Options) runtime() ort.Options {
	return ort.Options{Library: o.Library, Device: o.Device, Log: progress.New(o.Log)}
}

// source proposes paraphrases.
type source interface {
	// propose gives each task its candidates. They depend on that task alone.
	propose(ctx context.Context, tasks []*task) error
	Close() error
}

// Augmenter holds the open models. It is safe for concurrent use.
type Augmenter struct {
	source   source
	scorer   *meaning.Scorer
	analyser *language.Analyser
	workers  int
}

// Open loads the models, and downloads them and ONNX Runtime first if need be.
func Open(ctx context.Context, opts Options) (_ *Augmenter, err error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	opts.Workers = cmp.Or(opts.Workers, runtime.GOMAXPROCS(0))
	a := &Augmenter{workers: opts.Workers}
	if a.analyser, err = language.English.Analyser(nil); err != nil {
		return nil, err
	}
	switch {
	case opts.Endpoint != "":
		a.source, err = openEndpoint(opts)
	case opts.Model != "":
		a.source, err = openModel(ctx, opts)
	default:
		a.source, err = openRules(ctx, opts)
	}
	if err != nil {
		return nil, err
	}
	a.scorer, err = meaning.Open(ctx, meaning.Config{Device: opts.Device, Library: opts.Library, Log: opts.Log})
	if err != nil {
		return nil, errors.Join(err, a.source.Close())
	}
	return a, nil
}

// Close frees the models. No call may be under way.
func (a *Augmenter) Close() error { return errors.Join(a.source.Close(), a.scorer.Close()) }

// Row is a sentence, with its label if it has one.
type Row struct {
	Text  string `json:"text"`
	Label string `json:"label,omitempty"`
}

// Rows returns a result for each row, in order. The same rows and settings give the same results.
func (a *Augmenter) Rows(ctx context.Context, rows []Row, settings Settings) ([]Result, Summary, error) {
	j, err := newJob(settings)
	if err != nil {
		return nil, Summary{}, err
	}
	for _, row := range rows {
		j.survey(row)
	}
	results := make([]Result, 0, len(rows))
	for start := 0; start < len(rows); start += batchRows {
		batch, err := a.augment(ctx, j, rows[start:min(start+batchRows, len(rows))])
		if err != nil {
			return nil, Summary{}, err
		}
		results = append(results, batch...)
	}
	return results, j.summary, nil
}
