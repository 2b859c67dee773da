package main

import (
	"errors"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/cmd/internal/cli"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/internal/lang/thesaurus"
	"github.com/phrasemill/phrasemill/shard"
)

// exportLexicon writes the lexicon that the build in dir mined.
func exportLexicon(cmd *cobra.Command, dir, output string) error {
	if cli.WantsJSON(cmd) && !namesFile(output) {
		return fault.Inputf("--json and --lexicon cannot share standard output: add -o FILE")
	}
	build, err := shard.Open(dir)
	if err != nil {
		return err
	}
	defer func() { _ = build.Close() }()
	stored, err := language.Stored(build, language.LexiconName)
	if err != nil {
		return err
	}
	lexicon, ok := stored.(thesaurus.Lexicon)
	if !ok {
		return fault.Inputf("the build in %s has no lexicon: prepare it with corpus among --synonyms", dir)
	}
	signal.Ignore(syscall.SIGPIPE) // A reader that has seen enough is no failure.
	if err := writeOutput(cmd.OutOrStdout(), output, lexicon.WriteList); err != nil && !errors.Is(err, syscall.EPIPE) {
		return err
	}
	if !cli.WantsJSON(cmd) {
		return nil
	}
	return cli.PrintJSON(cmd.OutOrStdout(), map[string]string{"build": build.Manifest.ID, "output": output})
}
