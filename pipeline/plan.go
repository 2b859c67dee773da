package pipeline

import (
	"context"

	"github.com/phrasemill/phrasemill/ingest"
	"github.com/phrasemill/phrasemill/internal/prepare"
)

// Outlook is what Prepare would find and do.
type Outlook struct {
	Inputs   []InputOutlook
	Reasons  []string // why a new build is needed; none if the current one is up to date
	Stages   []StageOutlook
	Warnings []string
}

// InputOutlook is how an input is read.
type InputOutlook struct {
	Split       string
	Description ingest.Description
	FirstRows   []ingest.Row
}

// StageOutlook says whether a stage would run.
type StageOutlook struct {
	Name string `json:"name"`
	Runs bool   `json:"runs"`
	Why  string `json:"why"`
}

// Plan reads the inputs as Prepare would, and tells what it would do. It parses nothing, and writes nothing in the
// output folder.
func Plan(ctx context.Context, config Config) (*Outlook, error) {
	planned, err := prepare.Plan(ctx, prepare.Config(config), prepare.Local(config.Output))
	if err != nil {
		return nil, err
	}
	outlook := &Outlook{Reasons: planned.Reasons, Warnings: planned.Warnings}
	for _, in := range planned.Inputs {
		outlook.Inputs = append(outlook.Inputs, InputOutlook(in))
	}
	for _, stage := range planned.Stages {
		outlook.Stages = append(outlook.Stages, StageOutlook(stage))
	}
	return outlook, nil
}
