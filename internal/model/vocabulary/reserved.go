package vocabulary

import (
	"iter"
	"maps"
	"slices"

	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/shard"
)

// Reserved returns the tokens that a model needs for a set of conditions. For conditions made of tags
// or labels they are the Penn Treebank's, and then in sorted order any others that the rows hold. The
// rows are read only in that case, and may be nil.
func Reserved(set conditions.Set, trainRows iter.Seq2[shard.Row, error]) ([]string, error) {
	tokens := []string{conditions.Sep, conditions.Mask, conditions.None}
	always := len(tokens)
	masked := set.Syntax == conditions.ExemplarMasked
	if masked || set.Syntax == conditions.POS || (set.ReadsTree() && set.Syntax != conditions.Truncated) {
		for _, tag := range conditions.PennTags {
			tokens = append(tokens, conditions.Tag(tag))
		}
	}
	if set.ReadsTree() {
		tokens = append(tokens, conditions.Close)
		for _, label := range conditions.PennLabels {
			tokens = append(tokens, conditions.Node(label))
		}
	}
	// A masked exemplar has no other tags.
	if len(tokens) == always || masked || trainRows == nil {
		return tokens, nil
	}
	used, err := Used(conditions.Set{Syntax: set.Syntax}, trainRows)
	others := slices.DeleteFunc(used, func(token string) bool { return slices.Contains(tokens, token) })
	return append(tokens, others...), err
}

// plainest is a row whose conditions hold only such reserved tokens as any corpus gives.
var plainest = shard.Row{
	POS: "NN", LCT: "(ROOT (NP (NN)))", LCTTruncated: "(ROOT (NP))", Template: conditions.Mask,
	ExemplarByPOS: "the zeppelin",
	KeywordsTFIDF: []string{}, KeywordsTextRank: []string{}, KeywordsKeyBERT: []string{},
}

// Used returns, sorted, the reserved tokens that occur in the rows' inputs. If rows is nil it returns
// those that no model with these conditions can do without.
func Used(set conditions.Set, rows iter.Seq2[shard.Row, error]) ([]string, error) {
	if rows == nil {
		rows = func(yield func(shard.Row, error) bool) { yield(plainest, nil) }
	}
	used := map[string]bool{}
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		in, err := set.Render(&row)
		if err != nil {
			return nil, err
		}
		for _, piece := range in {
			if piece.Reserved {
				used[piece.Text] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(used)), nil
}
