// Package generate paraphrases sentences with a trained model, in the shape of an exemplar and with
// keywords if the model was trained for them.
package generate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/internal/model/decode"
	"github.com/phrasemill/phrasemill/internal/model/modeldir"
	"github.com/phrasemill/phrasemill/internal/model/rerank"
	"github.com/phrasemill/phrasemill/internal/model/vocabulary"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
	"github.com/phrasemill/phrasemill/internal/progress"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/synonyms"
)

// Options are the settings of Open.
type Options struct {
	// Int8 rounds weights and activations to 8 bits, which is faster and changes some outputs.
	Int8 bool
	// Predictor is the folder of a keyword predictor, for requests that bring no keywords.
	Predictor string
	// Parser analyses sentences for a model that reads tags, trees or synonyms. If it is nil or
	// english.NewParser's, it is the embedded one of the model's language, in the release that made its build.
	Parser parse.Parser
	// Verbatim turns off the fitting of text to a model whose corpus was in lower case or tokenised:
	// input is read as it is given, and output is returned as the model wrote it.
	Verbatim bool

	// Workers is the number of batches that run at once, and Threads the cores that each takes. One
	// thread gives the most sentences a second, and more give a lone sentence sooner. The defaults are one
	// thread, and as many workers as fill the cores.
	Workers int
	Threads int

	// Device is "cpu" or "cuda". Empty means "cpu".
	Device string
	// Library is ONNX Runtime's shared library or its folder. If it is empty, one is found or fetched.
	Library string
	// Log takes warnings and progress. It may be nil.
	Log io.Writer
}

// These are the settings that errors of Open name.
const (
	settingParser         fault.Setting = "a CoreNLP parser in generate.Options.Parser"
	settingTrainPredictor fault.Setting = "train.Run and its PredictKeywords"
)

// Info says what a model is and what it takes.
type Info struct {
	Architecture string `json:"architecture"`
	// Language is "en" or "zh", or empty for a model that was imported without a build.
	Language string `json:"language,omitempty"`
	// Keywords and Syntax name the conditions that it was trained for, such as "tfidf" and "exemplar".
	// If Keywords is empty a request may bring keywords only to force them, and if Syntax is empty it
	// may bring no exemplar.
	Keywords string `json:"keywords"`
	Syntax   string `json:"syntax"`
	// NeedsExemplar says that each request must bring an Exemplar or an Index.
	NeedsExemplar bool `json:"needs_exemplar"`
	// Predictor says that keywords are proposed for a request that has none.
	Predictor bool `json:"predictor"`
	// MaxTokens limits the model's whole input.
	MaxTokens int  `json:"max_tokens"`
	Int8      bool `json:"int8"`
	// Synonyms says that the model attends to synonyms, so that a request may ask for its Attention.
	Synonyms bool `json:"synonyms"`
}

// Model is an open model. It is safe for concurrent use, and calls that overlap share its cores.
type Model struct {
	*network
	// predictor is nil if there is none.
	predictor *network
	// analyser is nil if the model reads no tags, trees or synonyms.
	analyser *language.Analyser
	opts     Options
}

// network is a model folder that is loaded into the runtime.
type network struct {
	architecture string
	recipe       modeldir.Recipe
	set          conditions.Set
	maxTokens    int
	vocabulary   *vocabulary.Vocabulary
	decoder      *decode.Decoder
	// These are nil unless the model reads synonyms.
	thesaurus synonyms.Thesaurus
	inspector *decode.Inspector
	// reranker is nil unless those synonyms were weighed in context.
	reranker *rerank.Reranker
}

