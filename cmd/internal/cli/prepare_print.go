package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/ingest"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/pipeline"
	"github.com/phrasemill/phrasemill/shard"
)

// printResult prints the closing summary: what was kept, and what was left out and why.
func printResult(cmd *cobra.Command, r *pipeline.Result) error {
	m, lang := r.Manifest, language.SettingsOf(r.Manifest).Language
	if WantsJSON(cmd) {
		return PrintJSON(cmd.OutOrStdout(), struct {
			Build      string            `json:"build"`
			Dir        string            `json:"dir"`
			Unchanged  bool              `json:"unchanged"`
			Counts     shard.Counts      `json:"counts"`
			DevCounts  shard.Counts      `json:"dev_counts,omitzero"`
			TestCounts shard.Counts      `json:"test_counts,omitzero"`
			Shards     int               `json:"shards"`
			Index      shard.IndexSize   `json:"index"`
			Lang       language.Language `json:"lang"`
			Stages     []pipeline.Stage  `json:"stages,omitempty"`
			Warnings   []string          `json:"warnings,omitempty"`
		}{m.ID, r.Dir, r.Unchanged, m.Counts, m.DevCounts, m.TestCounts, len(m.Shards), m.Index, lang, r.Stages, m.Warnings})
	}
	var p Page
	if r.Unchanged {
		p.Linef("Nothing has changed, so %s is still the current build.", r.Dir)
	} else {
		p.Linef("Published %s as the current build.", r.Dir)
	}
	p.Linef("")
	shards, row := Plural(len(m.Shards), "shard")+". ", "row"
	if m.IndexOnly {
		shards, row = "", "sentence"
		p.Linef("Kept %d of %s.", m.Counts.Kept, Plural(m.Counts.Read, row))
		p.leftOut(m.Counts, row)
	} else {
		p.counts(shard.Train, m.Counts)
		p.counts(shard.Dev, m.DevCounts)
		p.counts(shard.Test, m.TestCounts)
	}
	p.Linef("")
	keys := Plural(m.Index.POSKeys, "POS sequence")
	if m.Index.TruncatedKeys > 0 {
		keys = Plural(m.Index.TruncatedKeys, "truncated tree") + " and " + keys
	}
	p.Linef("%sThe exemplar index has %s, under %s.", shards, Plural(m.Index.Sentences, "sentence"), keys)
	if lang == language.Chinese && m.Index.TruncatedKeys == 0 {
		p.Linef("The text is Chinese and has no trees, so exemplars go by POS. Trees can come from --parser corenlp.")
	}
	if m.Counts.Read+m.DevCounts.Read+m.TestCounts.Read > m.Counts.Kept+m.DevCounts.Kept+m.TestCounts.Kept {
		p.Linef("Each %s that was left out is in %s/%s.", row, r.Dir, shard.RejectedName)
	}
	for _, warning := range m.Warnings {
		p.Linef("Warning: %s.", warning)
	}
	return p.Print(cmd)
}

func (p *Page) counts(split string, c shard.Counts) {
	if c.Read == 0 {
		return
	}
	p.Linef("%s: kept %d of %s", split, c.Kept, Plural(c.Read, "row"))
	p.leftOut(c, "pair")
}

func (p *Page) leftOut(c shard.Counts, noun string) {
	for _, line := range []struct {
		rows      int64
		name, why string
	}{
		{c.Rejected, shard.ReasonRejected, "cannot be used"},
		{c.NotParaphrase, shard.ReasonNotParaphrase, "no paraphrase, by label or score"},
		{c.Leaked, shard.ReasonLeaked, "a side is a sentence of dev or test"},
		{c.Identical, shard.ReasonIdentical, "both sides are the same sentence"},
		{c.Duplicate, shard.ReasonDuplicate, "the same as an earlier " + noun},
	} {
		if line.rows > 0 {
			p.Linef("  %9d %-15s %s", line.rows, line.name, line.why)
		}
	}
}

type sampleRow struct {
	Line     int    `json:"line"`
	Source   string `json:"source"`
	Target   string `json:"target"`
	Exemplar string `json:"exemplar,omitempty"`
	LeftOut  string `json:"left_out,omitempty"`
}

func printOutlook(cmd *cobra.Command, o *pipeline.Outlook) error {
	if WantsJSON(cmd) {
		return PrintJSON(cmd.OutOrStdout(), outlookJSON(o))
	}
	var p Page
	for _, in := range o.Inputs {
		p.input(in)
	}
	for _, warning := range o.Warnings {
		p.Linef("Warning: %s.", warning)
	}
	for _, reason := range o.Reasons {
		p.Linef("A new build is needed, because %s.", reason)
	}
	for _, stage := range o.Stages {
		p.Linef("  %-10s %-10s %s", stage.Name, map[bool]string{true: "would run", false: "skipped"}[stage.Runs], stage.Why)
	}
	p.Linef("This was a dry run: nothing was written.")
	return p.Print(cmd)
}

func (p *Page) input(in pipeline.InputOutlook) {
	d := in.Description
	p.Linef("%s (%s)", d.Name, in.Split)
	var columns []string
	for _, c := range d.Columns {
		columns = append(columns, fmt.Sprintf("%s = %s", c.Role, cmp.Or(c.Name, fmt.Sprintf("column %d", c.Number))))
	}
	if d.Delimiter == "\t" {
		d.Delimiter = "tab"
	}
	for _, field := range [][2]string{
		{"format", d.Format}, {"compression", d.Compression}, {"encoding", d.Encoding}, {"delimiter", d.Delimiter},
		{"quoting", d.Quoting}, {"sheet", d.Sheet}, {"header", strings.Join(d.Header, ", ")},
		{"columns", strings.Join(columns, ", ")}, {"note", strings.Join(d.Notes, "; ")},
	} {
		if field[1] != "" {
			p.Linef("  %-12s %s", field[0], field[1])
		}
	}
	for _, row := range in.FirstRows {
		for i, field := range [][2]string{{"source", row.Source}, {"target", row.Target}, {"exemplar", row.Exemplar}, {"left out", row.Reason}} {
			if i == 0 {
				p.Linef("  line %-7d %-9s %s", row.Line, field[0], field[1])
			} else if field[1] != "" {
				p.Linef("  %12s %-9s %s", "", field[0], field[1])
			}
		}
	}
	p.Linef("")
}

func outlookJSON(o *pipeline.Outlook) any {
	type input struct {
		Split string `json:"split"`
		ingest.Description
		FirstRows []sampleRow `json:"first_rows"`
	}
	inputs := make([]input, len(o.Inputs))
	for i, in := range o.Inputs {
		inputs[i] = input{in.Split, in.Description, []sampleRow{}}
		for _, row := range in.FirstRows {
			inputs[i].FirstRows = append(inputs[i].FirstRows, sampleRow{row.Line, row.Source, row.Target, row.Exemplar, row.Reason})
		}
	}
	return struct {
		Inputs   []input                 `json:"inputs"`
		Reasons  []string                `json:"reasons"`
		Stages   []pipeline.StageOutlook `json:"stages"`
		Warnings []string                `json:"warnings,omitempty"`
	}{inputs, append([]string{}, o.Reasons...), o.Stages, o.Warnings}
}
