package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/cmd/internal/cli"
	"github.com/phrasemill/phrasemill/internal/prepare"
)

func prepareCommand() *cobra.Command {
	return cli.PrepareCommand(cli.Preparer{
		Prepare: func(ctx context.Context, config prepare.Config) (*prepare.Result, error) {
			return prepare.Build(ctx, config, prepare.Local(config.Output))
		},
		Plan: func(ctx context.Context, config prepare.Config) (*prepare.Outlook, error) {
			return prepare.Plan(ctx, config, prepare.Local(config.Output))
		},
	})
}
