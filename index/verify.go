package index

import (
	"context"
	"errors"
	"slices"

	segment "github.com/blevesearch/scorch_segment_api/v2"
	"github.com/zeebo/xxh3"

	"github.com/phrasemill/phrasemill/internal/exemplar/ring"
	"github.com/phrasemill/phrasemill/sse"
)

// Verify reads the whole of the index's own folder, a build's Folder, and returns what it holds. It checks
// the files, the counts, that each sentence is in its place on the ring, and that the word index has its words.
func Verify(ctx context.Context, dir string) (Info, error) {
	x, err := openFolder(dir)
	if err != nil {
		return Info{}, err
	}
	return x.info, errors.Join(x.verify(ctx), x.Close())
}

// sums stand for a list, whatever its order.
type sums struct {
	entries uint64 // over the sentences that have both keys
	words   uint64 // over the sentences: the hash of each, times the sum of its distinct terms' hashes
}

func (x *Index) verify(ctx context.Context) error {
	var views [2]*view
	var lists [2]sums
	for _, by := range kinds {
		v, err := x.views[by]()
		if err != nil {
			return err
		}
		views[by] = v
		lists[by], err = x.verifyList(ctx, v)
		if err != nil {
			return err
		}
		if err := x.verifyPairs(v); err != nil {
			return err
		}
	}
	if lists[sse.Truncated].entries != lists[sse.POS].entries {
		return damaged(x.dir, "it holds other sentences by truncated LCT than by POS")
	}
	if len(x.words) == 0 {
		return nil
	}
	return x.verifyWords(ctx, views, lists[sse.POS].words)
}

func (x *Index) verifyList(ctx context.Context, v *view) (sum sums, err error) {
	keys := [2]int{sse.Truncated: x.info.TruncatedKeys, sse.POS: x.info.POSKeys}[v.by]
	if len(v.keys) != keys || (v.by == sse.POS && v.size() != x.info.Sentences) {
		return sum, damaged(x.dir, "it holds %d sentences under %d %s keys, which is not what %s says",
			v.size(), len(v.keys), v.by, headerName)
	}
	var problem error
	var terms []uint64
	var lastKey string
	var lastHash uint64
	position := 0
	err = x.walk(v.by, func(e sse.Entry) bool {
		key := keyOf(&e, v.by)
		hash := ring.Hash(e.Text, x.info.Rule.Seed)
		if (key == lastKey && hash < lastHash) || hash != v.hashes[position] {
			problem = damaged(x.dir, "the sentence %q is out of its place", e.Text)
		}
		if e.Truncated != "" {
			sum.entries += ring.Hash(e.POS, ring.Hash(e.Truncated, hash))
		}
		if v.by == sse.POS {
			terms = terms[:0]
			for _, token := range e.Tokens {
				if t := xxh3.HashString(term(token)); !slices.Contains(terms, t) {
					terms = append(terms, t)
					sum.words += hash * t
				}
			}
		}
		position++
		lastKey, lastHash = key, hash
		return problem == nil && (position%pageSize != 0 || ctx.Err() == nil)
	})
	return sum, errors.Join(err, problem, ctx.Err())
}

func (x *Index) verifyPairs(v *view) error {
	if x.info.Pairs == 0 {
		return nil
	}
	table, err := v.pairs()
	if err != nil || v.by != sse.POS {
		return err
	}
	sides := 0
	for _, l := range table.links {
		sides += int(l.pairs)
	}
	if sides != 2*x.info.Pairs {
		return damaged(x.dir, "it holds %d pairs, which is not what %s says", sides/2, headerName)
	}
	return nil
}

// verifyWords makes the sum of the POS list's words again, from the word index.
func (x *Index) verifyWords(ctx context.Context, views [2]*view, want uint64) error {
	hashes, err := x.documentHashes(views)
	if err != nil {
		return err
	}
	var sum uint64
	err = x.eachSegment(func(terms segment.TermDictionary, first int) error {
		l := lookup{terms: terms}
		entries := terms.AutomatonIterator(nil, nil, nil)
		for l.err == nil && ctx.Err() == nil {
			entry, err := entries.Next()
			if entry == nil || err != nil {
				return err
			}
			t := xxh3.HashString(entry.Term)
			l.term(entry.Term).Iterate(func(document uint32) bool {
				sum += t * hashes[first+int(document)]
				return true
			})
		}
		return l.err
	})
	err = errors.Join(err, ctx.Err())
	if err == nil && sum != want {
		return damaged(x.dir, "its word index has other words than its sentences")
	}
	return err
}

// documentHashes returns the hash of each document's sentence, once the lists agree on it.
func (x *Index) documentHashes(views [2]*view) ([]uint64, error) {
	hashes := make([]uint64, x.info.Sentences)
	for _, v := range [2]*view{views[sse.POS], views[sse.Truncated]} {
		p, err := v.positions()
		if err != nil {
			return nil, err
		}
		placed := 0
		for document := range hashes {
			position := p.of(document)
			if position != unlisted && (v.by == sse.POS || v.hashes[position] == hashes[document]) {
				hashes[document] = v.hashes[position]
				placed++
			}
		}
		if placed != v.size() {
			return nil, damaged(x.dir, "its word index points to other sentences than it holds by %s", v.by)
		}
	}
	return hashes, nil
}
