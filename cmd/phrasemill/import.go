package main

import (
	"iter"
	"strings"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/cmd/internal/cli"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/internal/model/modeldir"
	"github.com/phrasemill/phrasemill/internal/model/vocabulary"
	"github.com/phrasemill/phrasemill/internal/progress"
	"github.com/phrasemill/phrasemill/shard"
)

type importFlags struct {
	output, conditions, build string
}

func importCommand() *cobra.Command {
	var flags importFlags
	cmd := &cobra.Command{
		Use:   "import CHECKPOINT -o MODEL --conditions LIST",
		Short: "Make a model folder of a checkpoint that was fine-tuned elsewhere",
		Long: `Make a model folder, for generate and serve, of a checkpoint that was fine-tuned on the rows of
'phrasemill export --conditions LIST'. CHECKPOINT is a folder that transformers saved, with its tokenizer,
or a Hugging Face name. It is left as it is.

--conditions must be the list that the rows were exported with. --build names the build that they came
from. With it the model knows its parser, and whether its text was in lower case or tokenised.

--json prints the model's recipe.`,
		Example: `  phrasemill import checkpoint -o model --conditions tfidf,exemplar --build out`,
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0]) },
	}
	cmd.Flags().StringVarP(&flags.output, "output", "o", "", "the model's `FOLDER`")
	cmd.Flags().StringVar(&flags.conditions, "conditions", "", "the `LIST` of conditions that it was trained with")
	cmd.Flags().StringVar(&flags.build, "build", "", "the build in `DIR` that it was trained on")
	return cmd
}

func (f importFlags) run(cmd *cobra.Command, checkpoint string) error {
	if !namesFile(f.output) || f.conditions == "" {
		return fault.Inputf("import needs -o MODEL, and --conditions with the list that the checkpoint was trained " +
			"with, or none")
	}
	set, err := conditions.Parse(f.conditions)
	if err != nil {
		return err
	}
	if err := modeldir.Writable(f.output); err != nil {
		return err
	}
	recipe := modeldir.Recipe{Task: modeldir.Paraphrase, Conditions: set.String()}
	// A model folder that was changed on purpose still has its task, language and style.
	own, _ := modeldir.ReadRecipe(checkpoint)
	if own != nil && own.Conditions == recipe.Conditions {
		recipe = *own
	}
	recipe.Base = checkpoint
	recipe.Training = nil
	var rows iter.Seq2[shard.Row, error]
	if f.build != "" {
		build, err := openSplit(f.build, shard.Train)
		if err != nil {
			return err
		}
		defer func() { _ = build.Close() }()
		if err := recipe.TrainedOn(build); err != nil {
			return err
		}
		rows = build.Rows(shard.Train)
	}
	if set.Syntax == conditions.ExemplarMasked && recipe.CommonWords == nil {
		return fault.Inputf("the condition %s needs --build, whose commonest words a masked exemplar keeps", set.Syntax)
	}
	if set, err = recipe.Set(); err != nil {
		return err
	}
	needed, err := vocabulary.Used(set, rows)
	if err != nil {
		return err
	}
	log := progress.New(cmd.ErrOrStderr())
	model, err := modeldir.Pretrained(cmd.Context(), checkpoint, log)
	if err != nil {
		return err
	}
	if model.Architecture.Synonyms && recipe.MaxSynonyms == 0 {
		return fault.Inputf("%s is a KEPN model, which can be imported only with its recipe.json and --conditions none",
			checkpoint)
	}
	if lacking := model.Lacks(needed); len(lacking) > 0 {
		return fault.Inputf("%s cannot have been trained with the conditions %s: "+
			"its tokenizer or its embeddings lack the reserved tokens %.200s\n"+
			"Check --conditions. To fine-tune, export with --tokenizer and --save-tokenizer, "+
			"resize the model's embeddings to that tokenizer, and save the two together",
			checkpoint, set, strings.Join(lacking, " "))
	}
	model.Recipe = recipe
	if err := model.Write(f.output); err != nil {
		return err
	}
	if cli.WantsJSON(cmd) {
		return cli.PrintJSON(cmd.OutOrStdout(), model.Recipe)
	}
	log.Printf("wrote the model %s, with the conditions %s", f.output, set)
	return nil
}
