package treebank

import (
	"fmt"
	"slices"

	"github.com/phrasemill/phrasemill/syntax"
)

// Score counts labelled brackets and tags as evalb does: without the root and punctuation, and
// with PRT equal to ADVP. Both trees must be normalised, which removes traces, function tags and
// NML. Tag accuracy covers every token, punctuation too.
type Score struct {
	Sentences, Exact       int
	Gold, Guessed, Matched int // brackets
	Tokens, RightTags      int
}

type bracket struct {
	label      string
	start, end int
}

// Add counts one sentence. The trees must have as many words as each other.
func (s *Score) Add(gold, guess *syntax.Tree) error {
	goldLeaves, guessLeaves := gold.Leaves(), guess.Leaves()
	if len(goldLeaves) != len(guessLeaves) {
		return fmt.Errorf("the gold tree has %d words and the other has %d", len(goldLeaves), len(guessLeaves))
	}
	// position[i] is the number of words before token i that are not punctuation.
	position := make([]int, len(goldLeaves)+1)
	for i, leaf := range goldLeaves {
		position[i+1] = position[i] + 1
		switch leaf.Label {
		case ",", ":", ".", "``", "''":
			position[i+1]--
		}
		if leaf.Label == guessLeaves[i].Label {
			s.RightTags++
		}
	}
	want, got := brackets(gold, position), brackets(guess, position)
	unmatched := slices.Clone(want)
	for _, b := range got {
		if i := slices.Index(unmatched, b); i >= 0 {
			unmatched = slices.Delete(unmatched, i, i+1)
		}
	}
	matched := len(want) - len(unmatched)
	s.Sentences++
	s.Tokens += len(goldLeaves)
	s.Gold += len(want)
	s.Guessed += len(got)
	s.Matched += matched
	if matched == len(want) && matched == len(got) {
		s.Exact++
	}
	return nil
}

func brackets(root *syntax.Tree, position []int) []bracket {
	var all []bracket
	var walk func(t *syntax.Tree, start int) int
	walk = func(t *syntax.Tree, start int) int {
		if t.Word != "" {
			return start + 1
		}
		end := start
		for _, child := range t.Children {
			end = walk(child, end)
		}
		if b := (bracket{t.Label, position[start], position[end]}); t != root && b.start < b.end {
			if b.label == "PRT" {
				b.label = "ADVP"
			}
			all = append(all, b)
		}
		return end
	}
	walk(root, 0)
	return all
}

// F1 returns the labelled bracket F1, from 0 to 100.
func (s Score) F1() float64 { return percent(2*s.Matched, s.Gold+s.Guessed) }

// Precision returns the share of guessed brackets that are right, from 0 to 100.
func (s Score) Precision() float64 { return percent(s.Matched, s.Guessed) }

// Recall returns the share of gold brackets that were found, from 0 to 100.
func (s Score) Recall() float64 { return percent(s.Matched, s.Gold) }

// ExactMatch returns the share of sentences with all brackets right, from 0 to 100.
func (s Score) ExactMatch() float64 { return percent(s.Exact, s.Sentences) }

// TagAccuracy returns the share of right tags, from 0 to 100.
func (s Score) TagAccuracy() float64 { return percent(s.RightTags, s.Tokens) }

func percent(part, whole int) float64 { return 100 * float64(part) / float64(max(whole, 1)) }
