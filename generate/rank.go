package generate

import (
	"context"

	"github.com/phrasemill/phrasemill/internal/curate/ranking"
	"github.com/phrasemill/phrasemill/internal/model/decode"
)

// rank gives a task the best outputs of all its variants.
func (m *Model) rank(ctx context.Context, t *task, variants []variant, outputs [][]decode.Output) error {
	var candidates []ranking.Candidate
	var decoded []decode.Output
	for k, v := range variants {
		for _, output := range outputs[v.job] {
			if text := m.text(t, output, v.keywords); text != "" {
				candidates = append(candidates, ranking.Candidate{Text: text, Score: output.Score,
					Shape: k, Exemplar: v.exemplar, Keywords: v.keywords})
				decoded = append(decoded, output)
			}
		}
	}
	order, err := ranking.Order(ctx, m.recipe.Language, t.Source, candidates)
	for _, i := range order[:min(len(order), t.N)] {
		t.add(variants[candidates[i].Shape], decoded[i], candidates[i].Text)
	}
	return err
}
