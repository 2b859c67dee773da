package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/ingest"
	"github.com/phrasemill/phrasemill/internal/prepare"
)

// printOutlook prints the result of --dry-run: how each input is read, and which stages would run.
func printOutlook(cmd *cobra.Command, outlook *prepare.Outlook) error {
	if WantsJSON(cmd) {
		return PrintJSON(cmd.OutOrStdout(), outlookJSON(outlook))
	}
	var p Page
	for _, input := range outlook.Inputs {
		p.input(input)
	}
	for _, warning := range outlook.Warnings {
		p.Linef("Warning: %s.", warning)
	}
	for _, reason := range outlook.Reasons {
		p.Linef("A new build is needed, because %s.", reason)
	}
	for _, stage := range outlook.Stages {
		verdict := "skipped"
		if stage.Runs {
			verdict = "would run"
		}
		p.Linef("  %-10s %-10s %s", stage.Name, verdict, stage.Why)
	}
	p.Linef("This was a dry run: nothing was written.")
	return p.Print(cmd)
}

// input adds what was detected about one input, and its first rows.
func (p *Page) input(input prepare.InputOutlook) {
	d := input.Description
	p.Linef("%s (%s)", d.Name, input.Split)
	var columns []string
	for _, column := range d.Columns {
		columns = append(columns, column.Role+" = "+cmp.Or(column.Name, fmt.Sprintf("column %d", column.Number)))
	}
	if d.Delimiter == "\t" {
		d.Delimiter = "tab"
	}
	type field struct{ name, value string }
	for _, f := range []field{
		{"format", d.Format}, {"compression", d.Compression}, {"encoding", d.Encoding}, {"delimiter", d.Delimiter},
		{"quoting", d.Quoting}, {"sheet", d.Sheet}, {"header", strings.Join(d.Header, ", ")},
		{"columns", strings.Join(columns, ", ")}, {"note", strings.Join(d.Notes, "; ")},
	} {
		if f.value != "" {
			p.Linef("  %-12s %s", f.name, f.value)
		}
	}
	for _, row := range input.FirstRows {
		p.Linef("  line %-7d %-9s %s", row.Line, "source", row.Source)
		for _, f := range []field{{"target", row.Target}, {"exemplar", row.Exemplar}, {"left out", row.Reason}} {
			if f.value != "" {
				p.Linef("  %12s %-9s %s", "", f.name, f.value)
			}
		}
	}
	p.Linef("")
}

// outlookJSON returns the outlook as --json prints it, with [] and not null for a list that is empty.
func outlookJSON(outlook *prepare.Outlook) any {
	type rowJSON struct {
		Line     int    `json:"line"`
		Source   string `json:"source"`
		Target   string `json:"target"`
		Exemplar string `json:"exemplar,omitempty"`
		LeftOut  string `json:"left_out,omitempty"`
	}
	type inputJSON struct {
		Split string `json:"split"`
		ingest.Description
		FirstRows []rowJSON `json:"first_rows"`
	}
	inputs := []inputJSON{}
	for _, input := range outlook.Inputs {
		rows := []rowJSON{}
		for _, row := range input.FirstRows {
			rows = append(rows, rowJSON{row.Line, row.Source, row.Target, row.Exemplar, row.Reason})
		}
		inputs = append(inputs, inputJSON{input.Split, input.Description, rows})
	}
	return struct {
		Inputs   []inputJSON            `json:"inputs"`
		Reasons  []string               `json:"reasons"`
		Stages   []prepare.StageOutlook `json:"stages"`
		Warnings []string               `json:"warnings,omitempty"`
	}{inputs, append([]string{}, outlook.Reasons...), outlook.Stages, outlook.Warnings}
}