// Open loads the model folder that training or importing wrote.
func Open(ctx context.Context, dir string, opts Options) (*Model, error) {
	if opts.Workers < 0 || opts.Threads < 0 {
		return nil, fault.Inputf("the numbers of workers and threads cannot be negative")
	}
	if opts.Int8 && opts.Device == "cuda" {
		return nil, fault.Inputf("int8 is for processors: use it with the device cpu")
	}
	// The runtime makes its own copy of the weights, and ours is as large.
	defer debug.FreeOSMemory()
	paraphraser, err := load(ctx, dir, modeldir.Paraphrase, opts)
	if err != nil {
		return nil, err
	}
	m := &Model{network: paraphraser, opts: opts}
	if err := m.openAnalyser(dir); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	if err := m.openPredictor(ctx, dir); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// openAnalyser gives the model in dir an analyser, if it reads tags, trees or synonyms.
func (m *Model) openAnalyser(dir string) (err error) {
	readsTags := m.set.Syntax == conditions.POS || m.set.Syntax == conditions.Template
	readsTrees := m.set.ReadsTree()
	if !readsTags && !readsTrees && m.thesaurus == nil {
		return nil
	}
	m.analyser, err = m.recipe.Language.AnalyserFor(m.recipe.Parser, m.opts.Parser)
	if err != nil {
		return err
	}
	if readsTrees && !m.analyser.HasTrees() {
		const message = "the model in %s reads trees, and its language has no embedded parser: give %s"
		return fault.Inputf(message, dir, settingParser)
	}
	if trained := m.recipe.Parser; trained != "" && trained != m.analyser.Fingerprint() {
		progress.New(m.opts.Log).Printf("warning: the model learnt from sentences that %s analysed, "+
			"and new ones go to %s, so it may do less well", trained, m.analyser.Fingerprint())
	}
	return nil
}

// openPredictor gives the model in dir the keyword predictor of its options, if they have one.
func (m *Model) openPredictor(ctx context.Context, dir string) (err error) {
	if m.opts.Predictor == "" {
		return nil
	}
	if m.set.Keywords == "" {
		const message = "the model in %s was not trained for keywords, so it has no use for a keyword predictor"
		return fault.Inputf(message, dir)
	}
	m.predictor, err = load(ctx, m.opts.Predictor, modeldir.Keywords, m.opts)
	if err != nil {
		return err
	}
	if other := m.predictor.recipe.Language; !m.hasLanguage(string(other)) {
		return fault.Inputf("the model's language is %s, and the predictor's is %s", m.recipe.Language, other)
	}
	if predicts := m.predictor.set.Keywords; predicts != m.set.Keywords {
		progress.New(m.opts.Log).Printf("warning: the model learnt from %s keywords, "+
			"and the predictor proposes %s keywords", m.set.Keywords, predicts)
	}
	return nil
}

// hasLanguage reports whether the model has a language, or either is not known.
func (n *network) hasLanguage(lang string) bool {
	return n.recipe.Language == "" || lang == "" || string(n.recipe.Language) == lang
}

// load opens a model folder that must have been trained for the task.
func load(ctx context.Context, dir, task string, opts Options) (*network, error) {
	folder, err := modeldir.Open(dir)
	switch {
	case err != nil:
		return nil, err
	case folder.Recipe.Task != task && task == modeldir.Keywords:
		const message = "the model in %s is no keyword predictor: make one with %s"
		return nil, fault.Inputf(message, dir, settingTrainPredictor)
	case folder.Recipe.Task != task:
		const message = "the model in %s predicts keywords: give it as the predictor of a model that paraphrases"
		return nil, fault.Inputf(message, dir)
	}
	a := folder.Architecture
	n := &network{architecture: a.Type, recipe: folder.Recipe, vocabulary: folder.Vocabulary}
	n.maxTokens = min(a.Longest, cmp.Or(folder.Recipe.MaxTokens, a.Longest))
	n.set, err = n.recipe.Set()
	if err != nil {
		return nil, fmt.Errorf("the recipe in %s: %w", dir, err)
	}
	runtime := ort.Options{Library: opts.Library, Device: opts.Device, Threads: opts.Threads}
	runtime.Log = progress.New(opts.Log)
	options := decode.Options{Tokens: n.vocabulary, Int8: opts.Int8, Workers: opts.Workers, Runtime: runtime}
	n.decoder, err = decode.Open(ctx, a, folder.Weights, options)
	if err != nil {
		return nil, err
	}
	if !a.Synonyms {
		return n, nil
	}
	n.thesaurus, err = synonyms.Decode(folder.Thesaurus)
	if err != nil {
		return nil, errors.Join(fault.Inputf("the thesaurus of the model %s: %v", dir, err), n.decoder.Close())
	}
	n.inspector, err = decode.OpenInspector(ctx, a, folder.Weights, runtime)
	if err != nil {
		return nil, errors.Join(err, n.decoder.Close())
	}
	if n.recipe.SynonymModel == "" {
		return n, nil
	}
	n.reranker, err = rerank.Open(ctx, n.recipe.SynonymModel, runtime)
	if err != nil {
		err = fmt.Errorf("the model %s reranks its synonyms: %w", dir, err)
		return nil, errors.Join(err, n.decoder.Close(), n.inspector.Close())
	}
	return n, nil
}

// Info returns what the model is and what it takes.
func (m *Model) Info() Info {
	return Info{
		Architecture: m.architecture, Language: string(m.recipe.Language), MaxTokens: m.maxTokens, Int8: m.opts.Int8,
		Keywords: m.set.Keywords, Syntax: m.set.Syntax, Predictor: m.predictor != nil, Synonyms: m.inspector != nil,
		NeedsExemplar: m.set.Syntax != "" && m.recipe.DropConditions == 0,
	}
}

// Generate returns a result for each request, in order. Requests may differ in all their settings.
// Many in one call run much faster than each alone, and give the same paraphrases. An error is a
// failure of the whole call, or that of ctx, which is looked at before each token.
func (m *Model) Generate(ctx context.Context, requests []Request) ([]Result, error) {
	tasks := make([]*task, len(requests))
	for i, r := range requests {
		tasks[i] = &task{Request: r}
		tasks[i].result.Err = m.admit(tasks[i])
	}
	type stage func(context.Context, []*task) error
	for _, run := range []stage{m.readWords, m.chooseShapes, m.predictKeywords, m.paraphrase, m.attend} {
		going := slices.DeleteFunc(slices.Clone(tasks), (*task).failed)
		if err := run(ctx, going); err != nil {
			return nil, err
		}
	}
	results := make([]Result, len(tasks))
	for i, t := range tasks {
		results[i] = t.result
		if t.failed() {
			results[i] = Result{Err: t.result.Err}
		}
	}
	return results, nil
}

// Close frees the model. No call may be under way.
func (m *Model) Close() error {
	err := m.decoder.Close()
	if m.inspector != nil {
		err = errors.Join(err, m.inspector.Close())
	}
	if m.reranker != nil {
		err = errors.Join(err, m.reranker.Close())
	}
	if m.predictor != nil {
		err = errors.Join(err, m.predictor.decoder.Close())
	}
	return err
}
