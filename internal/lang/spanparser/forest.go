package spanparser

import "math"

// forest sums over all trees of a chart, by the inside-outside algorithm. A tree's weight is the exponential of its
// score. A node is a phrase or a bare word, and a phrase of several words has two or more nodes as its children.
type forest struct {
	// These hold the log of the summed weights of the ways in which a span is one node, a sequence of one or more, or
	// a sequence of two or more.
	node, sequence, children table[float64]
	// These hold the chance that a span is one node, or a sequence of nodes, in the derivation of a tree.
	asNode, asSequence table[float64]
	// phrase holds the chance that a span is a phrase.
	phrase table[float64]
}

// farBelow is where the exponential of a difference of logs stops mattering.
const farBelow = -14

// sum returns the log of the summed weights of all trees, and sets f.phrase.
func (f *forest) sum(c *chart) float64 {
	for _, t := range []*table[float64]{&f.node, &f.sequence, &f.children, &f.asNode, &f.asSequence, &f.phrase} {
		t.reset(c.words)
	}
	for length := 1; length <= c.words; length++ {
		for start := 0; start+length <= c.words; start++ {
			f.inside(start, start+length, float64(c.scores.row(start)[start+length]))
		}
	}
	f.asNode.row(0)[c.words] = 1
	for length := c.words; length >= 1; length-- {
		for start := 0; start+length <= c.words; start++ {
			f.outside(start, start+length, float64(c.scores.row(start)[start+length]))
		}
	}
	return f.node.row(0)[c.words]
}

// inside sums the ways of a span from those of shorter ones. The tables of sequences go by end and start.
func (f *forest) inside(start, end int, score float64) {
	first, rest := f.node.row(start), f.sequence.row(end)
	if end-start == 1 {
		first[end], rest[start] = softplus(score), softplus(score)
		return
	}
	greatest := math.Inf(-1)
	for middle := start + 1; middle < end; middle++ {
		if way := first[middle] + rest[middle]; way > greatest {
			greatest = way
		}
	}
	var sum float64
	for middle := start + 1; middle < end; middle++ {
		if way := first[middle] + rest[middle] - greatest; way > farBelow {
			sum += math.Exp(way)
		}
	}
	children := greatest + math.Log(sum)
	f.children.row(start)[end] = children
	first[end], rest[start] = children+score, children+softplus(score)
}

// outside hands the chances of a span on to shorter ones.
func (f *forest) outside(start, end int, score float64) {
	asNode, asSequence := f.asNode.row(start)[end], f.asSequence.row(end)[start]
	if asNode+asSequence < negligible {
		return
	}
	bracketed := 1 / (1 + math.Exp(-score))
	if end-start == 1 {
		f.phrase.row(start)[end] = (asNode + asSequence) * bracketed
		return
	}
	f.phrase.row(start)[end] = asNode + asSequence*bracketed
	first, rest, children := f.node.row(start), f.sequence.row(end), f.children.row(start)[end]
	for middle := start + 1; middle < end; middle++ {
		if way := first[middle] + rest[middle] - children; way > farBelow {
			chance := (asNode + asSequence) * math.Exp(way)
			f.asNode.row(start)[middle] += chance
			f.asSequence.row(end)[middle] += chance
		}
	}
}

// softplus returns log(1 + eˣ).
func softplus(x float64) float64 { return max(x, 0) + math.Log(1+math.Exp(-math.Abs(x))) }
