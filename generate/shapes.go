package generate

import (
	"cmp"
	"context"
	"errors"

	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/sse"
	"github.com/phrasemill/phrasemill/syntax"
)

// chooseShapes gives each task its syntactic conditions.
func (m *Model) chooseShapes(ctx context.Context, tasks []*task) error {
	if m.set.Syntax == "" {
		return nil
	}
	for _, t := range tasks {
		t.ranked = t.Exemplar == "" && (t.Row == nil || t.Index != nil || t.NoExemplar) &&
			!t.samples() && t.KeywordGroups == 0
		switch {
		case t.NoExemplar:
		case m.takesAsTree(t.Exemplar):
			t.result.Err = m.takeTree(t)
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
	wanted := t.N
	if t.ranked {
		wanted = max(t.N, cmp.Or(t.Shapes, DefaultShapes))
	}
	q := index.Query{Sentence: t.style.Fit(t.Source), By: sse.Truncated, K: wanted}
	if m.set.ByPOS() {
		q.By = sse.POS
	}
	keys := map[string]bool{}
	add := func(r index.Result) {
		if !keys[r.Key] && len(t.shapes) < wanted {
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
	if len(t.shapes) == wanted {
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
			if t.shapes[i].POS != "" || t.shapes[i].LCT != "" {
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
