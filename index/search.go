package index

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/exemplar/nearest"
	"github.com/phrasemill/phrasemill/internal/exemplar/ring"
	"github.com/phrasemill/phrasemill/sse"
	"github.com/phrasemill/phrasemill/syntax"
)

// search answers one query as sse.Dictionary.Nearest does under the guarded rule,
// but reads the sentences from the store.
type search struct {
	*filter
	rule   sse.Rule
	key    string
	start  uint64   // on the ring
	target string   // folded; empty if there are no guards
	words  []string // the target's, in lower case, sorted and once each
}

func newSearch(f *filter, rule sse.Rule, row sse.Row) *search {
	s := &search{filter: f, rule: rule, key: row.Key,
		start: ring.Hash(row.Target, rule.Seed), target: syntax.Fold(row.Target)}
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

// shortlist keeps the n nearest candidates, and all that tie with the last of them.
type shortlist struct {
	n     int
	limit int              // the length of found at which it is next trimmed
	bound nearest.Distance // beyond which none can get in
	found []candidate
}

func newShortlist(n int) *shortlist { return &shortlist{n: n, limit: n, bound: nearest.Farthest} }

func (l *shortlist) add(c candidate) {
	l.found = append(l.found, c)
	if len(l.found) == l.limit {
		l.trim()
	}
}

// trim returns the candidates, in order.
func (l *shortlist) trim() []candidate {
	slices.SortFunc(l.found, candidate.compare)
	if len(l.found) >= l.n {
		l.bound = l.found[l.n-1].distance
		l.found = slices.DeleteFunc(l.found, func(c candidate) bool { return c.distance.Compare(l.bound) > 0 })
	}
	l.limit = len(l.found) + 1 + len(l.found)/4
	return l.found
}

// candidates returns the shortlist of n keys beyond a distance.
func (s *search) candidates(n int, beyond nearest.Distance) []candidate {
	list := newShortlist(n)
	s.searchKeys(s.key, func(key int, d nearest.Distance) nearest.Distance {
		if d.Compare(beyond) > 0 {
			list.add(candidate{key, d, s.v.hashes[s.seek(key)] - s.start})
		}
		return list.bound
	})
	return list.trim()
}

// best returns the best sentence of each of the k best keys. Reading a sentence costs more than finding a key,
// so it finds keys first, reads no more of them than it must, and looks farther only if too few were eligible.
func (s *search) best(ctx context.Context, k int) ([]ring.Candidate, error) {
	top := ring.Top{K: k}
	beyond := nearest.Distance{Edits: -1, Length: 1}
	n := k
	if s.target != "" {
		n++ // The query's own key often holds nothing but the query.
	}
	for ; ; n *= 8 {
		found := s.candidates(n, beyond)
		for _, c := range found {
			if c.distance.Compare(top.Bound()) > 0 || c.arc > top.MaxArc(c.distance) {
				break
			}
			err := s.walkRing(c.key, top.MaxArc(c.distance), func(text string, arc uint64) bool {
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

func fraction(d nearest.Distance) float64 { return float64(d.Edits) / float64(d.Length) }

func (s *search) run(ctx context.Context, k, perKey int) ([]Result, error) {
	best, err := s.best(ctx, k)
	if err != nil {
		return nil, err
	}
	results := make([]Result, 0, len(best))
	for _, c := range best {
		full := len(results) + perKey
		add := func(text string, _ uint64) bool {
			results = append(results, Result{text, s.v.keys[c.Key], fraction(c.Distance)})
			return len(results) < full
		}
		if perKey == 1 {
			add(c.Text, c.Arc)
		} else if err := s.walkRing(c.Key, math.MaxUint64, add); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// walkRing calls use for a key's eligible sentences in order around the ring, until it returns false or
// the arc is above maxArc.
func (s *search) walkRing(key int, maxArc uint64, use func(text string, arc uint64) bool) error {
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
		if text, words, err := s.read(position, s.target != ""); err != nil {
			return err
		} else if text != "" && s.allows(text, words) && !use(text, arc) {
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

// allows applies the guards to a sentence. It reorders the words.
func (s *search) allows(text string, words []string) bool {
	if s.target == "" {
		return true
	}
	words = distinct(words)
	shared := 0
	for _, word := range words {
		if _, found := slices.BinarySearch(s.words, word); found {
			shared++
		}
	}
	return !ring.Overlaps(shared, len(words), len(s.words), s.rule.MaxOverlap) && syntax.Fold(text) != s.target
}
