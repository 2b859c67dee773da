package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/parse/english"
)

func init() { commands = append(commands, parserCommand) }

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

// parserFlags choose the parser of a command.
type parserFlags struct {
	kind, model, url string
}

func addParserFlags(cmd *cobra.Command) *parserFlags {
	var f parserFlags
	cmd.Flags().StringVar(&f.kind, "parser", "native", "native, or corenlp for the server at --corenlp-url")
	cmd.Flags().StringVar(&f.model, "parser-model", "", "a `FILE` from 'parser train', in place of the embedded model")
	cmd.Flags().StringVar(&f.url, "corenlp-url", "", "`URL` of a CoreNLP server")
	return &f
}

func (f *parserFlags) open(ctx context.Context) (parse.Parser, error) {
	switch {
	case f.model != "":
		return english.LoadParser(f.model)
	}
	return english.NewParser()
}
