package feed

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/internal/model/seq2seq"
	"github.com/phrasemill/phrasemill/internal/model/vocabulary"
	"github.com/phrasemill/phrasemill/shard"
)

// Example is a row as the model sees it.
type Example struct {
	seq2seq.Pair
	// Unknown lists the symbols that the vocabulary lacks.
	Unknown []string
	// Kept says where each of Synonyms is among the row's.
	Kept []int
	// Copies holds the source's unknown words, if the model can copy them.
	Copies vocabulary.Copies
}

// Longest returns the number of tokens of the longer side.
func (e Example) Longest() int { return max(len(e.Source), len(e.Labels)) }

// Task turns rows into examples.
type Task struct {
	Conditions conditions.Set
	// Drop is the chance that each condition is left out.
	Drop float64
	// Predicts says that the output is the keywords, and the input the source alone.
	Predicts   bool
	Vocabulary *vocabulary.Vocabulary
	// MaxWords is where a vocabulary of words cuts each side, or 0 for nowhere.
	MaxWords int
}

// Example renders a row. chance decides which conditions are dropped; if it is nil, none is.
func (t Task) Example(row *shard.Row, chance *rand.Rand) (Example, error) {
	if t.Vocabulary.HasWords() {
		return t.wordExample(row)
	}
	set, output := t.Conditions, row.Target
	if t.Predicts {
		keywords, err := set.KeywordsOf(row)
		if err != nil {
			return Example{}, err
		}
		set, output = conditions.Set{}, strings.Join(keywords, " ")
	}
	if chance != nil && t.Drop > 0 {
		if chance.Float64() < t.Drop {
			set.Keywords = ""
		}
		if chance.Float64() < t.Drop {
			set.Syntax = ""
		}
	}
	input, err := set.Render(row)
	if err != nil {
		return Example{}, fmt.Errorf("row %s: %w", row.ID, err)
	}
	source, unknown := t.Vocabulary.Input(input)
	labels, more := t.Vocabulary.Output(output)
	return Example{Pair: seq2seq.Pair{Source: source, Labels: labels}, Unknown: cloneBoth(unknown, more)}, nil
}

// cloneBoth joins two lists into copies, since a row's strings share the memory of all rows near it.
func cloneBoth(a, b []string) (joined []string) {
	for _, s := range append(a, b...) {
		joined = append(joined, strings.Clone(s))
	}
	return joined
}

// wordExample renders a row for a model whose tokens are words. The source has no end token, so that its
// positions are those of the row's synonyms.
func (t Task) wordExample(row *shard.Row) (e Example, err error) {
	words := len(row.SourceTokens)
	if words == 0 || len(row.SynonymLabels) != words || len(row.SynonymPositions) != len(row.Synonyms) {
		return e, fault.Inputf("row %s: its tokens, synonyms and labels do not fit together", row.ID)
	}
	e.Copies = t.Vocabulary.Copies(t.truncate(row.SourceTokens))
	source, unknown := t.Vocabulary.WordsWith(e.Copies, t.truncate(row.SourceTokens))
	labels, more := t.Vocabulary.WordsWith(e.Copies, t.truncate(row.TargetTokens))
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
