package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/internal/builds/reasons"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/internal/model/feed"
	"github.com/phrasemill/phrasemill/internal/prepare"
	"github.com/phrasemill/phrasemill/shard"
)

// resultJSON is the closing summary as --json prints it.
type resultJSON struct {
	Build      string                `json:"build"`
	Dir        string                `json:"dir"`
	Unchanged  bool                  `json:"unchanged"`
	Counts     shard.Counts          `json:"counts"`
	DevCounts  shard.Counts          `json:"dev_counts,omitzero"`
	TestCounts shard.Counts          `json:"test_counts,omitzero"`
	Corpora    []shard.Corpus        `json:"corpora,omitempty"`
	Shards     int                   `json:"shards"`
	Index      shard.IndexSize       `json:"index"`
	Lang       language.Language     `json:"lang"`
	Stages     []prepare.StageResult `json:"stages,omitempty"`
	Warnings   []string              `json:"warnings,omitempty"`
}

// printResult prints the closing summary: what was kept, and what was left out and why.
func printResult(cmd *cobra.Command, r *prepare.Result) error {
	m := r.Manifest
	lang := language.SettingsOf(m).Language
	if WantsJSON(cmd) {
		return PrintJSON(cmd.OutOrStdout(), resultJSON{
			Build: m.ID, Dir: r.Dir, Unchanged: r.Unchanged,
			Counts: m.Counts, DevCounts: m.DevCounts, TestCounts: m.TestCounts, Corpora: m.Corpora,
			Shards: len(m.Shards), Index: m.Index, Lang: lang, Stages: r.Stages, Warnings: m.Warnings,
		})
	}
	var p Page
	if r.Unchanged {
		p.Linef("Nothing has changed, so %s is still the current build.", r.Dir)
	} else {
		p.Linef("Published %s as the current build.", r.Dir)
	}
	p.Linef("")
	shards := Plural(len(m.Shards), "shard") + ". "
	unit := "row"
	if m.IndexOnly {
		shards = ""
		unit = "sentence"
		p.Linef("Kept %d of %s.", m.Counts.Kept, Plural(m.Counts.Read, unit))
		p.leftOut(m.Counts, unit)
	} else {
		p.counts(shard.Train, m.Counts)
		p.counts(shard.Dev, m.DevCounts)
		p.counts(shard.Test, m.TestCounts)
		p.corpora(m.Corpora)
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
	if reasons.LeftOut(m.Counts)+reasons.LeftOut(m.DevCounts)+reasons.LeftOut(m.TestCounts) > 0 {
		p.Linef("Each %s that was left out is in %s/%s.", unit, r.Dir, shard.RejectedName)
	}
	for _, warning := range m.Warnings {
		p.Linef("Warning: %s.", warning)
	}
	return p.Print(cmd)
}

// counts adds the lines of one split.
func (p *Page) counts(split string, c shard.Counts) {
	if c.Read == 0 {
		return
	}
	p.Linef("%s: kept %d of %s", split, c.Kept, Plural(c.Read, "row"))
	p.leftOut(c, "pair")
}

// corpora adds a line for each part of a mix.
func (p *Page) corpora(corpora []shard.Corpus) {
	shares := feed.Shares(corpora)
	for i, c := range corpora {
		if i == 0 {
			p.Linef("")
		}
		p.Linef("%s: kept %d of %s, which are %.1f%% of what training draws",
			c.Label(), c.Counts.Kept, Plural(c.Counts.Read, "row"), 100*shares[i])
	}
}

// leftOut adds a line for each reason that rows were not kept for.
func (p *Page) leftOut(c shard.Counts, noun string) {
	for _, fate := range reasons.Fates() {
		if rows := *fate.Count(&c); rows > 0 && fate.Name != reasons.Kept {
			p.Linef("  %9d %-15s %s", rows, fate.Name, strings.Replace(fate.Meaning, "pair", noun, 1))
		}
	}
}
