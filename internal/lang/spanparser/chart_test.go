package spanparser

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// everyTree lists each set of spans of which no two cross, and which has the whole sentence.
func everyTree(words int) [][]span {
	trees := [][]span{{{0, 0, words}}}
	for start := range words {
		for end := start + 1; end <= words && end-start < words; end++ {
			crosses := func(s span) bool {
				return (s.start < start && start < s.end && s.end < end) || (start < s.start && s.start < end && end < s.end)
			}
			for _, tree := range trees {
				if !slices.ContainsFunc(tree, crosses) {
					trees = append(trees, append(slices.Clip(tree), span{0, start, end}))
				}
			}
		}
	}
	return trees
}

func TestChartAndForestAgreeWithAListOfEveryTree(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var c chart
	var f forest
	for range 40 {
		c.words = 2 + rng.IntN(5)
		c.scores.reset(c.words)
		for i := range c.scores.cells {
			c.scores.cells[i] = float32(3 * rng.NormFloat64())
		}
		var total, greatest float64
		var best []span
		weights := map[span]float64{}
		for _, tree := range everyTree(c.words) {
			weight := 1.0
			for _, s := range tree {
				weight *= math.Exp(float64(c.scores.row(s.start)[s.end]))
			}
			for _, s := range tree {
				weights[s] += weight
			}
			total += weight
			if weight > greatest {
				greatest, best = weight, tree
			}
		}

		childrenFirst := func(a, b span) int { return 100*(a.end-b.end) + b.start - a.start }
		slices.SortFunc(best, childrenFirst)
		if got := c.appendBest(nil, 0); !slices.Equal(got, best) {
			t.Fatalf("the best tree is %v, want %v", got, best)
		}
		if got := f.sum(&c); math.Abs(got-math.Log(total)) > 1e-4 {
			t.Fatalf("the log of the sum is %v, want %v", got, math.Log(total))
		}
		for s, weight := range weights {
			if got := f.phrase.row(s.start)[s.end]; math.Abs(got-weight/total) > 1e-4 {
				t.Fatalf("%v has the chance %v, want %v", s, got, weight/total)
			}
		}
	}
}
