package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/phrasemill/phrasemill/ingest"
)

const sampleRows = 5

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

// Plan reads the inputs as Prepare would, and tells what it would do. It parses nothing, and writes
// nothing in the output folder.
func Plan(ctx context.Context, config Config) (*Outlook, error) {
	r, err := newRun(config, false)
	if err != nil {
		return nil, err
	}
	return r.plan(ctx, "")
}

// plan takes what to say of the exemplars, where the local cache does not tell.
func (r *run) plan(ctx context.Context, exemplars string) (*Outlook, error) {
	defer r.close()
	if err := r.open(ctx, true); err != nil {
		return nil, err
	}
	if err := r.detect(ctx); err != nil {
		return nil, err
	}
	if err := r.cut(ctx, io.Discard); err != nil {
		return nil, err
	}
	outlook := &Outlook{Reasons: r.reasons, Stages: r.planStages(cmp.Or(exemplars, r.planExemplars())), Warnings: r.manifest.Warnings}
	for _, in := range r.inputs {
		sample := InputOutlook{Split: in.split, Description: in.corpus.Description()}
		for row, err := range in.corpus.Rows(ctx) {
			if err != nil {
				return nil, err
			}
			if sample.FirstRows = append(sample.FirstRows, row); len(sample.FirstRows) == sampleRows {
				break
			}
		}
		outlook.Inputs = append(outlook.Inputs, sample)
	}
	return outlook, nil
}

func (r *run) planStages(exemplars string) []StageOutlook {
	missing := r.unparsed()
	parse := StageOutlook{"parse", len(missing) > 0, fmt.Sprintf("%d of %d chunks, with %d of %d rows, are not in the cache",
		len(missing), len(r.chunks), rowsOf(missing), rowsOf(r.chunks))}
	const always = "it runs for each new build"
	stages := []StageOutlook{
		{"ingest", true, always},
		parse,
		{"screen", true, always},
		{"merge", true, always},
		{methodKeyBERT, true, "it ranks the chunks that are new or changed, or all of them for another model"},
		{"index", true, always},
		{"exemplars", true, exemplars},
		{"assemble", true, always},
		{"publish", true, "if no gate fails"},
	}
	for i, stage := range stages {
		if len(r.reasons) == 0 {
			stages[i] = StageOutlook{stage.Name, false, "the current build is whole and up to date"}
		} else if stage.Name == methodKeyBERT && r.keyBERT == nil {
			stages[i] = StageOutlook{stage.Name, false, "it is not among --keywords"}
		}
	}
	return stages
}

func (r *run) planExemplars() string {
	switch fingerprints := r.manifest.Fingerprints; {
	case r.last.Program == "":
		return "all rows are searched: the cache has no earlier answers"
	case r.last.Program != fingerprints.Program || r.last.Parser != fingerprints.Parser:
		return "all rows are searched: the program or the parser has changed"
	case r.last.Rule != r.Rule:
		return "all rows are searched: --sse, --max-overlap or --seed has changed"
	}
	return "rows of new or changed chunks are searched, and the others are compared with the new sentences alone"
}
