package sse

import (
	"math"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/exemplar/nearest"
	"github.com/phrasemill/phrasemill/internal/exemplar/ring"
)

// Choose returns the exemplar of each row. Rows with the same key share one search. It runs on the
// calling goroutine, so give each worker its own rows.
func (d *Dictionary) Choose(by By, rows []Row) []Match {
	return d.Update(by, rows, make([]Match, len(rows)))
}

// Update returns what Choose would from a dictionary of d's sentences and another's together, given
// the other's answers for the same rows under the same rule. It searches d alone, and no farther than
// each earlier answer. A sentence that both hold must have the same key and tokens in both.
//
// It holds for the paper's rule too. An earlier Key is only passed through, so it may be left empty.
// Update panics if earlier and rows differ in length.
func (d *Dictionary) Update(by By, rows []Row, earlier []Match) []Match {
	if len(earlier) != len(rows) {
		panic("sse: Update needs one earlier match for each row")
	}
	matches := slices.Clone(earlier)
	order := make([]int, len(rows))
	lengths := make([]int, len(rows))
	for i := range rows {
		order[i], lengths[i] = i, nearest.Length(rows[i].Key)
	}
	// Keys of one length that start alike read the same parts of the set, which then stay in the cache.
	slices.SortFunc(order, func(i, j int) int {
		if lengths[i] != lengths[j] {
			return lengths[i] - lengths[j]
		}
		return strings.Compare(rows[i].Key, rows[j].Key)
	})
	var group []choice
	for n, i := range order {
		group = append(group, choice{guard: d.newGuard(&rows[i]), best: &matches[i]})
		if n+1 == len(order) || rows[order[n+1]].Key != rows[i].Key {
			d.improve(&d.views[by], rows[i].Key, group)
			group = group[:0]
		}
	}
	return matches
}

// choice is a row with its best exemplar so far.
type choice struct {
	guard
	best *Match
}

func (m *Match) bound() nearest.Distance {
	if !m.Found() {
		return nearest.Farthest
	}
	return nearest.Distance{Edits: int32(m.Edits), Length: int32(m.Length)}
}

// Under a strict limit on overlap nearly every sentence may be refused, and a search would then visit nearly
// every key. So after one key in patience, a row looks whether the sketches leave it one key in sparse or fewer,
// and if so measures the distance to those alone.
const (
	patience = 128
	sparse   = 8
	minKeys  = 32 // below so many visits it is not worth a look
)

// improve searches once for all rows of a key, as far as the row with the worst answer needs.
func (d *Dictionary) improve(v *view, query string, group []choice) {
	loosest := func() nearest.Distance {
		bound := group[0].best.bound()
		for i := range group {
			if own := group[i].best.bound(); own.Compare(bound) > 0 {
				bound = own
			}
		}
		return bound
	}
	visits := 0
	v.set().Search(query, loosest(), func(key int, distance nearest.Distance) nearest.Distance {
		for i := range group {
			group[i].try(v, key, distance)
		}
		visits++
		if visits == minKeys+len(v.keys)/patience && !d.rule.Paper {
			group = slices.DeleteFunc(group, func(c choice) bool { return c.settle(v, query, distance) })
		}
		if len(group) == 0 {
			return nearest.Distance{Length: 1}
		}
		return loosest()
	})
}

// settle finds the row's answer among the keys that the sketches leave, if they are few. It does not try for a
// row whose answer is nearer than the search has come, since that row is all but done.
func (c *choice) settle(v *view, query string, reached nearest.Distance) bool {
	if c.best.bound().Compare(reached) <= 0 && c.best.Found() {
		return false
	}
	keys, ok := c.fewKeys(v, len(v.keys)/sparse)
	v.set().SearchAmong(keys, query, c.best.bound(), func(key int, distance nearest.Distance) nearest.Distance {
		c.try(v, key, distance)
		return c.best.bound()
	})
	return ok
}

func (c *choice) try(v *view, key int, distance nearest.Distance) {
	best := ring.Rank{Distance: c.best.bound(), Arc: math.MaxUint64, Text: c.best.Text}
	switch order := distance.Compare(best.Distance); {
	case order > 0:
		return
	case order == 0 && c.best.Found():
		best.Arc = ring.Hash(best.Text, c.d.rule.Seed) - c.start
	}
	text, arc, ok := c.first(v.under(key), best.Arc)
	rank := ring.Rank{Distance: distance, Arc: arc, Text: text}
	if ok && (!c.best.Found() || rank.Compare(best) < 0) {
		*c.best = v.match(key, rank)
	}
}

func (v *view) match(key int, r ring.Rank) Match {
	return Match{Text: r.Text, Key: v.keys[key], Edits: int(r.Distance.Edits), Length: int(r.Distance.Length)}
}

// Nearest returns one exemplar from each of the k nearest keys that have an eligible sentence,
// nearest first. The first is the one that Choose gives.
func (d *Dictionary) Nearest(by By, row Row, k int) []Match {
	if k < 1 || row.Key == "" {
		return nil
	}
	v := &d.views[by]
	g := d.newGuard(&row)
	top := ring.Top{K: k}
	v.set().Search(row.Key, nearest.Farthest, func(key int, distance nearest.Distance) nearest.Distance {
		if text, arc, ok := g.first(v.under(key), top.MaxArc(distance)); ok {
			top.Offer(ring.Candidate{Rank: ring.Rank{Distance: distance, Arc: arc, Text: text}, Key: key})
		}
		return top.Bound()
	})
	matches := make([]Match, len(top.Best))
	for i, c := range top.Best {
		matches[i] = v.match(c.Key, c.Rank)
	}
	return matches
}
