package index

import (
	"github.com/bits-and-blooms/bitset"

	"github.com/phrasemill/phrasemill/internal/exemplar/nearest"
	"github.com/phrasemill/phrasemill/sse"
)

// fewKeys says when a filter leaves few keys: where under one in this many may match, measuring each of them costs
// less than searching all.
const fewKeys = 64

// filter reads those sentences of a view that have some words and phrases. The word index tells which
// sentences have the words, and their stored tokens whether they are in order.
type filter struct {
	cursor
	wanted match
	// The sentences that may match, and their keys. Both are nil if any may.
	positions, keys *bitset.BitSet
	scratch         []string
}

func (x *Index) filter(by sse.By, wanted match) (*filter, error) {
	v, err := x.views[by]()
	if err != nil {
		return nil, err
	}
	if len(v.keys) == 0 && x.info.Sentences > 0 {
		return nil, unusable("the index has no trees: ask by POS")
	}
	f := &filter{cursor: cursor{x: x, v: v}, wanted: wanted}
	if len(wanted) == 0 || len(x.words) == 0 {
		return f, nil
	}
	f.positions, err = x.withWords(v, wanted)
	if err != nil {
		return nil, err
	}
	f.keys = bitset.New(uint(len(v.keys)))
	key := 0
	for position := range f.positions.EachSet() {
		for v.starts[key+1] <= int(position) {
			key++
		}
		f.keys.Set(uint(key))
	}
	return f, nil
}

// searchKeys is nearest.Set.Search among the keys that may have a matching sentence.
func (f *filter) searchKeys(query string, visit func(key int, d nearest.Distance) nearest.Distance) {
	switch bound := nearest.Farthest; {
	case f.keys == nil:
		f.v.set().Search(query, bound, visit)
	case f.keys.Count()*fewKeys < f.keys.Len():
		var keys []uint32
		for key := range f.keys.EachSet() {
			keys = append(keys, uint32(key))
		}
		f.v.set().SearchAmong(keys, query, bound, visit)
	default:
		f.v.set().Search(query, bound, func(key int, d nearest.Distance) nearest.Distance {
			if f.keys.Test(uint(key)) {
				bound = visit(key, d)
			}
			return bound
		})
	}
}

// read returns the sentence at a position, or "" if it does not match. If asked to, it also returns its
// lower-cased tokens, which are valid until the next call.
func (f *filter) read(position int, withTokens bool) (text string, tokens []string, err error) {
	if f.positions != nil && !f.positions.Test(uint(position)) {
		return "", nil, nil
	}
	s, err := f.at(position)
	if err != nil || (!withTokens && len(f.wanted) == 0) {
		return s.text, nil, err
	}
	f.scratch, err = s.appendWords(f.scratch[:0])
	if err != nil {
		return "", nil, damaged(f.x.dir, "the tokens of %q: %w", s.text, err)
	}
	if !f.wanted.in(f.scratch) {
		return "", nil, nil
	}
	return s.text, f.scratch, nil
}
