// Package ssetest makes up sentences with keys, and chooses their exemplars by a plain reading of the
// rule, for tests to hold the dictionary and the index against.
package ssetest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/phrasemill/phrasemill/internal/testutil/naive"
	"github.com/phrasemill/phrasemill/sse"
	"github.com/phrasemill/phrasemill/syntax"
)

// Tree returns a random tree of about size words. The vocabulary is so small that sentences often overlap,
// share a key, or differ only in case or punctuation.
func Tree(r *rand.Rand, size int) *syntax.Tree {
	top := phrase(r, size)
	if r.IntN(20) > 0 {
		top.Children = append(top.Children, &syntax.Tree{Label: ".", Word: pick(r, "?", "?", "?", "?", "!")})
	}
	return &syntax.Tree{Label: syntax.Root, Children: []*syntax.Tree{top}}
}

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

func phrase(r *rand.Rand, size int) *syntax.Tree {
	t := &syntax.Tree{Label: pick(r, "NP", "VP", "S")}
	for size > 0 {
		n := 1 + r.IntN(size)
		size -= n
		if n > 1 {
			t.Children = append(t.Children, phrase(r, n))
			continue
		}
		word := fmt.Sprint(pick(r, "w", "W", "é", "É"), r.IntN(1+r.IntN(20)))
		t.Children = append(t.Children, &syntax.Tree{Label: pick(r, "NN", "NN", "VB", "DT", "JJ"), Word: word})
	}
	return t
}

// Entry returns the entry for a tree's sentence.
func Entry(t *syntax.Tree) sse.Entry {
	return sse.Entry{Text: strings.Join(t.Words(), " "), Tokens: t.Words(), Truncated: t.Truncated(), POS: t.POS()}
}

// Entries returns n entries with different texts, of 1 to size words.
func Entries(r *rand.Rand, n, size int) []sse.Entry {
	var entries []sse.Entry
	for seen := map[string]bool{}; len(entries) < n; {
		if e := Entry(Tree(r, 1+r.IntN(size))); !seen[e.Text] {
			seen[e.Text], entries = true, append(entries, e)
		}
	}
	return entries
}

// Dictionary returns the dictionary of the entries.
func Dictionary(rule sse.Rule, entries []sse.Entry) *sse.Dictionary {
	b := sse.NewBuilder(rule)
	for _, e := range entries {
		b.Add(e)
	}
	return b.Build()
}

// Key returns an entry's key of a kind.
func Key(e sse.Entry, by sse.By) string {
	if by == sse.POS {
		return e.POS
	}
	return e.Truncated
}

// Rank returns every eligible sentence for a row, the best first.
func Rank(rule sse.Rule, entries []sse.Entry, by sse.By, row sse.Row) []sse.Match {
	var matches []sse.Match
	query := naive.Tokens(row.Key)
	target := set(row.Tokens)
	barred := []string{syntax.Fold(row.Source), syntax.Fold(row.Target)}
	for _, e := range entries {
		guarded := !slices.Contains(barred, syntax.Fold(e.Text)) && overlap(e.Tokens, target) <= rule.MaxOverlap
		if rule.Paper || guarded {
			key := naive.Tokens(Key(e, by))
			matches = append(matches, sse.Match{
				Text: e.Text, Key: Key(e, by), Edits: naive.Levenshtein(query, key), Length: max(len(query), len(key)),
			})
		}
	}
	start := xxh3.HashStringSeed(row.Target, rule.Seed)
	if rule.Paper {
		start = 0
	}
	slices.SortFunc(matches, func(a, b sse.Match) int {
		if order := a.Edits*b.Length - b.Edits*a.Length; order != 0 {
			return order
		}
		return cmp.Compare(xxh3.HashStringSeed(a.Text, rule.Seed)-start, xxh3.HashStringSeed(b.Text, rule.Seed)-start)
	})
	return matches
}

// Top returns the first perKey sentences of each of the first k keys of a ranking, key by key.
func Top(ranked []sse.Match, k, perKey int) []sse.Match {
	var keys []string
	under := map[string][]sse.Match{}
	for _, m := range ranked {
		if under[m.Key] == nil {
			keys = append(keys, m.Key)
		}
		under[m.Key] = append(under[m.Key], m)
	}
	var top []sse.Match
	for _, key := range keys[:min(k, len(keys))] {
		top = append(top, under[key][:min(perKey, len(under[key]))]...)
	}
	return top
}

func set(tokens []string) map[string]bool {
	words := map[string]bool{}
	for _, token := range tokens {
		words[strings.ToLower(token)] = true
	}
	return words
}

func overlap(tokens []string, target map[string]bool) float64 {
	shared, union := 0, len(target)
	for word := range set(tokens) {
		if target[word] {
			shared++
		} else {
			union++
		}
	}
	return float64(shared) / float64(max(union, 1))
}
