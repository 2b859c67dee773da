package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/cmd/internal/cli"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/metrics"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
	"github.com/phrasemill/phrasemill/internal/progress"
)

// maxBootstrap is far more samples than two decimals need.
const maxBootstrap = 1_000_000

type evalFlags struct {
	files                    evalFiles
	metricNames              []string
	profile, lang, thesaurus string
	config                   metrics.Config
	bert                     metrics.BERTConfig
	parser                   *cli.ParserFlags
	runtime                  *ort.Options

	perRow, byLength    bool
	lengthStep, samples int
	seed                uint64
}

func evalCommand() *cobra.Command {
	var f evalFlags
	names := metrics.Names(metrics.All)
	cmd := &cobra.Command{
		Use:   "eval --hyp FILE --ref FILE",
		Short: "Score paraphrases against references",
		Long: `Score a model's outputs. All files have one row a line, and one of them may be - for standard input.

For several references, repeat --ref or put tabs between them. BLEU then counts against all of a row's
references, as sacrebleu does, and each other metric takes the one that scores best.

Without --metrics, eval gives each score that the files allow, but for bertscore, which needs a
download, and synonyms and unknown, which are for KEPN. Their own flags add those, and so does
"--metrics all". The metrics are:

  ` + strings.Join(names[:9], " ") + "\n  " + strings.Join(names[9:], " ") + `

The paper profile is the recipe behind the published tables of ParaNMT-small and QQP-Pos. The
standard profile has the defaults of sacrebleu and rouge-score.`,
		Example: `  phrasemill eval --hyp output.txt --ref test.ref --src test.src
  phrasemill eval --hyp output.txt --ref test.ref --metrics bleu,rouge --profile standard --json
  phrasemill eval --hyp output.txt --ref first.ref --ref second.ref
  phrasemill eval --hyp output.txt --ref test.ref --src test.src --by-length`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	f.files.addFlags(cmd)
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&f.metricNames, "metrics", nil, "`LIST` of metrics, or all")
	flags.StringVar(&f.profile, "profile", "paper", "paper or standard")
	flags.StringVar(&f.lang, "lang", "", "en or zh (default: by the letters of the references)")
	flags.BoolVar(&f.perRow, "per-row", false, "add the scores of each row")
	flags.BoolVar(&f.byLength, "by-length", false, "add scores by the length of the source")
	flags.IntVar(&f.lengthStep, "length-step", 5, "`TOKENS` in each range of --by-length")
	flags.IntVar(&f.samples, "bootstrap", 1000, "`SAMPLES` for the 95% confidence intervals; 0 for no intervals")
	flags.Uint64Var(&f.seed, "seed", 1, "seed of the bootstrap")
	flags.IntVar(&f.config.TreeDepth, "tree-depth", 0, "compare only the top `LEVELS` of trees, with ROOT as the first")
	flags.StringVar(&f.thesaurus, "thesaurus", "",
		"`FILE` in which to look up the sources' synonyms (default: the embedded one)")
	flags.StringSliceVar(&f.config.Unknown, "unknown-tokens", []string{"<unk>", "[UNK]"},
		"`LIST` of spellings of the unknown word")
	flags.StringVar(&f.bert.Model, "bertscore-model", "",
		"folder or Hugging Face `NAME` (default FacebookAI/roberta-large; for Chinese google-bert/bert-base-chinese)")
	flags.IntVar(&f.bert.Layer, "bertscore-layer", 0, "`LAYER` of the model (default: the bert-score package's)")
	flags.BoolVar(&f.bert.PrefixSpace, "bertscore-prefix-space", false,
		"put a space before each text, as bert-score does on transformers 4")
	flags.IntVar(&f.config.Workers, "workers", 0, "cores to use (default: all)")
	f.parser = cli.AddParserFlags(cmd)
	f.runtime = cli.RuntimeFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("synonyms", "thesaurus")
	return cmd
}

func (f *evalFlags) check() error {
	switch {
	case f.profile != "paper" && f.profile != "standard":
		return fault.Inputf("unknown profile %q: choose paper or standard", f.profile)
	case f.lang != "" && f.lang != "en" && f.lang != "zh":
		return fault.Inputf("unknown language %q: choose en or zh", f.lang)
	case f.byLength && f.files.source == "":
		return fault.Inputf("--by-length needs the sources: add --src FILE")
	case f.lengthStep < 1:
		return fault.Inputf("--length-step must be 1 or more")
	case f.samples < 0 || f.samples > maxBootstrap:
		return fault.Inputf("--bootstrap must be from 0 to %d", maxBootstrap)
	case f.config.TreeDepth < 0 || f.config.Workers < 0:
		return fault.Inputf("--tree-depth and --workers cannot be negative")
	}
	return f.runtime.Check()
}

