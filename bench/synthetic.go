package main

import (
	"bufio"
	"cmp"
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
	made    map[uint64]bool     // the hashes of all variants so far
}

func newRecombiner(build string) *recombiner {
	r := &recombiner{clauses: map[string][]clause{}, donors: map[string][]clause{}, made: map[uint64]bool{}}
	for row := range rowsOf(build, shard.Train) {
		r.pairs = append(r.pairs, [2]string{row.Source, row.Target})
		r.add(row.Source, row.SourceTokens, row.SourceTree)
		r.add(row.Target, row.TargetTokens, row.TargetTree)
	}
	return r
}

// add notes the clauses of a sentence, unless it has been seen.
func (r *recombiner) add(text string, words []string, brackets string) {
	if r.clauses[text] != nil {
		return
	}
	tree := must(syntax.ParseTree(brackets))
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
			r.clauses[text] = append(r.clauses[text], c)
			r.donors[c.label] = append(r.donors[c.label], c)
		}
		return end
	}
	walk(tree, 0)
}

// variant returns a sentence with one clause replaced by a real one of the same label. If it can, it
// gives one that is new, so that the corpus does not repeat itself more than the real one.
func (r *recombiner) variant(text string, rng *rand.Rand) string {
	clauses := r.clauses[text]
	whole := clauses[len(clauses)-1]
	inner := clauses[:len(clauses)-1]
	seen := func(text string) bool { return r.clauses[text] != nil || r.made[xxh3.HashString(text)] }
	for tries := 0; len(inner) > 0 && tries < 50 && seen(text); tries++ {
		old := inner[rng.IntN(len(inner))]
		donors := r.donors[old.label]
		donor := donors[rng.IntN(len(donors))]
		text = strings.Join(slices.Concat(whole.words[:old.start], donor.words, whole.words[old.end:]), " ")
	}
	r.made[xxh3.HashString(text)] = true
	return text
}

// write writes the real pairs and then their variants, editions times as many pairs in all, and
// returns the number of their tokens.
func (r *recombiner) write(path string, editions int) (tokens int) {
	file := must(os.Create(path))
	w := bufio.NewWriter(file)
	must(fmt.Fprintln(w, "source\ttarget"))
	rng := rand.New(rand.NewPCG(1, 2))
	for edition := range editions {
		// Within an edition a sentence has one variant, which recurs as it does.
		variants := map[string]string{}
		for _, pair := range r.pairs {
			for side, text := range pair {
				if edition > 0 && variants[text] == "" {
					variants[text] = r.variant(text, rng)
				}
				pair[side] = cmp.Or(variants[text], text)
			}
			line := pair[0] + "\t" + pair[1]
			tokens += len(strings.Fields(line))
			must(fmt.Fprintln(w, line))
		}
	}
	check(errors.Join(w.Flush(), file.Close()))
	return tokens
}
