package main

import (
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/cmd/internal/cli"
	"github.com/phrasemill/phrasemill/pipeline"
)

func gcCommand() *cobra.Command {
	var config pipeline.PruneConfig
	cmd := &cobra.Command{
		Use:   "gc DIR",
		Short: "Remove old builds and unused cache files",
		Long: `Remove all but the newest builds of an output folder, and the cache files that the next run has no use
for. The current build is always kept, and so is one that a reader has open.`,
		Example: "  phrasemill gc out\n  phrasemill gc out --keep 7 --dry-run",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return gc(cmd, args[0], config) },
	}
	cmd.Flags().IntVar(&config.Keep, "keep", 3, "builds to keep, the current one among them")
	cmd.Flags().BoolVar(&config.DryRun, "dry-run", false, "remove nothing, and show what would be")
	return cmd
}

func gc(cmd *cobra.Command, dir string, config pipeline.PruneConfig) error {
	pruned, err := pipeline.Prune(cmd.Context(), dir, config)
	if err != nil {
		return err
	}
	if cli.WantsJSON(cmd) {
		return cli.PrintJSON(cmd.OutOrStdout(), pruned)
	}
	var p page
	verb := "Removed"
	if config.DryRun {
		verb = "Would remove"
	}
	for _, id := range pruned.Removed {
		p.Linef("%s build %s.", verb, id)
	}
	for _, id := range pruned.InUse {
		p.Linef("Spared build %s, which a reader has open.", id)
	}
	p.Linef("%s %s and %s, %s in all. Kept %s.", verb,
		cli.Plural(len(pruned.Removed), "build"), cli.Plural(pruned.CacheFiles, "cache file"),
		humanize.IBytes(uint64(pruned.Bytes)), cli.Plural(len(pruned.Kept)+len(pruned.InUse), "build"))
	return p.Print(cmd)
}
