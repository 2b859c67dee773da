package keywords

import (
	"math"
	"slices"

	"github.com/phrasemill/phrasemill/syntax"
)

const (
	damping = 0.85

	// Ranks are rounded to one part in this many, so that words in like places tie exactly.
	rankSteps = 1e9
)

// TextRank returns the best candidates by their PageRank among the target's content words
// (Mihalcea and Tarau, 2004). Two words are linked if only stop words and punctuation stand between
// them. The graph holds the words that the source has too, and the ranks of all sum to 1.
func TextRank(target []syntax.Token, candidates []Candidate) []Keyword {
	if len(candidates) == 0 {
		return nil
	}
	words := make([]string, 0, 16) // the graph's vertices
	walk := make([]int, 0, 16)     // the vertex of each content word, in the target's order
	vertex := func(word string) int {
		return slices.IndexFunc(words, func(w string) bool { return sameWord(w, word) })
	}
	for i := range target {
		if !isContent(&target[i]) {
			continue
		}
		v := vertex(target[i].Text)
		if v < 0 {
			v = len(words)
			words = append(words, target[i].Text)
		}
		walk = append(walk, v)
	}
	ranks := pageRank(len(words), walk)
	scored := make([]Keyword, 0, len(candidates))
	for _, c := range candidates {
		if v := vertex(c.Word); v >= 0 {
			scored = append(scored, Keyword{Word: c.Word, Score: math.Round(ranks[v]*rankSteps) / rankSteps})
		}
	}
	return top(scored)
}

// pageRank ranks the n vertices of the undirected graph that a walk over all of them draws. It
// solves (I - damping·M) r = (1 - damping) / n outright: on a sentence that is less work than
// iterating, and leaves no tolerance to choose.
func pageRank(n int, walk []int) []float64 {
	if n <= 1 {
		return []float64{1}
	}
	cells := make([]float64, n*n+2*n)
	matrix, ranks, degrees := cells[:n*n], cells[n*n:n*n+n], cells[n*n+n:]
	for i := 1; i < len(walk); i++ {
		u, v := walk[i-1], walk[i]
		if u != v && matrix[u*n+v] == 0 {
			matrix[u*n+v], matrix[v*n+u] = 1, 1
			degrees[u]++
			degrees[v]++
		}
	}
	for u := range n {
		for v := range n {
			if matrix[u*n+v] != 0 {
				matrix[u*n+v] = -damping / degrees[v]
			}
		}
		matrix[u*n+u], ranks[u] = 1, (1-damping)/float64(n)
	}
	solve(matrix, ranks)
	return ranks
}

// solve replaces b by the x for which matrix·x = b, by Gaussian elimination. The diagonal must
// dominate each column, so that no pivoting is needed. Products are converted to float64 to keep
// the compiler from fusing them with sums, which it does on some CPUs only.
func solve(matrix, b []float64) {
	n := len(b)
	for k := range n {
		for u := k + 1; u < n; u++ {
			if matrix[u*n+k] == 0 {
				continue
			}
			factor := matrix[u*n+k] / matrix[k*n+k]
			for v := k + 1; v < n; v++ {
				matrix[u*n+v] -= float64(factor * matrix[k*n+v])
			}
			b[u] -= float64(factor * b[k])
		}
	}
	for k := n - 1; k >= 0; k-- {
		for v := k + 1; v < n; v++ {
			b[k] -= float64(matrix[k*n+v] * b[v])
		}
		b[k] /= matrix[k*n+k]
	}
}
