package near

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/syntax"
)

func setOf(text string) Set { return SetOf(syntax.Fields(text)) }

func ExamplePairs() {
	kept := NewPairs(DefaultThreshold)
	kept.Add(setOf("How do I learn chess ?"), setOf("What is the best way to learn chess ?"))
	fmt.Println(kept.Earliest(setOf("how do i learn chess quickly"), setOf("What is the best way to learn chess")))
	fmt.Println(kept.Earliest(setOf("How do I learn chess ?"), setOf("Where can chess be learnt ?")))
	// Output:
	// 0 true
	// 0 false
}

func TestASetHasEachWordOnceWithoutCaseOrPunctuation(t *testing.T) {
	if got := setOf("É , b ? é 3.5 -- B 好"); len(got) != 4 || !slices.Equal(got, setOf("好 3.5 b é")) {
		t.Errorf("got %v", got)
	}
}

func TestAnOverlapAtTheThresholdIsNear(t *testing.T) {
	words := make(Set, 100)
	for i := range words {
		words[i] = uint64(i)
	}
	for percent := 1; percent <= 100; percent++ {
		x := NewSentences(float64(percent) / 100)
		x.Add(words)
		_, at := x.Earliest(words[:percent])
		_, below := x.Earliest(words[:percent-1])
		if !at || below {
			t.Errorf("at %d%%: found at the threshold %v, below it %v", percent, at, below)
		}
	}
}

func naiveNear(a, b Set, percent int) bool {
	shared := 0
	for _, word := range a {
		if slices.Contains(b, word) {
			shared++
		}
	}
	return shared > 0 && 100*shared >= percent*(len(a)+len(b)-shared)
}

// edited returns a set with a few words taken out and a few put in.
func edited(rng *rand.Rand, set Set, vocabulary int) Set {
	set = slices.DeleteFunc(slices.Clone(set), func(uint64) bool { return rng.IntN(12) == 0 })
	for range rng.IntN(3) {
		set = append(set, uint64(rng.IntN(vocabulary)))
	}
	slices.Sort(set)
	return slices.Compact(set)
}

// randomEntry returns new sets, or those of an earlier entry with edits.
func randomEntry(rng *rand.Rand, earlier [][]Set, sides, vocabulary, longest int) []Set {
	entry := make([]Set, sides)
	if len(earlier) > 0 && rng.IntN(3) > 0 {
		copy(entry, earlier[rng.IntN(len(earlier))])
	}
	for side := range entry {
		if entry[side] == nil {
			for range rng.IntN(longest + 1) {
				entry[side] = append(entry[side], uint64(rng.IntN(1+rng.IntN(vocabulary))))
			}
		}
		entry[side] = edited(rng, entry[side], vocabulary)
	}
	return entry
}

func TestSearchAgreesWithComparingEverything(t *testing.T) {
	found, missing := 0, 0
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 1))
		sides := 1 + rng.IntN(2)
		percent := []int{30, 50, 60, 70, 75, 80, 80, 90, 100}[rng.IntN(9)]
		vocabulary := []int{4, 12, 40, 1000}[rng.IntN(4)]
		longest := []int{3, 10, 40}[rng.IntN(3)]
		x := newIndex(sides, float64(percent)/100)
		// Low limits make a small index divide, reorder and run out of memory as a large one does.
		x.tuning = tuning{listEffort: rng.IntN(20), reorderEffort: 1 << rng.IntN(12), maxPostings: 1 << rng.IntN(9)}
		var added [][]Set
		for range 200 {
			entry := randomEntry(rng, added, sides, vocabulary, longest)
			want := slices.IndexFunc(added, func(other []Set) bool {
				return slices.EqualFunc(entry, other, func(a, b Set) bool { return naiveNear(a, b, percent) })
			})
			got, ok := x.earliest(entry...)
			if ok != (want >= 0) || (ok && got != want) {
				t.Fatalf("seed %d, %v at %d%%: got %d, %v; want %d", seed, entry, percent, got, ok, want)
			}
			if ok {
				found++
			} else {
				missing++
			}
			if rng.IntN(4) > 0 {
				x.add(entry...)
				added = append(added, entry)
			}
		}
	}
	if min(found, missing) < 10000 {
		t.Errorf("the cases are lopsided: %d found, %d not", found, missing)
	}
}

func randomWords(rng *rand.Rand, prefix string, count, vocabulary int) string {
	var text strings.Builder
	for range count {
		fmt.Fprintf(&text, " %s%d", prefix, rng.IntN(vocabulary))
	}
	return text.String()
}

// hardCorpora make row i of the corpora on which a plain prefix filter compares each pair with most others.
var hardCorpora = map[string]func(rng *rand.Rand, i int) (source, target string){
	"a template": func(_ *rand.Rand, i int) (string, string) {
		return fmt.Sprintf("where is order %d now", i), fmt.Sprintf("what has become of order %d", i)
	},
	"a template with slots of few values": func(rng *rand.Rand, _ int) (string, string) {
		slots := randomWords(rng, "a", 2, 40) + randomWords(rng, "b", 2, 40)
		return "book a table for us at" + slots, "we would like to eat at" + slots
	},
	"one source": func(rng *rand.Rand, _ int) (string, string) {
		return "how do i learn to play chess well", randomWords(rng, "w", 9, 5000)
	},
	"one target": func(rng *rand.Rand, _ int) (string, string) {
		return randomWords(rng, "w", 9, 5000), "how do i learn to play chess well"
	},
	"a small vocabulary": func(rng *rand.Rand, _ int) (string, string) {
		return randomWords(rng, "w", 9, 60), randomWords(rng, "w", 9, 60)
	},
	"a template of new words after its slots' words": func(rng *rand.Rand, i int) (string, string) {
		if i < 1000 {
			return randomWords(rng, "w", 9, 2000), randomWords(rng, "w", 9, 2000)
		}
		text := "please be so kind as to tell me what has become of" + randomWords(rng, "w", 4, 2000)
		return text, text
	},
}

func TestEffortDoesNotGrowWithTheSquareOfTheRows(t *testing.T) {
	const rows = 20000
	for name, row := range hardCorpora {
		rng := rand.New(rand.NewPCG(1, 2))
		pairs := NewPairs(DefaultThreshold)
		effort := 0
		for i := range rows {
			source, target := row(rng, i)
			before := pairs.index.wasted
			if _, found := pairs.Earliest(setOf(source), setOf(target)); !found {
				pairs.Add(setOf(source), setOf(target))
			}
			effort += max(0, pairs.index.wasted-before)
		}
		if effort/rows > 1500 {
			t.Errorf("%s: a search passes over %d postings", name, effort/rows)
		}
	}
}
