package train

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/phrasemill/phrasemill/internal/conditions"
	"github.com/phrasemill/phrasemill/internal/seq2seq"
	"github.com/phrasemill/phrasemill/internal/vocabulary"
	"github.com/phrasemill/phrasemill/shard"
)

// example is a row as the model sees it.
type example struct {
	seq2seq.Pair
	unknown []string // the symbols that the vocabulary lacks
}

func (e example) longest() int { return max(len(e.Source), len(e.Labels)) }

// task turns rows into examples.
type task struct {
	set        conditions.Set
	drop       float64
	predicts   bool
	vocabulary *vocabulary.Vocabulary
}

// example renders a row. chance decides which conditions are dropped; if it is nil, none is.
func (t task) example(row *shard.Row, chance *rand.Rand) (example, error) {
	set, output := t.set, row.Target
	if t.predicts {
		keywords, err := set.KeywordsOf(row)
		if err != nil {
			return example{}, err
		}
		set, output = conditions.Set{}, strings.Join(keywords, " ")
	}
	if chance != nil && t.drop > 0 {
		if chance.Float64() < t.drop {
			set.Keywords = ""
		}
		if chance.Float64() < t.drop {
			set.Syntax = ""
		}
	}
	input, err := set.Render(row)
	if err != nil {
		return example{}, fmt.Errorf("row %s: %w", row.ID, err)
	}
	source, unknown := t.vocabulary.Input(input)
	labels, more := t.vocabulary.Output(output)
	e := example{Pair: seq2seq.Pair{Source: source, Labels: labels}}
	for _, symbol := range append(unknown, more...) {
		// A row's strings share the memory of all rows near it.
		e.unknown = append(e.unknown, strings.Clone(symbol))
	}
	return e, nil
}

func countLabels(pairs []seq2seq.Pair) (n int) {
	for _, pair := range pairs {
		n += len(pair.Labels)
	}
	return n
}
