package main

import (
	"cmp"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/augment"
	"github.com/phrasemill/phrasemill/cmd/internal/cli"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
)

type augmentFlags struct {
	config     augment.Config
	balance    string
	minMeaning float64
	runtime    *ort.Options
}

const augmentHelp = `Write each row of FILE to OUT, followed by up to N paraphrases of it that carry its other columns.
New rows also get augmented_from, the number of their row, and meaning, a score from 0 to 1.

FILE is a table with a column of English text, plain lines, or - for standard input. OUT ends in .csv,
.tsv, .jsonl, .json, .parquet, .xlsx or .txt, or is - for JSON Lines on standard output.

Slots such as [value](slot), placeholders such as {x} and %s, numbers, times, names and URLs stay as they
are. A paraphrase that changes the meaning, or is nearer to another label's rows, is dropped, so a row may
get fewer than N. The summary says why.

It needs no training. The first run downloads up to 700 MB of models. A run that was stopped or killed
goes on from OUT.partial when the same command is given again.`

func augmentCommand() *cobra.Command {
	var f augmentFlags
	cmd := &cobra.Command{
		Use:   "augment FILE -o OUT",
		Short: "Make more rows like those of a labelled file",
		Long:  augmentHelp,
		Example: `  phrasemill augment intents.csv -o more.csv -n 3
  phrasemill augment faq.xlsx -o more.xlsx --text-column question --balance topic --protect 'Acme \w+'
  phrasemill augment intents.csv -o more.csv --endpoint http://127.0.0.1:8080/v1`,
		Args: cobra.ExactArgs(1),
		RunE: f.run,
	}
	flags, c := cmd.Flags(), &f.config
	flags.SortFlags = false
	flags.StringVarP(&c.Output, "output", "o", "", "the `FILE` to write")
	flags.IntVarP(&c.N, "n", "n", 0, "new rows for each row, up to 20 (default 3, or with --balance as many as it takes)")
	flags.StringVar(&c.TextColumn, "text-column", "", "the `NAME` or number of the sentences' column (default text)")
	flags.StringVar(&c.LabelColumn, "label-column", "",
		"the `NAME` of the labels' column (default: label, intent, category or class)")
	flags.StringVar(&f.balance, "balance", "", "only fill up the rare labels of this `COLUMN`, to the size of the commonest")
	flags.StringArrayVar(&c.Protect, "protect", nil, "keep what this `REGEXP` matches too; may be given several times")
	flags.Float64Var(&f.minMeaning, "min-meaning", 0.7, "drop a paraphrase with a lower `score`")
	flags.Uint64Var(&c.Seed, "seed", 0, "the same seed gives the same rows")
	flags.BoolVar(&c.GuardFormulas, "guard-formulas", false,
		"in CSV and TSV, put ' before a value that a spreadsheet would take for a formula")
	flags.StringVar(&c.Model, "model", "", "take paraphrases from this `MODEL`: a folder, or a Hugging Face name")
	flags.StringVar(&c.Prompt, "prompt", "", "the model's task prefix, a `TEXT` such as 'paraphrase:'")
	flags.StringVar(&c.Endpoint, "endpoint", "",
		"take paraphrases from the OpenAI-compatible server at this `URL`, with the key in $OPENAI_API_KEY")
	flags.StringVar(&c.EndpointModel, "endpoint-model", "", "the `NAME` of a model on that server")
	flags.IntVar(&c.Concurrency, "concurrency", 0, "send it at most `N` requests at once (default 4)")
	flags.IntVar(&c.Workers, "workers", 0, "use `N` cores (default: all)")
	cli.AddTableFlags(flags, &c.Reading)
	f.runtime = cli.RuntimeFlags(cmd)
	return cmd
}

func (f *augmentFlags) run(cmd *cobra.Command, args []string) error {
	c := f.config
	switch {
	case c.Output == "":
		return fault.Inputf("augment needs -o OUT, such as -o more.csv")
	case c.N == 0 && cmd.Flags().Changed("n"):
		return fault.Inputf("-n must be at least 1")
	case f.balance != "" && c.LabelColumn != "" && f.balance != c.LabelColumn:
		return fault.Inputf("--balance names the labels' column, so leave out --label-column")
	}
	c.Input, c.Stdin, c.Stdout, c.Log = args[0], cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
	c.Balance, c.LabelColumn = f.balance != "", cmp.Or(f.balance, c.LabelColumn)
	c.MinMeaning, c.Device, c.Library = &f.minMeaning, f.runtime.Device, f.runtime.Library
	return untilPipeCloses(func() error {
		summary, err := augment.Run(cmd.Context(), c)
		if err != nil {
			return err
		}
		if c.Output == "-" {
			cmd.SetOut(cmd.ErrOrStderr())
		}
		if cli.WantsJSON(cmd) {
			return cli.PrintJSON(cmd.OutOrStdout(), summary)
		}
		var p page
		p.augmentSummary(summary)
		return p.Print(cmd)
	})
}

var shortfalls = map[string]string{
	"protected":     "the candidates changed a slot, number or name",
	"same":          "the candidates repeated a row",
	"meaning":       "the candidates changed the meaning",
	"label":         "the candidates were nearer to another label",
	"no_candidates": "there were too few candidates",
	"bad_row":       "the row could not be used; the log has its line",
}

func (p *page) augmentSummary(s augment.Summary) {
	p.Linef("Read %s, and added %d of the %d that were asked for.", cli.Plural(s.Rows, "row"), s.Added, s.Asked)
	if s.ShortRows > 0 {
		p.Linef("%s fell short. These new rows are missing:", cli.Plural(s.ShortRows, "row"))
	}
	for _, reason := range slices.Sorted(maps.Keys(s.Missing)) {
		p.Linef("%6d  because %s", s.Missing[reason], shortfalls[reason])
	}
}
