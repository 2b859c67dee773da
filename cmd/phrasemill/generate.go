package main

import (
	"cmp"
	"context"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/cmd/internal/cli"
	"github.com/phrasemill/phrasemill/generate"
	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
	"github.com/phrasemill/phrasemill/internal/progress"
)

type generateFlags struct {
	request generate.Request // It holds the defaults of each line.
	options generate.Options
	index   string
	split   splitFlags
	parser  *cli.ParserFlags
	runtime *ort.Options
}

func generateCommand() *cobra.Command {
	var f generateFlags
	cmd := &cobra.Command{
		Use:   "generate MODEL [SENTENCE]",
		Short: "Paraphrase sentences with a trained model",
		Long: `Paraphrase sentences with the model folder that train or import wrote.

For a SENTENCE it prints a line for each paraphrase. Without one it reads standard input, and prints
one line for each line: the paraphrases, with tabs between. An unusable line gets an empty one. A
line is a sentence, or a JSON object with "source" and, if wanted, "exemplar", "keywords" and settings
such as "n" and "top_p", which override the flags.

With --build it reads a split of a build, and prints one line for each row, for eval.

--json prints one object for each input, with "paraphrases" or with "error".`,
		Example: `  phrasemill generate model "How can I learn to cook?" --exemplar "What is the best way to travel?"
  phrasemill generate model "How can I learn to cook?" --index out -n 3
  phrasemill generate model --int8 < requests.jsonl > paraphrases.txt
  phrasemill generate model --build out --split test --eval-files test > output.txt`,
		Args: cobra.RangeArgs(1, 2),
		RunE: f.run,
	}
	flags := cmd.Flags()
	r := &f.request
	flags.SortFlags = false
	flags.StringVar(&r.Exemplar, "exemplar", "",
		"a `SENTENCE` whose shape the paraphrase should take, or a tree for a model that reads trees")
	flags.StringVar(&f.index, "index", "",
		"choose exemplars of different shapes from the index in `DIR` where none is given")
	flags.IntVar(&r.Shapes, "shapes", generate.DefaultShapes, "try `N` shapes from the index, and rank their outputs")
	flags.StringSliceVar(&r.Keywords, "keywords", nil, "`LIST` of words that the paraphrase should use, "+
		`with commas between; quote one that holds a comma, as in '"1,200.50",price'`)
	flags.BoolVar(&r.ForceKeywords, "force-keywords", false, "make each keyword appear, with any model")
	flags.StringVar(&f.options.Predictor, "predictor", "", "a `MODEL` that proposes keywords where none are given")
	flags.IntVarP(&r.N, "number", "n", 1, "give up to `N` paraphrases")
	flags.IntVar(&r.Beam, "beam", generate.DefaultBeam, "`WIDTH` of the search; 1 is greedy")
	r.LengthPenalty = flags.Float64("length-penalty", generate.DefaultLengthPenalty,
		"`POWER` of the length that divides a score; more favours longer outputs; 0 with forced keywords")
	flags.IntVar(&r.MaxTokens, "max-tokens", 0,
		"the most `TOKENS` of a paraphrase (default: twice the input's, and 16 more)")
	flags.BoolVar(&r.Sample, "sample", false, "draw paraphrases at random; the next three flags imply it")
	flags.Float64Var(&r.Temperature, "temperature", 0, "`T` divides the logits before a draw (default 1)")
	flags.IntVar(&r.TopK, "top-k", 0, "draw from the `K` likeliest tokens (default: all)")
	flags.Float64Var(&r.TopP, "top-p", 0, "draw from the likeliest tokens that have the share `P` (default 1)")
	flags.Uint64Var(&r.Seed, "seed", 0, "seed of the draws")
	flags.BoolVar(&r.Attention, "attention", false, "with --json, add a KEPN model's attention on the synonyms")
	flags.BoolVar(&f.options.Int8, "int8", false, "compute in 8 bits: faster, and some outputs change")
	flags.BoolVar(&f.options.Verbatim, "verbatim", false,
		"do not fit text to a model of a lower-cased or tokenised corpus")
	flags.IntVar(&f.options.Workers, "workers", 0, "cores to use (default: all)")
	f.split.add(cmd)
	f.parser = cli.AddParserFlags(cmd)
	f.runtime = cli.RuntimeFlags(cmd)
	return cmd
}

// check refuses flags that do not go together, and notes in the request which ones were given.
func (f *generateFlags) check(cmd *cobra.Command, args []string) error {
	given := cmd.Flags().Changed
	switch {
	case f.request.N < 1 || f.request.Beam < 1:
		return fault.Inputf("-n and --beam must be at least 1")
	case f.request.Shapes < 1:
		return fault.Inputf("--shapes must be at least 1")
	case given("temperature") && f.request.Temperature == 0, given("top-p") && f.request.TopP == 0:
		return fault.Inputf("--temperature and --top-p must be over 0; for the likeliest token at each step, " +
			"use --beam 1")
	case f.request.ForceKeywords && len(args) == 2 && len(f.request.Keywords) == 0 && f.options.Predictor == "":
		return fault.Inputf("--force-keywords needs --keywords or --predictor")
	case f.request.Attention && !cli.WantsJSON(cmd):
		return fault.Inputf("--attention needs --json")
	case given("keywords") && f.request.Keywords == nil:
		f.request.Keywords = []string{}
	}
	if !given("length-penalty") {
		f.request.LengthPenalty = nil
	}
	if err := f.split.check(cmd, args, f); err != nil {
		return err
	}
	if err := f.request.Check(); err != nil {
		return err
	}
	return f.runtime.Check()
}

