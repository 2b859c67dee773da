package main

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/syntax"
)

var clauseLabels = []string{"S", "SBAR", "SQ", "VP"}

// clause is the tokens of a phrase, and its place in its sentence.
type clause struct {
	label      string
	start, end int
	words      []string
}

// recombiner makes a synthetic corpus of any size from a real one.
type recombiner struct {
	pairs   [][2]string
	clauses map[string][]clause // of each sentence; the last is the whole sentence
	donors  map[string][]clause // by label
}

func newRecombiner(build string) (*recombiner, error) {
	r := &recombiner{clauses: map[string][]clause{}, donors: map[string][]clause{}}
	return r, eachRow(build, func(row *shard.Row) error {
		r.pairs = append(r.pairs, [2]string{row.Source, row.Target})
		return errors.Join(r.add(row.Source, row.SourceTokens, row.SourceTree), r.add(row.Target, row.TargetTokens, row.TargetTree))
	})
}

func (r *recombiner) add(text string, words []string, brackets string) error {
	if r.clauses[text] != nil {
		return nil
	}
	tree, err := syntax.ParseTree(brackets)
	if err != nil {
		return err
	}
	var walk func(t *syntax.Tree, start int) int
	walk = func(t *syntax.Tree, start int) int {
		if t.Word != "" {
			return start + 1
		}
		end := start
		for _, child := range t.Children {
			end = walk(child, end)
		}
		if t == tree || slices.Contains(clauseLabels, t.Label) {
			c := clause{t.Label, start, end, words[start:end]}
			r.clauses[text], r.donors[c.label] = append(r.clauses[text], c), append(r.donors[c.label], c)
		}
		return end
	}
	walk(tree, 0)
	return nil
}

// variant returns a sentence with one clause replaced by a real one of the same label. Within an
// edition a sentence always gets the same variant, so sentences recur as often as in the real corpus.
func (r *recombiner) variant(text string, edition int) string {
	clauses := r.clauses[text]
	whole, inner := clauses[len(clauses)-1], clauses[:len(clauses)-1]
	if edition == 0 || len(inner) == 0 {
		return text
	}
	rng := rand.New(rand.NewPCG(xxh3.HashString(text), uint64(edition)))
	old := inner[rng.IntN(len(inner))]
	donors := r.donors[old.label]
	return strings.Join(slices.Concat(whole.words[:old.start], donors[rng.IntN(len(donors))].words, whole.words[old.end:]), " ")
}

// write writes the real pairs and then their variants, editions times as many pairs in all, and
// returns the number of their tokens.
func (r *recombiner) write(path string, editions int) (tokens int, err error) {
	file, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	w := bufio.NewWriter(file)
	// Flush reports a failed write.
	_, _ = fmt.Fprintln(w, "source\ttarget")
	for edition := range editions {
		for _, pair := range r.pairs {
			line := r.variant(pair[0], edition) + "\t" + r.variant(pair[1], edition)
			tokens += len(strings.Fields(line))
			_, _ = fmt.Fprintln(w, line)
		}
	}
	return tokens, errors.Join(w.Flush(), file.Close())
}
