package ring

import (
	"math"
	"slices"

	"github.com/phrasemill/phrasemill/internal/exemplar/nearest"
)

// Candidate is a ranked sentence, and the number of its key.
type Candidate struct {
	Rank
	Key int
}

// Top keeps the K best candidates. K is at least 1.
type Top struct {
	K    int
	Best []Candidate // the best first
}

// Bound returns the distance beyond which no candidate can get in.
func (t *Top) Bound() nearest.Distance {
	if len(t.Best) < t.K {
		return nearest.Farthest
	}
	return t.Best[t.K-1].Distance
}

// MaxArc returns the arc beyond which no candidate can get in, at a distance within the bound.
func (t *Top) MaxArc(d nearest.Distance) uint64 {
	if len(t.Best) < t.K || d.Compare(t.Bound()) < 0 {
		return math.MaxUint64
	}
	return t.Best[t.K-1].Arc
}

// Offer keeps the candidate if it is among the best.
func (t *Top) Offer(c Candidate) {
	at, _ := slices.BinarySearchFunc(t.Best, c, func(a, b Candidate) int { return a.Compare(b.Rank) })
	if at < t.K {
		t.Best = slices.Insert(t.Best[:min(len(t.Best), t.K-1)], at, c)
	}
}