func (f *generateFlags) open(cmd *cobra.Command, args []string) (*generate.Model, error) {
	opts := f.options
	opts.Device = f.runtime.Device
	opts.Library = f.runtime.Library
	opts.Log = cmd.ErrOrStderr()
	if len(args) == 2 {
		// The matrix products of one sentence are too small to gain from more than 8 threads.
		opts.Threads = cmp.Or(opts.Workers, min(runtime.GOMAXPROCS(0), 8))
		opts.Workers = 1
	}
	return generate.Open(cmd.Context(), args[0], opts)
}

func (f *generateFlags) run(cmd *cobra.Command, args []string) (err error) {
	if err := f.check(cmd, args); err != nil {
		return err
	}
	f.options.Parser, err = f.parser.OpenIfNamed(cmd.Context())
	if err != nil {
		return err
	}
	if f.index != "" {
		f.request.Index, err = index.Open(f.index, index.Options{Parser: f.options.Parser})
		if err != nil {
			return err
		}
		defer func() { _ = f.request.Index.Close() }()
		if err := warnOfOtherParser(cmd, f.request.Index, f.options.Parser, "name its parser"); err != nil {
			return err
		}
	}
	model, err := f.open(cmd, args)
	if err != nil {
		return err
	}
	defer func() { _ = model.Close() }()
	if err := f.checkAgainst(model); err != nil {
		return err
	}
	notes := &generationNotes{log: progress.New(cmd.ErrOrStderr())}
	defer notes.warn()
	switch {
	case f.split.build != "":
		return f.split.run(cmd, args[0], model, f.request, notes)
	case len(args) == 2:
		return f.answerSentence(cmd, model, args[1], notes)
	}
	answer := func(ctx context.Context, lines []string) ([]reply, error) { return f.answer(ctx, model, lines, notes) }
	return answerLines(cmd, cmd.InOrStdin(), "standard input", answer)
}

// checkAgainst refuses flags that would make every line unusable with this model.
func (f *generateFlags) checkAgainst(model *generate.Model) error {
	takesExemplar := model.Info().Syntax != ""
	if !takesExemplar && f.index != "" {
		return fault.Inputf("the model was not trained for an exemplar, so it has no use for --index")
	}
	probe := f.request
	probe.Source = "any"
	if takesExemplar && f.index == "" {
		probe.Exemplar = "any"
	}
	return model.Check(probe)
}

func (f *generateFlags) answerSentence(
	cmd *cobra.Command, model *generate.Model, sentence string, notes *generationNotes,
) error {
	request := f.request
	request.Source = sentence
	notes.checkKeywords(sentence, request.Keywords)
	results, err := model.Generate(cmd.Context(), []generate.Request{request})
	if err != nil {
		return err
	}
	r := notes.reply(results[0], "\n")
	if r.err != nil {
		return r.err
	}
	return r.write(cmd.OutOrStdout(), cli.WantsJSON(cmd))
}

// objectStart tells a JSON object, even a broken one, from a sentence such as "{1, 2} is a set".
var objectStart = regexp.MustCompile(`^\{\s*("|'\w+'\s*:|\w+\s*:\s*"|\}$)`)

// answer replies to lines of standard input, each a sentence or a JSON request.
func (f *generateFlags) answer(
	ctx context.Context, model *generate.Model, lines []string, notes *generationNotes,
) ([]reply, error) {
	replies := make([]reply, len(lines))
	var requests []generate.Request
	var lineOf []int // It holds the index in lines of each request.
	for i, line := range lines {
		request := f.request
		if objectStart.MatchString(line) {
			replies[i].err = request.UnmarshalJSON([]byte(line))
		} else {
			request.Source = line
		}
		// A line's own keywords are a JSON list, which no comma splits.
		if slices.Equal(request.Keywords, f.request.Keywords) {
			notes.checkKeywords(request.Source, request.Keywords)
		}
		if replies[i].err == nil {
			requests = append(requests, request)
			lineOf = append(lineOf, i)
		}
	}
	results, err := model.Generate(ctx, requests)
	for k, result := range results {
		replies[lineOf[k]] = notes.reply(result, "\t")
	}
	return replies, err
}

// generationNotes counts what a user would not see in the outputs' text.
type generationNotes struct {
	log          *progress.Log
	splitWarning sync.Once

	mu        sync.Mutex
	unknown   int      // the symbols that the model's vocabulary lacks
	symbols   []string // the first few of those
	inputs    int      // the inputs that had any
	truncated int      // the paraphrases that were cut off
}

// reply counts a result, and returns it as a reply whose text has the separator between paraphrases.
func (n *generationNotes) reply(result generate.Result, separator string) reply {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.unknown += len(result.Unknown)
	n.inputs += min(len(result.Unknown), 1)
	for _, symbol := range result.Unknown {
		if len(n.symbols) < maxWarnings && !slices.Contains(n.symbols, symbol) {
			n.symbols = append(n.symbols, symbol)
		}
	}
	texts := make([]string, len(result.Paraphrases))
	for i, p := range result.Paraphrases {
		texts[i] = p.Text
		if p.Truncated {
			n.truncated++
		}
	}
	return reply{text: strings.Join(texts, separator), json: result, err: result.Err}
}

// warn logs the counts, once all inputs are done.
func (n *generationNotes) warn() {
	if n.unknown > 0 {
		n.log.Printf("warning: symbols that the model's vocabulary lacks and that it could not read: "+
			"%d in %d of the inputs, such as %.20q", n.unknown, n.inputs, n.symbols)
	}
	if n.truncated > 0 {
		n.log.Printf("warning: paraphrases that were cut off at the limit on tokens: %d; --max-tokens sets it",
			n.truncated)
	}
}
