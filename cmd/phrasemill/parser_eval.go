package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/cmd/internal/cli"
	"github.com/phrasemill/phrasemill/internal/lang/treebank"
	"github.com/phrasemill/phrasemill/syntax"
)

type parserScores struct {
	F1        float64 `json:"f1"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	Exact     float64 `json:"exact_match"`
	Tags      float64 `json:"pos_accuracy"`
	Sentences int     `json:"sentences"`
	Tokens    int     `json:"tokens"`
}

func scoresOf(s treebank.Score) *parserScores {
	return &parserScores{s.F1(), s.Precision(), s.Recall(), s.ExactMatch(), s.TagAccuracy(), s.Sentences, s.Tokens}
}

type parserEvalFlags struct {
	parser *cli.ParserFlags
	lower  bool
	trees  string
}

func parserEvalCommand() *cobra.Command {
	var flags parserEvalFlags
	cmd := &cobra.Command{
		Use:   "eval TREEBANK...",
		Short: "Score a parser against gold trees",
		Long: `Parse the words of gold trees, and print labelled bracket F1 and the accuracy of the tags.
A TREEBANK is a file of trees, plain or gzip, or a folder of such files.

Brackets are counted as evalb does: without the root, punctuation, traces, function tags and NML, and
with PRT equal to ADVP.`,
		Example: `  phrasemill parser eval treebanks/dev --lower
  phrasemill parser eval gold.trees --parser-model my.parser
  phrasemill parser eval gold.trees --trees other-parser.trees`,
		Args: cobra.MinimumNArgs(1),
		RunE: flags.run,
	}
	flags.parser = cli.AddParserFlags(cmd)
	cmd.Flags().BoolVar(&flags.lower, "lower", false, "give the parser the words in lower case")
	cmd.Flags().StringVar(&flags.trees, "trees", "", "score the trees in `FILE` instead of running a parser")
	for _, other := range []string{"lower", "parser", "parser-model", "corenlp-url"} {
		cmd.MarkFlagsMutuallyExclusive("trees", other)
	}
	return cmd
}

func (f *parserEvalFlags) run(cmd *cobra.Command, paths []string) error {
	gold, err := treebank.ReadGold(paths...)
	if err != nil {
		return err
	}
	score, err := f.score(cmd, gold)
	if err != nil {
		return err
	}
	if cli.WantsJSON(cmd) {
		return cli.PrintJSON(cmd.OutOrStdout(), scoresOf(score))
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), score)
	return err
}

func (f *parserEvalFlags) score(cmd *cobra.Command, gold treebank.Gold) (treebank.Score, error) {
	if f.trees == "" {
		parser, err := f.parser.Open(cmd.Context())
		if err != nil {
			return treebank.Score{}, err
		}
		return gold.Evaluate(cmd.Context(), parser, f.lower)
	}
	var trees []*syntax.Tree
	for entry, err := range treebank.Read(f.trees) {
		if err != nil {
			return treebank.Score{}, err
		}
		trees = append(trees, entry.Tree)
	}
	return gold.Compare(trees)
}
