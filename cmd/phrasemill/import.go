package main

import (
	"iter"
	"strings"
	"unicode/utf8"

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
	output, conditions, build, prompt string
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

A published paraphraser takes --conditions none. If its model card puts a task prefix before each sentence,
give that as --prompt, and generate and serve will do so too. The default is the one that the checkpoint's
config.json or recipe.json names, and --prompt '' gives none.

--json prints the model's recipe.`,
		Example: `  phrasemill import checkpoint -o model --conditions tfidf,exemplar --build out
  phrasemill import owner/t5-paraphraser -o model --conditions none --prompt paraphrase:`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0]) },
	}
	cmd.Flags().StringVarP(&flags.output, "output", "o", "", "the model's `FOLDER`")
	cmd.Flags().StringVar(&flags.conditions, "conditions", "", "the `LIST` of conditions that it was trained with")
	cmd.Flags().StringVar(&flags.build, "build", "", "the build in `DIR` that it was trained on")
	cmd.Flags().StringVar(&flags.prompt, "prompt", "",
		"the `TEXT` that it was trained to see before each source, such as paraphrase: (default: its own)")
	return cmd
}

func (f importFlags) run(cmd *cobra.Command, checkpoint string) error {
	if !namesFile(f.output) || f.conditions == "" {
		return fault.Inputf("import needs -o MODEL, and --conditions with the list that the checkpoint was trained " +
			"with, or none")
	}
	if !utf8.ValidString(f.prompt) {
		return fault.Inputf("--prompt %.40q is not UTF-8 text", f.prompt)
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
	recipe.Prompt = model.Recipe.Prompt
	chosen := cmd.Flags().Changed("prompt")
	if chosen {
		recipe.Prompt = strings.TrimSpace(f.prompt)
	}
	if recipe.Prompt != "" && model.Vocabulary.HasWords() {
		return fault.Inputf("%s is a KEPN model, which reads no prompt", checkpoint)
	}
	model.Recipe = recipe
	if err := model.Write(f.output); err != nil {
		return err
	}
	logPrompt(log, model, chosen || own != nil)
	if cli.WantsJSON(cmd) {
		return cli.PrintJSON(cmd.OutOrStdout(), model.Recipe)
	}
	log.Printf("wrote the model %s, with the conditions %s", f.output, set)
	return nil
}

// logPrompt tells what goes before each source. Most T5 paraphrasers name their prompt only in their model card, so
// the lack of one is worth a note, unless the user or a recipe has settled it.
func logPrompt(log *progress.Log, model *modeldir.Model, settled bool) {
	kind := model.Architecture.Type
	switch {
	case model.Recipe.Prompt != "":
		log.Printf("the prompt %q goes before each source", model.Recipe.Prompt)
	case !settled && (kind == "t5" || kind == "mt5"):
		log.Printf("the model has no prompt; if it was trained with a task prefix such as paraphrase:, " +
			"as many T5 models are, import it again with --prompt")
	}
}
