package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/cmd/internal/cli"
	"github.com/phrasemill/phrasemill/internal/builds/report"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/internal/progress"
	"github.com/phrasemill/phrasemill/shard"
)

type reportFlags struct {
	split, output string
}

func reportCommand() *cobra.Command {
	var flags reportFlags
	cmd := &cobra.Command{
		Use:   "report DIR -o FILE.html",
		Short: "Describe a build on one HTML page",
		Long: `Write one HTML page on a build: where the rows went, plots of lengths and of the exemplars' distance
and overlap, the commonest templates, keyword and synonym coverage, and sample rows.
DIR is an output folder or the folder of one build.

The page loads nothing and has no script, so it can be sent by mail. It quotes rows of the corpus.

--json prints the figures behind the page, and writes the page only if -o names a file.`,
		Example: `  phrasemill report out -o report.html
  phrasemill report out --split dev -o dev.html
  phrasemill report out --json | jq .exemplar.distance.mean`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0]) },
	}
	cmd.Flags().StringVar(&flags.split, "split", shard.Train, "the split to plot and sample: train, dev or test")
	cmd.Flags().StringVarP(&flags.output, "output", "o", "", "write the page to `FILE` instead of standard output")
	return cmd
}

func (f reportFlags) run(cmd *cobra.Command, dir string) error {
	if f.output == "" && !cli.WantsJSON(cmd) && stdoutIsTerminal() {
		return fault.Inputf("the report is a web page: add -o FILE.html")
	}
	build, err := openSplit(dir, f.split)
	if err != nil {
		return err
	}
	defer func() { _ = build.Close() }()

	log := progress.New(cmd.ErrOrStderr())
	config := report.Config{Split: f.split, Log: log, Tokenize: language.SettingsOf(build.Manifest).Language.Words}
	var figures *report.Figures
	// Measuring comes after the file is opened, so that a wrong -o is refused at once.
	err = writeOutput(cmd.OutOrStdout(), f.output, func(w io.Writer) (err error) {
		figures, err = report.Measure(cmd.Context(), build, config)
		if err != nil || (cli.WantsJSON(cmd) && !namesFile(f.output)) {
			return err
		}
		return figures.WriteHTML(w)
	})
	if err != nil {
		return err
	}
	if namesFile(f.output) {
		log.Printf("wrote the report on build %s to %s", build.Manifest.ID, f.output)
	}
	if cli.WantsJSON(cmd) {
		return cli.PrintJSON(cmd.OutOrStdout(), figures)
	}
	return nil
}
