package main

import (
	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/internal/fault"
)

func parserCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "parser",
		Short: "Train and score constituency parsers",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return fault.Inputf("parser needs a command: train or eval")
		},
	}
	cmd.AddCommand(parserTrainCommand(), parserEvalCommand())
	return cmd
}
