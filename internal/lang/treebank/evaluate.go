package treebank

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/syntax"
)

// Gold is a treebank in memory, to score parsers against.
type Gold []Entry

// ReadGold reads treebanks as Read does, and refuses an empty one.
func ReadGold(paths ...string) (Gold, error) {
	var gold Gold
	for entry, err := range Read(paths...) {
		if err != nil {
			return nil, err
		}
		gold = append(gold, entry)
	}
	if len(gold) == 0 {
		return nil, fault.Inputf("%s: there are no trees", strings.Join(paths, ", "))
	}
	return gold, nil
}

// Evaluate parses the gold tokens, in lower case if lower is set, and scores the trees.
func (g Gold) Evaluate(ctx context.Context, parser parse.Parser, lower bool) (Score, error) {
	sentences := make([][]string, len(g))
	for i, entry := range g {
		sentences[i] = entry.Tree.Words()
		if err := parse.CheckLength(len(sentences[i])); err != nil {
			return Score{}, fault.Inputf("%s: %w", entry.Place, err)
		}
		for j, word := range sentences[i] {
			// A leaf may hold a no-break space, and a token may not.
			word = cmp.Or(strings.Join(strings.Fields(word), "_"), "_")
			if lower {
				word = strings.ToLower(word)
			}
			sentences[i][j] = word
		}
	}
	trees, err := parser.Parse(ctx, sentences)
	if err != nil {
		return Score{}, err
	}
	return g.Compare(trees)
}

// Compare scores one normalised tree for each gold tree.
func (g Gold) Compare(trees []*syntax.Tree) (Score, error) {
	var score Score
	if len(trees) != len(g) {
		return score, fault.Inputf("there are %d gold trees and %d trees to score", len(g), len(trees))
	}
	for i, entry := range g {
		if err := score.Add(entry.Tree, trees[i]); err != nil {
			return score, fault.Inputf("%s: %w", entry.Place, err)
		}
	}
	return score, nil
}

// String gives the figures on one line.
func (s Score) String() string {
	return fmt.Sprintf("F1 %.2f, precision %.2f, recall %.2f, exact %.2f, tags %.2f, on %d sentences",
		s.F1(), s.Precision(), s.Recall(), s.ExactMatch(), s.TagAccuracy(), s.Sentences)
}
