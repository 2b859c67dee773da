package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/cmd/internal/cli"
	"github.com/phrasemill/phrasemill/internal/builds/export"
	"github.com/phrasemill/phrasemill/internal/disk"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/internal/model/modeldir"
	"github.com/phrasemill/phrasemill/internal/model/vocabulary"
	"github.com/phrasemill/phrasemill/internal/progress"
	"github.com/phrasemill/phrasemill/shard"
)

type exportFlags struct {
	split, format, conditions, output string
	tokenizer, saveTokenizer          string
	lexicon                           bool
}

func exportCommand() *cobra.Command {
	var flags exportFlags
	cmd := &cobra.Command{
		Use:   "export DIR",
		Short: "Write the rows of a build as JSON Lines, TSV or Parquet",
		Long: `Write the rows of one split, with all the columns of the shards, in the order of the input.
DIR is an output folder or the folder of one build.

--conditions adds the columns input and output, for training a model elsewhere. It takes none, or at
most one of tfidf, textrank, keybert and at most one of pos, lct, truncated, tree:N, template,
exemplar, exemplar-pos, exemplar-masked.

--tokenizer adds input_ids and labels too. It takes a Hugging Face name or a folder, and adds the
reserved tokens of the conditions to that tokenizer. --save-tokenizer writes the result, which belongs
with the model that is trained on the ids. 'phrasemill import' brings that model back.

TSV is quoted as CSV is, and holds lists as JSON. Text that a spreadsheet could take for a formula
gets an apostrophe in front. JSON Lines and Parquet hold all text unchanged.

--lexicon writes no rows, but the substitutions that 'prepare --synonyms corpus' mined, with their
counts, as a file for 'prepare --thesaurus'.

With -o, --json prints a summary.`,
		Example: `  phrasemill export out | head -1
  phrasemill export out --conditions tfidf,exemplar -o train.parquet
  phrasemill export out --conditions pos --tokenizer google-t5/t5-small --save-tokenizer tokenizer -o train.jsonl
  phrasemill export out --split test --format tsv -o test.tsv`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if flags.lexicon {
				return exportLexicon(cmd, args[0], flags.output)
			}
			return flags.run(cmd, args[0])
		},
	}
	cmd.Flags().StringVar(&flags.split, "split", shard.Train, "train, dev or test")
	cmd.Flags().StringVar(&flags.format, "format", "",
		"jsonl, tsv or parquet (default: by the extension of -o, else jsonl)")
	cmd.Flags().StringVar(&flags.conditions, "conditions", "",
		"add a model's input and output, with this `LIST` of conditions")
	cmd.Flags().StringVar(&flags.tokenizer, "tokenizer", "",
		"add token ids, by the tokenizer of this Hugging Face `NAME` or folder")
	cmd.Flags().StringVar(&flags.saveTokenizer, "save-tokenizer", "",
		"write the tokenizer with the reserved tokens to `FOLDER`")
	cmd.Flags().StringVarP(&flags.output, "output", "o", "", "write to `FILE` instead of standard output")
	cmd.Flags().BoolVar(&flags.lexicon, "lexicon", false, "write the mined synonyms in place of the rows")
	for _, name := range []string{"split", "format", "conditions", "tokenizer", "save-tokenizer"} {
		cmd.MarkFlagsMutuallyExclusive("lexicon", name)
	}
	return cmd
}

// options checks the flags, and returns what they ask of the package export.
func (f exportFlags) options(cmd *cobra.Command) (export.Options, error) {
	opts := export.Options{Format: f.format}
	if opts.Format == "" {
		extension := strings.TrimPrefix(strings.ToLower(filepath.Ext(f.output)), ".")
		switch extension {
		case export.TSV, export.Parquet:
			opts.Format = extension
		case "csv", "xlsx", "gz", "zst", "arrow":
			return opts, fault.Inputf("export writes no .%s files: end the name in .jsonl, .tsv or .parquet, "+
				"or give --format", extension)
		default:
			opts.Format = export.JSONL
		}
	}
	switch {
	case !namesFile(f.output) && cli.WantsJSON(cmd) && opts.Format != export.JSONL:
		return opts, fault.Inputf("--json and --format %s cannot share standard output: add -o FILE", opts.Format)
	case !namesFile(f.output) && opts.Format == export.Parquet && stdoutIsTerminal():
		return opts, fault.Inputf("Parquet is not text: add -o FILE")
	case f.tokenizer == "" && (f.saveTokenizer != "" || cmd.Flags().Changed("tokenizer")):
		return opts, fault.Inputf("give --tokenizer a Hugging Face name or a folder")
	case !cmd.Flags().Changed("conditions"):
		if f.tokenizer != "" {
			opts.Conditions = &conditions.Set{}
		}
		return opts, nil
	}
	set, err := conditions.Parse(f.conditions)
	opts.Conditions = &set
	return opts, err
}

