package index

import (
	"context"
	"math"
	"slices"
	"sort"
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

func (s *search) run(ctx context.Context, k, perKey int) ([]Result, error) {
	top := ring.Top{K: k}
	var err error
	s.v.set().Search(s.key, nearest.Farthest, func(key int, d nearest.Distance) nearest.Distance {
		if err == nil {
			err = ctx.Err()
		}
		if err == nil {
			err = s.around(key, top.MaxArc(d), func(text string, arc uint64) bool {
				top.Offer(ring.Candidate{Rank: ring.Rank{Distance: d, Arc: arc, Text: text}, Key: key})
				return false
			})
		}
		if err != nil {
			return nearest.Distance{Length: 1}
		}
		return top.Bound()
	})
	results := make([]Result, 0, len(top.Best))
	for _, c := range top.Best {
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
	position, err := s.seek(first, end)
	if err != nil {
		return err
	}
	for range end - first {
		if position == end {
			position = first
		}
		sentence, err := s.at(position)
		if err != nil {
			return err
		}
		arc := ring.Hash(sentence.text, s.rule.Seed) - s.start
		if arc > maxArc {
			break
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

// seek returns the first position of a key's part of the list whose hash is at or after the start.
func (s *search) seek(first, end int) (int, error) {
	// Of the pages that begin inside the part, the last that begins before the start is the one to read.
	low := first/pageSize + 1
	inside := s.v.hashes[low:max(low, (end+pageSize-1)/pageSize)]
	before := sort.Search(len(inside), func(i int) bool { return inside[i] >= s.start })
	position := max(first, (low+before-1)*pageSize)
	for ; position < end; position++ {
		sentence, err := s.at(position)
		if err != nil || ring.Hash(sentence.text, s.rule.Seed) >= s.start {
			return position, err
		}
	}
	return position, nil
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
