package generate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/textstyle"
	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/internal/model/decode"
	"github.com/phrasemill/phrasemill/keywords"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/sse"
	"github.com/phrasemill/phrasemill/syntax"
)

// task is a request on its way through the stages of Generate. Its texts are clean, and not yet fitted
// to the style.
type task struct {
	Request
	style textstyle.Style
	// shapes are rows with the syntactic columns, and groups are lists of keywords. With none of either, that
	// condition is left out.
	shapes []shard.Row
	groups [][]string
	// words is nil unless the model's tokens are words.
	words  *wordInput
	result Result
	// outputs has an element for each paraphrase of the result.
	outputs []decode.Output
}

// failed reports whether the task has an error, and gives it one if it was cancelled.
func (t *task) failed() bool {
	select {
	case <-t.Cancel:
		t.result.Err = context.Canceled
	default:
	}
	return t.result.Err != nil
}

// Check returns the error of a request that does not suit the model, without generating. Generate may
// still find its input too long.
func (m *Model) Check(r Request) error { return m.admit(&task{Request: r}) }

// admit cleans the texts of a task, and returns an error if it does not suit the model.
func (m *Model) admit(t *task) error {
	if err := t.Check(); err != nil {
		return err
	}
	if t.Row != nil {
		t.Source = t.Row.Source
	} else if !m.opts.Verbatim {
		t.style = m.recipe.Style
	}
	t.Source = syntax.Clean(t.Source)
	t.Exemplar = syntax.Clean(t.Exemplar)
	t.N = max(t.N, 1)
	t.Keywords = slices.Clone(t.Keywords)
	for i, keyword := range t.Keywords {
		t.Keywords[i] = syntax.Clean(keyword)
	}
	t.Keywords = slices.DeleteFunc(t.Keywords, func(keyword string) bool { return keyword == "" })
	if err := m.checkSuitable(t); err != nil {
		return err
	}
	return m.takeKeywords(t)
}

// settingDropConditions is spelled as in recipe.json, since HTTP clients read this error too.
const settingDropConditions fault.Setting = "drop_conditions"

func (m *Model) checkSuitable(t *task) error {
	searchesIndex := t.Exemplar == "" && !t.NoExemplar && t.Index != nil && m.set.Syntax != ""
	switch {
	case t.Source == "":
		return refuse("the source is empty")
	case t.Exemplar != "" && m.set.Syntax == "":
		return refuse("the model was not trained for an exemplar: its conditions are %s", m.set)
	case len(t.Keywords) > 0 && m.set.Keywords == "" && !t.ForceKeywords:
		const message = "the model was not trained for keywords: its conditions are %s; keywords can still be forced"
		return refuse(message, m.set)
	case t.NoExemplar && m.Info().NeedsExemplar:
		return refuse("the model needs an exemplar, since it was trained without %s", settingDropConditions)
	case searchesIndex && !m.hasLanguage(t.Index.Language()):
		return refuse("the model's language is %s, and the index's is %s: give an exemplar, or another index",
			m.recipe.Language, t.Index.Language())
	case t.Exemplar == "" && t.Index == nil && t.Row == nil && m.Info().NeedsExemplar:
		return refuse("the model needs an exemplar, since it was always trained with the condition %s: "+
			"give one, or an index to choose from", m.set.Syntax)
	case t.Attention && m.inspector == nil:
		return refuse("the model has no attention to show: only KEPN attends to synonyms")
	case t.KeywordGroups > 0 && m.predictor == nil:
		return refuse("groups of keywords need a keyword predictor")
	case t.MaxTokens > m.maxTokens:
		return refuse("max_tokens is %d, over the model's limit of %d", t.MaxTokens, m.maxTokens)
	}
	return nil
}

// takeKeywords settles the keywords, unless they are the predictor's to propose.
func (m *Model) takeKeywords(t *task) error {
	switch {
	case t.Keywords != nil:
		t.groups = [][]string{t.Keywords}
	case m.set.Keywords == "" || m.predictor != nil:
	case t.Row != nil:
		group, err := m.set.KeywordsOf(t.Row)
		if err != nil {
			return refuse("%w", err)
		}
		t.groups = [][]string{group}
	case m.recipe.DropConditions == 0:
		t.groups = [][]string{{}}
	}
	return nil
}

// chooseShapes gives each task its syntactic conditions.
func (m *Model) chooseShapes(ctx context.Context, tasks []*task) error {
	if m.set.Syntax == "" {
		return nil
	}
	for _, t := range tasks {
		switch {
		case t.NoExemplar:
		case t.Exemplar != "":
			t.shapes = []shard.Row{shapeOf(t.Exemplar)}
		case t.Index != nil:
			err := m.searchIndex(ctx, t)
			if errors.Is(err, index.ErrQuery) {
				t.result.Err = refuse("choosing an exemplar: %w", err)
			} else if err != nil {
				return err
			} else if len(t.shapes) == 0 && m.Info().NeedsExemplar {
				t.result.Err = refuse("the model needs an exemplar, and no sentence of the index is eligible")
			}
		case t.Row != nil:
			t.shapes = []shard.Row{*t.Row}
		}
	}
	if m.analyser == nil {
		return nil
	}
	return m.parseExemplars(ctx, tasks)
}

