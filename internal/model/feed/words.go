package feed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/model/seq2seq"
	"github.com/phrasemill/phrasemill/shard"
)

// words renders a row for a model whose tokens are words. The source has no end token, so that its
// positions are those of the row's synonyms.
func (t Task) words(row *shard.Row) (e Example, err error) {
	if len(row.SourceTokens) == 0 || len(row.SynonymLabels) != len(row.SourceTokens) || len(row.SynonymPositions) != len(row.Synonyms) {
		return e, fmt.Errorf("row %s: %w", row.ID, fault.Inputf("its tokens, synonyms and labels do not fit together"))
	}
	source, more := t.cut(row.SourceTokens), []string(nil)
	e.Source, e.Unknown = t.Vocabulary.Words(source)
	e.Labels, more = t.Vocabulary.Words(t.cut(row.TargetTokens))
	_, end := t.Vocabulary.Frame()
	e.Labels, e.Unknown = append(e.Labels, end...), owned(e.Unknown, more)
	e.Replaceable = slices.Clone(row.SynonymLabels[:len(source)])
	for i, synonym := range row.Synonyms {
		// A synonym with an unknown word could be neither told from others nor written.
		ids, unknown := t.Vocabulary.Words(strings.Fields(synonym))
		if at := int(row.SynonymPositions[i]); 0 <= at && at < len(source) && ids != nil && unknown == nil {
			e.Synonyms, e.Kept = append(e.Synonyms, seq2seq.Synonym{Words: ids, Position: int64(at)}), append(e.Kept, i)
		}
	}
	return e, nil
}

func (t Task) cut(words []string) []string {
	if t.MaxWords > 0 {
		return words[:min(len(words), t.MaxWords)]
	}
	return words
}
