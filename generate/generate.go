// Package generate paraphrases sentences with a trained model, in the shape of an exemplar and with
// keywords if the model was trained for them.
package generate

import (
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
	// Parser analyses sentences for a model that reads tags, trees or synonyms. If nil, it is the
	// embedded one of the model's language.
	Parser parse.Parser
	// Verbatim turns off the fitting of text to a model whose corpus was in lower case or tokenised:
	// input is read as it is given, and output is returned as the model wrote it.
	Verbatim bool

	// Workers is the number of batches that run at once, and Threads the cores that each takes. One
	// thread gives the most sentences a second, and more give a lone sentence sooner.
	Workers int // if 0, as many as fill the cores
	Threads int // 1 if 0

	Device  string    // "cpu" or "cuda"; "cpu" if empty
	Library string    // ONNX Runtime's shared library or its folder; found or fetched if empty
	Log     io.Writer // for warnings and progress; nil discards them
}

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
	Predictor     bool `json:"predictor"`  // keywords are proposed for a request that has none
	MaxTokens     int  `json:"max_tokens"` // of the model's whole input
	Int8          bool `json:"int8"`
	Synonyms      bool `json:"synonyms"` // it attends to synonyms, and a request may ask for its Attention
}

// Model is an open model. It is safe for concurrent use, and calls that overlap share its cores.
type Model struct {
	*network
	predictor *network           // nil if there is none
	analyser  *language.Analyser // nil if the model reads no tags, trees or synonyms
	opts      Options
}

// network is a model folder that is loaded into the runtime.
type network struct {
	architecture string
	recipe       modeldir.Recipe
	set          conditions.Set
	longest      int
	vocabulary   *vocabulary.Vocabulary
	decoder      *decode.Decoder
	// These are nil unless the model reads synonyms.
	thesaurus synonyms.Thesaurus
	inspector *decode.Inspector
}

// Open loads the model folder that training or importing wrote.
func Open(ctx context.Context, dir string, opts Options) (_ *Model, err error) {
	if opts.Workers < 0 || opts.Threads < 0 {
		return nil, fault.Inputf("the numbers of workers and threads cannot be negative")
	}
	if opts.Int8 && opts.Device == "cuda" {
		return nil, fault.Inputf("int8 is for processors: use it with the device cpu")
	}
	// The runtime makes its own copy of the weights, and ours is as large.
	defer debug.FreeOSMemory()
	m, log := &Model{opts: opts}, progress.New(opts.Log)
	if m.network, err = load(ctx, dir, modeldir.Paraphrase, opts); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, m.Close())
		}
	}()
	if m.thesaurus != nil || slices.Contains([]string{conditions.POS, conditions.LCT, conditions.Truncated, conditions.Template}, m.set.Syntax) {
		if m.analyser, err = m.recipe.Language.Analyser(opts.Parser); err != nil {
			return nil, err
		}
		if !m.analyser.HasTrees() && (m.set.Syntax == conditions.LCT || m.set.Syntax == conditions.Truncated) {
			return nil, fault.Inputf("the model in %s reads trees, and its language has no embedded parser: give --parser corenlp", dir)
		}
		if trained := m.recipe.Parser; trained != "" && trained != m.analyser.Fingerprint() {
			log.Printf("warning: the model learnt from sentences that %s analysed, and new ones go to %s, so it may do less well",
				trained, m.analyser.Fingerprint())
		}
	}
	if opts.Predictor == "" {
		return m, nil
	}
	if m.set.Keywords == "" {
		return nil, fault.Inputf("the model in %s was not trained for keywords, so it has no use for a keyword predictor", dir)
	}
	if m.predictor, err = load(ctx, opts.Predictor, modeldir.Keywords, opts); err != nil {
		return nil, err
	}
	if other := m.predictor.recipe.Language; !m.speaks(string(other)) {
		return nil, fault.Inputf("the model's language is %s, and the predictor's is %s", m.recipe.Language, other)
	}
	if predicts := m.predictor.set.Keywords; predicts != m.set.Keywords {
		log.Printf("warning: the model learnt from %s keywords, and the predictor proposes %s keywords", m.set.Keywords, predicts)
	}
	return m, nil
}