func (f *evalFlags) run(cmd *cobra.Command) error {
	if err := f.check(); err != nil {
		return err
	}
	ctx := cmd.Context()
	log := progress.New(cmd.ErrOrStderr())
	rows, err := f.files.read(cmd.InOrStdin())
	if err != nil {
		return err
	}
	lang := cmp.Or(f.lang, languageOf(rows))
	f.config.Standard = f.profile == "standard"
	f.config.Chinese = lang == "zh"
	f.config.Log = log
	chosen, err := f.chooseMetrics(lang == "en")
	if err != nil {
		return err
	}
	needs := metrics.Needs(chosen)
	if needs&metrics.Model != 0 {
		f.bert.Chinese = f.config.Chinese
		f.bert.Runtime = *f.runtime
		f.bert.Runtime.Log = log
		f.config.BERT, err = metrics.OpenBERT(ctx, f.bert)
		if err != nil {
			return err
		}
		defer func() { _ = f.config.BERT.Close() }()
	}
	if err := f.analyse(ctx, rows, needs); err != nil {
		return err
	}
	result, err := metrics.Score(ctx, rows, chosen, f.config)
	if err != nil {
		return err
	}
	if bert := f.config.BERT; bert != nil && bert.Cut() > 0 {
		log.Printf("warning: BERTScore read only the start of %d texts that are too long for its model", bert.Cut())
	}
	summary, err := f.summarise(ctx, rows, chosen, result)
	if err != nil {
		return err
	}
	return summary.print(cmd)
}

// chooseMetrics returns the metrics that --metrics names, or else those that the files allow.
func (f *evalFlags) chooseMetrics(english bool) ([]*metrics.Metric, error) {
	var names []string
	all := false
	for _, name := range f.metricNames {
		name = strings.TrimSpace(name)
		if name == "all" {
			all = true
		} else {
			names = append(names, name)
		}
	}
	named, err := metrics.Named(names...)
	if err != nil {
		return nil, err
	}
	// These metrics are not among the defaults, unless one of their own flags is given.
	forKEPN := f.files.synonyms != "" || f.thesaurus != ""
	optional := map[string]bool{"bertscore": f.bert == metrics.BERTConfig{}, "synonyms": !forKEPN, "unknown": !forKEPN}
	var chosen []*metrics.Metric
	for _, m := range metrics.All {
		missing := f.missingInput(m, english)
		if missing != "" && slices.Contains(named, m) {
			return nil, fault.Inputf("the metric %s needs %s", m.Name, missing)
		}
		byDefault := len(f.metricNames) == 0 && !optional[m.Name]
		if missing == "" && (all || byDefault || slices.Contains(named, m)) {
			chosen = append(chosen, m)
		}
	}
	return chosen, nil
}

// missingInput says which flag a metric needs and lacks, or returns "". Trees can be made for English text, and for
// Chinese with a parser of the user's.
func (f *evalFlags) missingInput(m *metrics.Metric, english bool) string {
	files := &f.files
	canParse, toParse := english, "English text (--lang en)"
	if f.config.Chinese {
		canParse = f.parser.Named()
		toParse = "a Chinese parser (--parser corenlp)"
	}
	for _, input := range []struct {
		need   metrics.Need
		have   bool
		advice string
	}{
		{metrics.Source, files.source != "", "--src FILE"},
		{metrics.Exemplar, files.exemplar != "", "--exemplar FILE"},
		{metrics.ExemplarTree, cmp.Or(files.exemplar, files.exemplarTrees) != "",
			"--exemplar FILE or --exemplar-trees FILE"},
		{metrics.Labels, files.outputLabels != "", "--hyp-labels FILE and --ref-labels FILE"},
		{metrics.Keywords, files.keywords != "", "--keywords FILE"},
		{metrics.OutputTree, canParse || files.outputTrees != "", toParse + " or --hyp-trees FILE"},
		{metrics.ReferenceTree, canParse || files.referenceTrees != nil, toParse + " or --ref-trees FILE"},
		{metrics.ExemplarTree, canParse || files.exemplarTrees != "", toParse + " or --exemplar-trees FILE"},
		{metrics.Synonyms, english || f.config.Chinese || files.synonyms != "", "English or Chinese text, or --synonyms FILE"},
	} {
		if m.Needs&input.need != 0 && !input.have {
			return input.advice
		}
	}
	return ""
}