// openSplit opens the build in dir if it has the split.
func openSplit(dir, split string) (*shard.Build, error) {
	if !slices.Contains([]string{shard.Train, shard.Dev, shard.Test}, split) {
		return nil, fault.Inputf("unknown split %q: choose train, dev or test", split)
	}
	build, err := shard.Open(dir)
	switch {
	case err != nil || len(build.Shards(split)) > 0:
		return build, err
	case split == shard.Train:
		err = fault.Inputf("the build in %s has no shards: give one that 'phrasemill prepare' made", dir)
	default:
		err = fault.Inputf("the build in %s has no %s rows: prepare it with --%[2]s INPUT", dir, split)
	}
	return nil, errors.Join(err, build.Close())
}

func (f exportFlags) run(cmd *cobra.Command, dir string) error {
	opts, err := f.options(cmd)
	if err != nil {
		return err
	}
	build, err := openSplit(dir, f.split)
	if err != nil {
		return err
	}
	defer func() { _ = build.Close() }()
	if set := opts.Conditions; set != nil {
		// The rows are rendered as for a model that is trained on this build.
		recipe := modeldir.Recipe{Conditions: set.String()}
		if err := recipe.TrainedOn(build); err != nil {
			return err
		}
		if *set, err = recipe.Set(); err != nil {
			return err
		}
	}
	log := progress.New(cmd.ErrOrStderr())
	if f.tokenizer != "" {
		opts.Vocabulary, err = f.vocabulary(cmd.Context(), build, *opts.Conditions, log)
		if err != nil {
			return err
		}
	}
	// A reader that has seen enough, such as head, is no failure, even under "set -o pipefail".
	signal.Ignore(syscall.SIGPIPE)
	var summary export.Summary
	err = writeOutput(cmd.OutOrStdout(), f.output, func(w io.Writer) (err error) {
		summary, err = export.Write(cmd.Context(), w, build.Rows(f.split), opts)
		return err
	})
	pipeClosed := errors.Is(err, syscall.EPIPE)
	if err != nil && !pipeClosed {
		return err
	}
	if f.split != shard.Train && summary.FromReference > 0 {
		log.Printf("warning: on the %s split, %s", f.split, opts.Conditions.Warning())
	}
	if pipeClosed {
		return nil
	}
	if summary.NoExemplar > 0 {
		log.Printf("%d of %d rows have no exemplar, and %s in its place",
			summary.NoExemplar, summary.Rows, conditions.None)
	}
	if summary.Unknown > 0 {
		log.Printf("%d of %d rows have symbols that the tokenizer lacks, and its unknown token in their place: %q",
			summary.Unknown, summary.Rows, summary.UnknownSymbols)
	}
	if !namesFile(f.output) {
		return nil
	}
	if !cli.WantsJSON(cmd) {
		log.Printf("wrote %d rows to %s", summary.Rows, f.output)
		return nil
	}
	return cli.PrintJSON(cmd.OutOrStdout(), struct {
		Build  string `json:"build"`
		Split  string `json:"split"`
		Format string `json:"format"`
		Output string `json:"output"`
		export.Summary
	}{build.Manifest.ID, f.split, opts.Format, f.output, summary})
}

// vocabulary returns the tokenizer with the reserved tokens, and saves it if asked to. They come from
// the training rows whatever the split, so that all splits have the same ids.
func (f exportFlags) vocabulary(
	ctx context.Context, build *shard.Build, set conditions.Set, log *progress.Log,
) (*vocabulary.Vocabulary, error) {
	v, err := modeldir.Tokenizer(ctx, f.tokenizer, log)
	if err != nil {
		return nil, err
	}
	reserved, err := vocabulary.Reserved(set, build.Rows(shard.Train))
	if err != nil {
		return nil, err
	}
	v, _, err = v.Extend(reserved)
	if err != nil || f.saveTokenizer == "" {
		return v, err
	}
	return v, saveTokenizer(v, f.saveTokenizer)
}

func saveTokenizer(v *vocabulary.Vocabulary, dir string) error {
	if _, err := os.Stat(filepath.Join(dir, "config.json")); err == nil {
		return fault.Inputf("--save-tokenizer %s holds a model, whose own tokenizer would be lost: "+
			"choose another folder", dir)
	}
	if err := disk.OutsideBuilds(dir); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fault.Inputf("--save-tokenizer: %w", err)
	}
	for name, data := range v.Files() {
		if err := writeFile(filepath.Join(dir, name), data); err != nil {
			return err
		}
	}
	return nil
}
