package prepare

import (
	"context"
	"slices"

	"github.com/phrasemill/phrasemill/ingest"
)

const sampleRows = 5

// Outlook is pipeline.Outlook.
type Outlook struct {
	Inputs   []InputOutlook
	Reasons  []string
	Stages   []StageOutlook
	Warnings []string
}

// InputOutlook is pipeline.InputOutlook.
type InputOutlook struct {
	Split       string
	Description ingest.Description
	FirstRows   []ingest.Row
}

// StageOutlook is pipeline.StageOutlook.
type StageOutlook struct {
	Name string `json:"name"`
	Runs bool   `json:"runs"`
	Why  string `json:"why"`
}

// Plan reads the inputs as Build would, and tells what it would do. It parses nothing, and writes nothing in the
// output folder.
func Plan(ctx context.Context, config Config, env Environment) (*Outlook, error) {
	r := newRun(config, env, false)
	defer r.close()
	if err := r.open(ctx, true); err != nil {
		return nil, err
	}
	if err := r.readInputs(ctx); err != nil {
		return nil, err
	}
	outlook := &Outlook{Reasons: r.changes, Warnings: r.manifest.Warnings}
	for _, stage := range slices.Concat(allStages()...) {
		planned := StageOutlook{Name: stage.Name}
		switch {
		case len(r.changes) == 0:
			planned.Why = "the current build is whole and up to date"
		case stage.skipped(r.workspace):
			planned.Why = stage.skip(r.workspace)
		case stage.forecast != nil:
			planned.Runs, planned.Why = stage.forecast(r.workspace)
		default:
			planned.Runs, planned.Why = true, "it runs for each new build"
		}
		outlook.Stages = append(outlook.Stages, planned)
	}
	for _, in := range r.inputs {
		sample := InputOutlook{Split: in.split, Description: in.corpus.Description()}
		for row, err := range in.corpus.Rows(ctx) {
			if err != nil {
				return nil, err
			}
			sample.FirstRows = append(sample.FirstRows, row)
			if len(sample.FirstRows) == sampleRows {
				break
			}
		}
		outlook.Inputs = append(outlook.Inputs, sample)
	}
	return outlook, nil
}
