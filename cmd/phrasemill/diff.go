package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/cmd/internal/cli"
	"github.com/phrasemill/phrasemill/internal/builds/inspect"
	"github.com/phrasemill/phrasemill/internal/builds/outdir"
	"github.com/phrasemill/phrasemill/internal/builds/reasons"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/shard"
)

func diffCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "diff DIR [OLD NEW]",
		Short: "Compare two builds: their inputs, settings, counts and rows",
		Long: `Compare the current build with the one that it replaced, or OLD with NEW. Each is the ID of a build in
DIR, "current", or the path of another output folder or build. Rows are matched by their IDs.`,
		Example: "  phrasemill diff out\n  phrasemill diff out 20261201T020000.000Z current",
		Args:    cobra.RangeArgs(1, 3),
		RunE:    diff,
	}
}

func diff(cmd *cobra.Command, args []string) error {
	if len(args) == 2 {
		return fault.Inputf("diff takes both OLD and NEW, or neither")
	}
	dir := args[0]
	var oldName, newName string
	if len(args) == 3 {
		oldName, newName = args[1], args[2]
	}
	after, err := openNamedBuild(dir, newName)
	if err != nil {
		return err
	}
	defer func() { _ = after.Close() }()
	if len(args) == 1 {
		if after.Manifest.Previous == "" {
			return fault.Inputf("build %s is the first in %s, so there is none to compare it with",
				after.Manifest.ID, dir)
		}
		// DIR may be a build's own folder, and the output folder is two levels above that.
		dir = filepath.Dir(filepath.Dir(after.Dir))
		oldName = after.Manifest.Previous
	}
	before, err := openNamedBuild(dir, oldName)
	if err != nil {
		return err
	}
	defer func() { _ = before.Close() }()
	d, err := inspect.Diff(cmd.Context(), before, after)
	if err != nil {
		return err
	}
	if cli.WantsJSON(cmd) {
		return cli.PrintJSON(cmd.OutOrStdout(), d)
	}
	var p page
	p.Linef("From build %s to build %s", d.Old, d.New)
	for _, change := range d.Changes {
		p.Linef("  %s", change)
	}
	for _, split := range d.Splits {
		p.splitDiff(split)
	}
	for _, corpus := range d.Corpora {
		p.heading(fmt.Sprintf("corpus %s: kept %d of %s",
			corpus.Corpus, corpus.NewCounts.Kept, cli.Plural(corpus.NewCounts.Read, "row")))
		p.changedCounts(corpus.OldCounts, corpus.NewCounts)
	}
	return p.Print(cmd)
}

// openNamedBuild opens the current build of dir, or the one with an ID, or else the one at a path.
func openNamedBuild(dir, name string) (*shard.Build, error) {
	ids, err := outdir.Dir(dir).Builds()
	switch {
	case name == "" || name == "current":
		return shard.Open(dir)
	case err != nil:
		return nil, fault.Inputf("%w", err)
	case slices.Contains(ids, name):
		return shard.Open(outdir.Dir(dir).Build(name))
	}
	if _, err := os.Stat(name); err != nil {
		return nil, fault.Inputf("%s has no build %s; it has: %s", dir, name, strings.Join(ids, ", "))
	}
	return shard.Open(name)
}

func (p *page) splitDiff(s inspect.SplitDiff) {
	p.Linef("")
	p.Linef("%s: %d added, %d removed, %d changed, %d unchanged", s.Split, s.Added, s.Removed, s.Changed, s.Unchanged)
	p.changedCounts(s.OldCounts, s.NewCounts)
	for _, column := range slices.Sorted(maps.Keys(s.Columns)) {
		p.Linef("  %s changed in %s", column, cli.Plural(s.Columns[column], "row"))
	}
	for _, sample := range s.Samples {
		detail := fmt.Sprintf("%s | %s", sample.Source, sample.Target)
		if sample.Columns != nil {
			detail = strings.Join(sample.Columns, ", ")
		}
		p.Linef("  %-8s %s  %s", sample.Kind, sample.ID, detail)
	}
}

func (p *page) changedCounts(before, after shard.Counts) {
	count := func(name string, before, after int64) {
		if before != after {
			p.Linef("  %-15s %d to %d (%+d)", name, before, after, after-before)
		}
	}
	count("read", before.Read, after.Read)
	for _, fate := range reasons.Fates() {
		count(fate.Name, *fate.Count(&before), *fate.Count(&after))
	}
}
