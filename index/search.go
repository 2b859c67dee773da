package index

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/nearest"
	"github.com/phrasemill/phrasemill/internal/ring"
	"github.com/phrasemill/phrasemill/sse"
	"github.com/phrasemill/phrasemill/syntax"
)

// search answers one query as sse.Dictionary.Nearest does under the guarded rule,
// but reads the sentences from the store.
type search struct {
	cursor
	rule    sse.Rule
	key     string
	start   uint64   // on the ring
	target  string   // folded; empty if there are no guards
	words   []string // the target's, in lower case, sorted and once each
	scratch []string
}

func newSearch(x *Index, v *view, rule sse.Rule, row sse.Row) *search {
	s := &search{cursor: cursor{x: x, v: v}, rule: rule, key: row.Key, start: ring.Hash(row.Target, rule.Seed), target: syntax.Fold(row.Target)}
	for _, token := range row.Tokens {
		s.words = append(s.words, strings.ToLower(token))
	}
	s.words = distinct(s.words)
	return s
}

func distinct(words []string) []string {
	slices.Sort(words)
	return slices.Compact(words)
}

// candidate is a key whose sentences have not been read.
type candidate struct {
	key      int
	distance nearest.Distance
	arc      uint64 // to its first sentence around the ring, eligible or not
}

func (c candidate) compare(d candidate) int {
	return cmp.Or(c.distance.Compare(d.distance), cmp.Compare(c.arc, d.arc))
}

// candidates returns, in order, the n nearest keys beyond a distance, and all that tie with the last of them.
func (s *search) candidates(n int, beyond nearest.Distance) []candidate {
	var found []candidate
	bound, limit := nearest.Farthest, n
	trim := func() {
		slices.SortFunc(found, candidate.compare)
		if len(found) >= n {
			bound = found[n-1].distance
			found = slices.DeleteFunc(found, func(c candidate) bool { return c.distance.Compare(bound) > 0 })
		}
		limit = len(found) + 1 + len(found)/4
	}
	s.v.set().Search(s.key, bound, func(key int, d nearest.Distance) nearest.Distance {
		if d.Compare(beyond) > 0 {
			found = append(found, candidate{key, d, s.v.hashes[s.seek(key)] - s.start})
		}
		if len(found) == limit {
			trim()
		}
		return bound
	})
	trim()
	return found
}

// best returns the best sentence of each of the k best keys. Reading a sentence costs more than finding a key,
// so it finds keys first, reads no more of them than it must, and looks farther only if too few were eligible.
func (s *search) best(ctx context.Context, k int) ([]ring.Candidate, error) {
	top, beyond, n := ring.Top{K: k}, nearest.Distance{Edits: -1, Length: 1}, k
	if s.target != "" {
		n++ // the query's own key often holds nothing but the query
	}
	for ; ; n *= 8 {
		found := s.candidates(n, beyond)
		for _, c := range found {
			if c.distance.Compare(top.Bound()) > 0 || c.arc > top.MaxArc(c.distance) {
				break
			}
			err := s.around(c.key, top.MaxArc(c.distance), func(text string, arc uint64) bool {
				top.Offer(ring.Candidate{Rank: ring.Rank{Distance: c.distance, Arc: arc, Text: text}, Key: c.key})
				return false
			})
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
		}
		if len(top.Best) == k || len(found) < n {
			return top.Best, nil
		}
		beyond = found[len(found)-1].distance
	}
}

func (s *search) run(ctx context.Context, k, perKey int) ([]Result, error) {
	best, err := s.best(ctx, k)
	results := make([]Result, 0, len(best))
	for _, c := range best {
		full := len(results) + perKey
		add := func(text string, _ uint64) bool {
			results = append(results, Result{text, s.v.keys[c.Key], float64(c.Distance.Edits) / float64(c.Distance.Length)})
			return len(results) < full
		}
		if perKey == 1 {
			add(c.Text, c.Arc)
		} else if err == nil {
			err = s.around(c.Key, math.MaxUint64, add)
		}
	}
	if err != nil {
		return nil, err
	}
	return results, nil
}

// around calls use for a key's eligible sentences in order around the ring, until it returns false or
// the arc is above maxArc.
func (s *search) around(key int, maxArc uint64, use func(text string, arc uint64) bool) error {
	first, end := s.v.starts[key], s.v.starts[key+1]
	position := s.seek(key)
	for range end - first {
		if position == end {
			position = first
		}
		arc := s.v.hashes[position] - s.start
		if arc > maxArc {
			break
		}
		sentence, err := s.at(position)
		if err != nil {
			return err
		}
		if ok, err := s.allows(sentence); err != nil {
			return damaged(s.x.dir, err)
		} else if ok && !use(sentence.text, arc) {
			break
		}
		position++
	}
	return nil
}

// seek returns the position of a key's first sentence at or after the start, around the ring.
func (s *search) seek(key int) int {
	first, end := s.v.starts[key], s.v.starts[key+1]
	at, _ := slices.BinarySearch(s.v.hashes[first:end], s.start)
	return first + at%(end-first)
}

func (s *search) allows(sentence stored) (ok bool, err error) {
	if s.target == "" {
		return true, nil
	}
	if s.scratch, err = sentence.appendWords(s.scratch[:0]); err != nil {
		return false, err
	}
	words, shared := distinct(s.scratch), 0
	for _, word := range words {
		if _, found := slices.BinarySearch(s.words, word); found {
			shared++
		}
	}
	return !ring.Overlaps(shared, len(words), len(s.words), s.rule.MaxOverlap) && syntax.Fold(sentence.text) != s.target, nil
}
