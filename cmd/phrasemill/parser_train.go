package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/cmd/internal/cli"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/spanparser"
	"github.com/phrasemill/phrasemill/internal/lang/treebank"
	"github.com/phrasemill/phrasemill/internal/progress"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/parse/english"
)

type parserTrainFlags struct {
	output, vectors string
	dev             []string
	training        spanparser.Training
}

func parserTrainCommand() *cobra.Command {
	var flags parserTrainFlags
	cmd := &cobra.Command{
		Use:   "train TREEBANK... -o MODEL",
		Short: "Train a tagger and parser on trees in Penn brackets",
		Long: `Train a tagger and parser. A TREEBANK is a file of trees, plain or gzip, or a folder of such files.
Name one several times to give it more weight.

Case and final punctuation are dropped at random, so the model reads text with and without them.
MODEL is replaced after each epoch. Use it with --parser-model.`,
		Example: `  phrasemill parser train treebanks/train -o my.parser
  phrasemill parser train gold.trees gold.trees silver.trees.gz --dev held-out.trees --epochs 8 -o my.parser`,
		Args: cobra.MinimumNArgs(1),
		RunE: flags.run,
	}
	cmd.Flags().StringVarP(&flags.output, "output", "o", "", "write the model to `FILE`")
	cmd.Flags().StringArrayVar(&flags.dev, "dev", nil, "score each epoch on this `TREEBANK`, in lower case")
	cmd.Flags().StringVar(&flags.vectors, "vectors", "",
		"`FILE` of word vectors in GloVe's text format, with 96 numbers a word")
	cmd.Flags().IntVar(&flags.training.Epochs, "epochs", 12, "passes over the trees")
	cmd.Flags().Uint64Var(&flags.training.Seed, "seed", 1, "seed of the first weights and of the order")
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	return cmd
}

func (f *parserTrainFlags) run(cmd *cobra.Command, paths []string) error {
	if f.training.Epochs < 1 {
		return fault.Inputf("--epochs is %d; it must be 1 or more", f.training.Epochs)
	}
	info, err := os.Stat(f.output)
	if !namesFile(f.output) || (err == nil && !info.Mode().IsRegular()) {
		return fault.Inputf("-o %s: name a file, which each epoch replaces", f.output)
	}
	// A wrong path must not cost an epoch.
	if _, err := outputTarget(f.output); err != nil {
		return err
	}
	log := progress.New(cmd.ErrOrStderr())
	if err := f.readVectors(); err != nil {
		return err
	}
	var dev treebank.Gold
	if len(f.dev) > 0 {
		dev, err = treebank.ReadGold(f.dev...)
		if err != nil {
			return err
		}
	}
	bank, err := readTrainingTrees(log, paths)
	if err != nil {
		return err
	}
	task := log.Start("train", "trees", int64(f.training.Epochs)*int64(bank.Len()))
	f.training.Progress = task.Add
	f.training.Epoch = func(epoch int, loss float64, file []byte) error {
		if err := writeFile(f.output, file); err != nil {
			return err
		}
		return f.reportEpoch(cmd, log, dev, epoch, loss)
	}
	if err := spanparser.Train(cmd.Context(), bank, f.training); err != nil {
		return err
	}
	task.Done()
	return nil
}

func (f *parserTrainFlags) readVectors() error {
	if f.vectors == "" {
		return nil
	}
	file, err := os.Open(f.vectors)
	if err != nil {
		return fault.Inputf("--vectors: %w", err)
	}
	defer func() { _ = file.Close() }()
	f.training.Vectors, err = spanparser.ReadVectors(f.vectors, file)
	return err
}

func readTrainingTrees(log *progress.Log, paths []string) (*spanparser.Treebank, error) {
	var bank spanparser.Treebank
	var skipped []string // It holds the file and line of each tree that is left out.
	for entry, err := range treebank.Read(paths...) {
		if err != nil {
			return nil, err
		}
		if !treebank.Tidy(entry.Tree) || len(entry.Tree.Leaves()) > parse.MaxTokens || !bank.Add(entry.Tree) {
			skipped = append(skipped, entry.Place)
		}
	}
	if len(skipped) > 0 {
		log.Printf("left out %d trees with an empty phrase, only markup or over %d words; the first is at %s",
			len(skipped), parse.MaxTokens, skipped[0])
	}
	if bank.Len() == 0 {
		return nil, fault.Inputf("there are no trees to train on")
	}
	return &bank, nil
}

func (f *parserTrainFlags) reportEpoch(
	cmd *cobra.Command, log *progress.Log, dev treebank.Gold, epoch int, loss float64,
) error {
	report := struct {
		Epoch int           `json:"epoch"`
		Loss  float64       `json:"loss"`
		Dev   *parserScores `json:"dev,omitempty"`
	}{Epoch: epoch, Loss: loss}
	note := ""
	if dev != nil {
		parser, err := english.LoadParser(f.output)
		if err != nil {
			return err
		}
		score, err := dev.Evaluate(cmd.Context(), parser, true)
		if err != nil {
			return err
		}
		report.Dev = scoresOf(score)
		note = "; " + score.String()
	}
	log.Printf("epoch %d of %d: loss %.4f%s", epoch, f.training.Epochs, loss, note)
	if cli.WantsJSON(cmd) {
		return cli.PrintJSON(cmd.OutOrStdout(), report)
	}
	return nil
}
