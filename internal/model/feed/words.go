package feed

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/model/seq2seq"
	"github.com/phrasemill/phrasemill/shard"
)

// wordExample renders a row for a model whose tokens are words. The source has no end token, so that its
// positions are those of the row's synonyms.
func (t Task) wordExample(row *shard.Row) (e Example, err error) {
	words := len(row.SourceTokens)
	if words == 0 || len(row.SynonymLabels) != words || len(row.SynonymPositions) != len(row.Synonyms) {
		return e, fault.Inputf("row %s: its tokens, synonyms and labels do not fit together", row.ID)
	}
	source, unknown := t.Vocabulary.Words(t.truncate(row.SourceTokens))
	labels, more := t.Vocabulary.Words(t.truncate(row.TargetTokens))
	_, end := t.Vocabulary.Frame()
	e.Pair = seq2seq.Pair{Source: source, Labels: append(labels, end...)}
	e.Unknown = cloneBoth(unknown, more)
	e.Replaceable = slices.Clone(row.SynonymLabels[:len(source)])
	for i, synonym := range row.Synonyms {
		// A synonym with an unknown word could be neither told from others nor written.
		ids, unknown := t.Vocabulary.Words(strings.Fields(synonym))
		at := int(row.SynonymPositions[i])
		if 0 <= at && at < len(source) && ids != nil && unknown == nil {
			e.Synonyms = append(e.Synonyms, seq2seq.Synonym{Words: ids, Position: int64(at)})
			e.Kept = append(e.Kept, i)
		}
	}
	return e, nil
}

func (t Task) truncate(words []string) []string {
	return words[:min(len(words), cmp.Or(t.MaxWords, math.MaxInt))]
}
