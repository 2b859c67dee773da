package generate

import (
	"context"
	"slices"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/textstyle"
	"github.com/phrasemill/phrasemill/internal/model/decode"
	"github.com/phrasemill/phrasemill/shard"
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
	// ranked says that the request brought no syntactic condition to a model that takes one, so that its outputs are
	// ranked by more than their scores.
	ranked bool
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
