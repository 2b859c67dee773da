package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/phrasemill/phrasemill/internal/curate/near"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/syntax"
)

// naiveStep is the distance between the rows that are also compared with every earlier one.
const naiveStep = 100

// nearDuplicates compares the search for near-duplicate pairs with datasketch's MinHash LSH, on Quora's pairs. Both
// go through the pairs in order on one core, from their text, and keep each that is near no earlier kept one.
func (b *bench) nearDuplicates(ctx context.Context) {
	python := b.pythonWith(ctx, "requirements-near.txt")
	var lines []string
	for row := range rowsOf(b.prepare(ctx, "quora", b.quora()).Dir, shard.Train) {
		lines = append(lines, strings.Join(row.SourceTokens, " ")+"\t"+strings.Join(row.TargetTokens, " ")+"\n")
	}
	start := ownCPUSeconds()
	kept := withoutNearDuplicates(lines)
	seconds := ownCPUSeconds() - start
	fmt.Printf("phrasemill: %d near-duplicates in %d pairs, in %.2f s of CPU\n", len(lines)-len(kept), len(lines), seconds)

	peer := fromJSON[struct {
		Version string
		Seconds float64
		Kept    []int
	}](execute(ctx, nil, python, "bench/peers/near.py", b.write("near.tsv", lines...)).stdout)
	var theirs []string
	for _, i := range peer.Kept {
		theirs = append(theirs, lines[i])
	}
	fmt.Printf("datasketch %s: %d, in %.2f s, which is %.1f times as long; it left %d among its kept pairs\n",
		peer.Version, len(lines)-len(theirs), peer.Seconds, peer.Seconds/seconds,
		len(theirs)-len(withoutNearDuplicates(theirs)))

	checkNaively(lines, kept)
	fmt.Printf("comparing every %dth pair with all earlier kept ones gives phrasemill's answers\n", naiveStep)
}

// withoutNearDuplicates returns the numbers of the lines that are kept.
func withoutNearDuplicates(lines []string) (kept []int) {
	index := near.NewPairs(near.DefaultThreshold)
	for i, line := range lines {
		first, second, _ := strings.Cut(line, "\t")
		source := near.SetOf(syntax.Fields(first))
		target := near.SetOf(syntax.Fields(second))
		if _, found := index.Earliest(source, target); !found {
			index.Add(source, target)
			kept = append(kept, i)
		}
	}
	return kept
}

// checkNaively works on the words themselves, and shares no code with the index.
func checkNaively(lines []string, kept []int) {
	pairs := make([][2][]string, len(lines))
	for i, line := range lines {
		source, target, _ := strings.Cut(line, "\t")
		pairs[i] = [2][]string{distinctWords(source), distinctWords(target)}
	}
	for i := 0; i < len(lines); i += naiveStep {
		earlier, isKept := slices.BinarySearch(kept, i)
		isCopy := slices.ContainsFunc(kept[:earlier], func(other int) bool {
			return naivelyNear(pairs[i][0], pairs[other][0]) && naivelyNear(pairs[i][1], pairs[other][1])
		})
		if isKept == isCopy {
			failf("the index and a naive search disagree on pair %d", i)
		}
	}
}

func distinctWords(text string) []string {
	words := slices.DeleteFunc(strings.Fields(strings.ToLower(text)), func(word string) bool {
		return !strings.ContainsFunc(word, unicode.IsLetter) && !strings.ContainsFunc(word, unicode.IsDigit)
	})
	slices.Sort(words)
	return slices.Compact(words)
}

// naivelyNear stops as soon as over a fifth of a's words are missing from b.
func naivelyNear(a, b []string) bool {
	shared := 0
	for i, word := range a {
		if slices.Contains(b, word) {
			shared++
		} else if 5*(i+1-shared) > len(a) {
			return false
		}
	}
	return shared > 0 && 5*shared >= 4*(len(a)+len(b)-shared)
}