// speaks reports whether the model has a language, or either is not known.
func (n *network) speaks(lang string) bool {
	return n.recipe.Language == "" || lang == "" || string(n.recipe.Language) == lang
}

func load(ctx context.Context, dir, task string, opts Options) (*network, error) {
	folder, err := modeldir.Open(dir)
	switch {
	case err != nil:
		return nil, err
	case folder.Recipe.Task != task && task == modeldir.Keywords:
		return nil, fault.Inputf("the model in %s is no keyword predictor: make one with 'phrasemill train --predict-keywords'", dir)
	case folder.Recipe.Task != task:
		return nil, fault.Inputf("the model in %s predicts keywords: give it as the predictor of a model that paraphrases", dir)
	}
	n := &network{architecture: folder.Architecture.Type, recipe: folder.Recipe, vocabulary: folder.Vocabulary, longest: folder.Architecture.Longest}
	if trained := folder.Recipe.MaxTokens; trained > 0 && (n.longest == 0 || trained < n.longest) {
		n.longest = trained
	}
	if n.set, err = conditions.Parse(n.recipe.Conditions); err != nil {
		return nil, fmt.Errorf("the recipe in %s: %w", dir, err)
	}
	runtime := ort.Options{Library: opts.Library, Device: opts.Device, Threads: opts.Threads, Log: progress.New(opts.Log)}
	n.decoder, err = decode.Open(ctx, folder.Architecture, folder.Weights, decode.Options{
		Tokens: n.vocabulary, Int8: opts.Int8, Workers: opts.Workers, Runtime: runtime,
	})
	if err != nil || !folder.Architecture.Synonyms {
		return n, err
	}
	if n.thesaurus, err = synonyms.Decode(folder.Thesaurus); err != nil {
		return nil, errors.Join(fault.Inputf("the thesaurus of the model %s: %v", dir, err), n.decoder.Close())
	}
	if n.inspector, err = decode.OpenInspector(ctx, folder.Architecture, folder.Weights, runtime); err != nil {
		return nil, errors.Join(err, n.decoder.Close())
	}
	return n, nil
}

// Info returns what the model is and what it takes.
func (m *Model) Info() Info {
	return Info{
		Architecture: m.architecture, Language: string(m.recipe.Language), Keywords: m.set.Keywords, Syntax: m.set.Syntax,
		NeedsExemplar: m.set.Syntax != "" && m.recipe.DropConditions == 0,
		Predictor:     m.predictor != nil, MaxTokens: m.longest, Int8: m.opts.Int8, Synonyms: m.inspector != nil,
	}
}

// Generate returns a result for each request, in order. Requests may differ in all their settings.
// Many in one call run much faster than each alone, and give the same paraphrases. An error is a
// failure of the whole call, or that of ctx, which is looked at before each token.
func (m *Model) Generate(ctx context.Context, requests []Request) ([]Result, error) {
	tasks := make([]*task, len(requests))
	for i, r := range requests {
		tasks[i] = &task{Request: r}
	}
	for _, stage := range []func(context.Context, []*task) error{m.admit, m.readWords, m.chooseShapes, m.predictKeywords, m.paraphrase, m.attend} {
		going := slices.DeleteFunc(slices.Clone(tasks), (*task).failed)
		if err := stage(ctx, going); err != nil {
			return nil, err
		}
	}
	results := make([]Result, len(tasks))
	for i, t := range tasks {
		if results[i] = t.result; t.failed() {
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
	if m.predictor != nil {
		err = errors.Join(err, m.predictor.decoder.Close())
	}
	return err
}
