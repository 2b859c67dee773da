package main

import (
	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/cmd/internal/cli"
	"github.com/phrasemill/phrasemill/pipeline"
)

func init() { commands = append(commands, prepareCommand) }

func prepareCommand() *cobra.Command {
	return cli.PrepareCommand(cli.Preparer{Prepare: pipeline.Prepare, Plan: pipeline.Plan})
}
