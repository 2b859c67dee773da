package vocabulary

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/conditions"
	"github.com/phrasemill/phrasemill/shard"
)

// The tags and phrase labels of the Penn Treebank. Their order fixes their ids.
const (
	pennTags = "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH " +
		"VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB # $ . , : `` '' -LRB- -RRB-"
	pennLabels = "ROOT S SBAR SBARQ SINV SQ ADJP ADVP CONJP FRAG INTJ LST NAC NP NX PP PRN PRT QP RRC UCP VP " +
		"WHADJP WHADVP WHNP WHPP X"
)

// Reserved returns the tokens that a model needs for a set of conditions. For conditions made of tags
// or labels they are the Penn Treebank's, and then in sorted order any others that the rows hold. The
// rows are read only in that case, and may be nil.
func Reserved(set conditions.Set, trainRows iter.Seq2[shard.Row, error]) ([]string, error) {
	tokens := []string{conditions.Sep, conditions.Mask, conditions.None}
	always := len(tokens)
	if set.Syntax == conditions.POS || set.Syntax == conditions.LCT {
		for tag := range strings.FieldsSeq(pennTags) {
			tokens = append(tokens, conditions.Tag(tag))
		}
	}
	if set.Syntax == conditions.LCT || set.Syntax == conditions.Truncated {
		tokens = append(tokens, conditions.Close)
		for label := range strings.FieldsSeq(pennLabels) {
			tokens = append(tokens, conditions.Node(label))
		}
	}
	if len(tokens) == always || trainRows == nil {
		return tokens, nil
	}
	others := map[string]bool{}
	for row, err := range trainRows {
		if err != nil {
			return nil, err
		}
		in, err := conditions.Set{Syntax: set.Syntax}.Render(&row)
		if err != nil {
			return nil, err
		}
		for _, piece := range in {
			if piece.Reserved {
				others[piece.Text] = true
			}
		}
	}
	for _, token := range tokens {
		delete(others, token)
	}
	return append(tokens, slices.Sorted(maps.Keys(others))...), nil
}