// shapeOf returns the syntactic columns of an exemplar that has not been parsed.
func shapeOf(exemplar string) shard.Row {
	return shard.Row{Exemplar: exemplar, ExemplarByPOS: exemplar}
}

// searchIndex takes the shapes that paraphrases of similar sentences took, and then those nearest to
// the source's own.
func (m *Model) searchIndex(ctx context.Context, t *task) error {
	q := index.Query{Sentence: t.style.Fit(t.Source), By: sse.Truncated, K: t.N}
	if slices.Contains([]string{conditions.POS, conditions.Template, conditions.ExemplarPOS}, m.set.Syntax) {
		q.By = sse.POS
	}
	keys := map[string]bool{}
	add := func(r index.Result) {
		if !keys[r.Key] && len(t.shapes) < t.N {
			keys[r.Key] = true
			t.shapes = append(t.shapes, shapeOf(r.Sentence))
		}
	}
	likely, err := t.Index.Shapes(ctx, q)
	if err != nil && !errors.Is(err, index.ErrNoPairs) {
		return err
	}
	for _, shape := range likely.Shapes {
		add(shape.Result)
	}
	if len(t.shapes) == t.N {
		return nil
	}
	nearest, err := t.Index.Query(ctx, q)
	for _, r := range nearest.Results {
		add(r)
	}
	return err
}

// parseExemplars fills in the views that a build has for a row which brings its own exemplar.
func (m *Model) parseExemplars(ctx context.Context, tasks []*task) error {
	var shapes []*shard.Row
	var sentences []syntax.Sentence
	for _, t := range tasks {
		for i := range t.shapes {
			if t.shapes[i].POS != "" {
				continue
			}
			text := t.style.Fit(t.shapes[i].Exemplar)
			tokens := m.analyser.Tokenize(text)
			if err := parse.CheckLength(len(tokens)); err != nil {
				t.result.Err = refuse("the exemplar: %w", err)
				continue
			}
			shapes = append(shapes, &t.shapes[i])
			sentences = append(sentences, syntax.Sentence{Text: text, Tokens: tokens})
		}
	}
	if len(sentences) == 0 {
		return nil
	}
	if err := m.analyser.Complete(ctx, sentences); err != nil {
		return err
	}
	for i, s := range sentences {
		shapes[i].POS = syntax.POS(s.Tokens)
		shapes[i].Template = syntax.Template(s.Tokens)
		if s.Tree != nil {
			shapes[i].LCT = s.Tree.LCT()
			shapes[i].LCTTruncated = s.Tree.Truncated()
		}

	}
	return nil
}

// predictKeywords proposes groups of keywords from the source alone.
func (m *Model) predictKeywords(ctx context.Context, tasks []*task) error {
	if m.predictor == nil {
		return nil
	}
	var asking []*task
	var jobs []decode.Job
	for _, t := range tasks {
		if t.groups != nil {
			continue
		}
		source := t.Source
		if t.Row == nil && !m.opts.Verbatim {
			source = m.predictor.recipe.Style.Fit(source)
		}
		ids, err := m.predictor.encode(t, conditions.Input{{Text: source}})
		if err != nil {
			t.result.Err = err
			continue
		}
		// Some of the beam may be the same words in another order. The likeliest groups are wanted,
		// so there is no reward for length.
		beam := max(DefaultBeam, 2*t.wantedGroups())
		job := decode.Job{Source: ids, Beam: beam, N: beam, MaxTokens: groupTokens, AllowEmpty: true, Cancel: t.Cancel}
		asking = append(asking, t)
		jobs = append(jobs, job)
	}
	outputs, err := m.predictor.decoder.Run(ctx, jobs)
	if err != nil {
		return err
	}
	for i, t := range asking {
		seen := map[string]bool{}
		for _, output := range outputs[i] {
			group := []string{}
			for word := range strings.FieldsSeq(m.predictor.vocabulary.Decode(output.Tokens)) {
				if !slices.Contains(group, word) && len(group) < keywords.Limit {
					group = append(group, word)
				}
			}
			key := strings.Join(slices.Sorted(slices.Values(group)), " ")
			if !seen[key] && len(t.groups) < t.wantedGroups() {
				seen[key] = true
				t.groups = append(t.groups, group)
			}
		}
	}
	return nil
}

// groupTokens is ample for three words.
const groupTokens = 24

func (t *task) wantedGroups() int { return cmp.Or(t.KeywordGroups, t.N) }
