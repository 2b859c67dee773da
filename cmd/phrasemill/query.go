package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/progress"
	"github.com/phrasemill/phrasemill/parse/english"
	"github.com/phrasemill/phrasemill/sse"
)

func init() { commands = append(commands, queryCommand) }

type queryFlags struct {
	k, perKey  int
	by         string
	tree       bool
	maxOverlap float64
}

func queryCommand() *cobra.Command {
	var flags queryFlags
	cmd := &cobra.Command{
		Use:   "query DIR [SENTENCE]",
		Short: "Find the sentences of a build whose shape is nearest to a sentence or tree",
		Long: `Find exemplars: sentences from the nearest keys of a build's index, nearest first. DIR is an
output folder or the folder of one build.

The guards apply: no result is the same sentence as the query, or shares too many of its
words. A tree without words has no guards.

For a SENTENCE it prints a line for each result: the distance, the sentence and its key, with tabs
between. Without one it reads a query from each line of standard input, and prints one line for each:
the sentences, with tabs between. An unusable line gets an empty one.

--json prints one object for each query, with "key" and "results", or with "error".`,
		Example: `  phrasemill query out "How can I learn to cook?"
  phrasemill query out --tree "(ROOT (SQ (NP) (VP (NP))))" -k 1 --per-key 10
  phrasemill query out --by pos -k 1 < sentences.txt > exemplars.txt`,
		Args: cobra.RangeArgs(1, 2),
		RunE: flags.run,
	}
	cmd.Flags().IntVarP(&flags.k, "keys", "k", index.DefaultK, "give sentences from the `N` nearest keys")
	cmd.Flags().IntVar(&flags.perKey, "per-key", 1, "give up to `N` sentences from each key")
	cmd.Flags().StringVar(&flags.by, "by", sse.Truncated.String(), "the kind of key: truncated or pos")
	cmd.Flags().BoolVar(&flags.tree, "tree", false, "queries are bracketed trees, with or without words")
	cmd.Flags().Float64Var(&flags.maxOverlap, "max-overlap", 0, "the greatest overlap of words with the query, from 0 to 1 (default: the build's)")
	return cmd
}

// settings returns a query that lacks only its sentence or tree.
func (f *queryFlags) settings(cmd *cobra.Command) (index.Query, error) {
	by, err := sse.ParseBy(f.by)
	if err != nil {
		return index.Query{}, fault.Inputf("--by: %w", err)
	}
	if f.k < 1 || f.perKey < 1 {
		return index.Query{}, fault.Inputf("-k and --per-key must be at least 1")
	}
	q := index.Query{By: by, K: f.k, PerKey: f.perKey}
	if cmd.Flags().Changed("max-overlap") {
		q.MaxOverlap = &f.maxOverlap
	}
	return q, q.Check()
}

func (f *queryFlags) run(cmd *cobra.Command, args []string) error {
	settings, err := f.settings(cmd)
	if err != nil {
		return err
	}
	x, err := index.Open(args[0], index.Options{})
	if err != nil {
		return err
	}
	defer func() { _ = x.Close() }()
	if !f.tree {
		if err := warnOfOtherParser(cmd, x.Info().Parser); err != nil {
			return err
		}
	}
	ask := func(ctx context.Context, text string) (index.Answer, error) {
		q := settings
		if f.tree {
			q.Tree = text
		} else {
			q.Sentence = text
		}
		return x.Query(ctx, q)
	}
	if len(args) == 2 {
		answer, err := ask(cmd.Context(), args[1])
		if err != nil {
			return err
		}
		return printAnswer(cmd, answer)
	}
	return answerLines(cmd, cmd.InOrStdin(), "standard input", func(ctx context.Context, lines []string) ([]reply, error) {
		replies := make([]reply, len(lines))
		for i, line := range lines {
			answer, err := ask(ctx, line)
			if err != nil && !errors.Is(err, index.ErrQuery) {
				return nil, err
			}
			sentences := make([]string, len(answer.Results))
			for j, r := range answer.Results {
				sentences[j] = r.Sentence
			}
			replies[i] = reply{text: strings.Join(sentences, "\t"), json: answer, err: err}
		}
		return replies, nil
	})
}

func warnOfOtherParser(cmd *cobra.Command, builtWith string) error {
	parser, err := english.NewParser()
	if err == nil && parser.Fingerprint() != builtWith {
		progress.New(cmd.ErrOrStderr()).Printf("warning: the index has trees from %s, and sentences are parsed by %s, "+
			"so their keys may differ; give trees with --tree, or prepare the corpus again", builtWith, parser.Fingerprint())
	}
	return err
}

func printAnswer(cmd *cobra.Command, answer index.Answer) error {
	if wantsJSON(cmd) {
		return printJSON(cmd.OutOrStdout(), answer)
	}
	if len(answer.Results) == 0 {
		cmd.PrintErrln("no sentence of the index is eligible")
	}
	for _, r := range answer.Results {
		if _, err := fmt.Fprintf(cmd.OutOrStdout(), "%.3f\t%s\t%s\n", r.Distance, r.Sentence, r.Key); err != nil {
			return err
		}
	}
	return nil
}
