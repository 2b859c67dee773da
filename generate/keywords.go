package generate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/internal/model/decode"
	"github.com/phrasemill/phrasemill/keywords"
)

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
		ids, err := m.predictor.encode(t, conditions.Input{{Text: m.predictor.recipe.Prompted(source)}})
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
