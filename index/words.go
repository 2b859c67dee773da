package index

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"path/filepath"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/bits-and-blooms/bitset"
	segment "github.com/blevesearch/scorch_segment_api/v2"
	zap "github.com/blevesearch/zapx/v17"
	"github.com/dgraph-io/badger/v4"

	"github.com/phrasemill/phrasemill/internal/fault"
)

const wordsField = "words"

// wordIndex is a series of Bleve segments, whose documents are the sentences in the order in which they were
// added. The segments never change, so they are opened by themselves: Bleve's catalogue above them would bring a
// file lock and goroutines for merging.
type wordIndex []segment.Segment

func (x *Index) openWords(h *header) error {
	var names []string
	switch err := x.get([]byte(wordsRecord), func(value []byte) error { return json.Unmarshal(value, &names) }); {
	case errors.Is(err, badger.ErrKeyNotFound):
		return nil
	case err != nil:
		return err
	}
	documents := 0
	for _, name := range names {
		if _, checked := h.Files[name]; !checked {
			return damaged(x.dir, "%s does not list %s", headerName, name)
		}
		s, err := new(zap.ZapPlugin).Open(filepath.Join(x.dir, name))
		if err != nil {
			return fault.Inputf("opening the word index in %s: %w", x.dir, err)
		}
		x.words = append(x.words, s)
		documents += int(s.Count())
	}
	if documents != x.info.Sentences {
		return damaged(x.dir, "its word index has %d of %d sentences", documents, x.info.Sentences)
	}
	return nil
}

// eachSegment calls use with each segment's terms and the number of its first document. Whatever is read
// from them is valid during the call.
func (x *Index) eachSegment(use func(terms segment.TermDictionary, first int) error) error {
	x.mu.RLock()
	defer x.mu.RUnlock()
	if x.db == nil {
		return ErrClosed
	}
	first := 0
	for _, s := range x.words {
		terms, err := s.Dictionary(wordsField)
		if err == nil {
			err = use(terms, first)
		}
		if err != nil {
			return damaged(x.dir, "the word index: %w", err)
		}
		first += int(s.Count())
	}
	return nil
}

// positions gives the place in a view's list of each document.
type positions []byte

func (p positions) of(document int) uint32 { return binary.BigEndian.Uint32(p[4*document:]) }

func (x *Index) loadPositions(v *view) (positions, error) {
	record, err := x.getParts(v.by, positionsRecord)
	if err != nil {
		return nil, err
	}
	p := positions(record)
	whole := len(p) == 4*x.info.Sentences
	for i := 0; whole && i < x.info.Sentences; i++ {
		whole = p.of(i) == unlisted || int(p.of(i)) < v.size()
	}
	if !whole {
		return nil, damaged(x.dir, "the word index's positions by %s are unreadable", v.by)
	}
	return p, nil
}

// withWords returns the positions of the sentences that have all the words, in any order.
func (x *Index) withWords(v *view, wanted match) (*bitset.BitSet, error) {
	p, err := v.positions()
	if err != nil {
		return nil, err
	}
	found := bitset.New(uint(v.size()))
	return found, x.eachSegment(func(terms segment.TermDictionary, first int) error {
		l := lookup{terms: terms}
		intersect(wanted, l.phrase).Iterate(func(document uint32) bool {
			if position := p.of(first + int(document)); position != unlisted {
				found.Set(uint(position))
			}
			return true
		})
		return l.err
	})
}

// lookup finds documents in one segment. After an error it finds none.
type lookup struct {
	terms segment.TermDictionary
	err   error
}

func (l *lookup) phrase(p phrase) *roaring.Bitmap { return intersect(p, l.word) }

func (l *lookup) word(w word) *roaring.Bitmap {
	documents := intersect(w[0], l.term)
	for _, terms := range w[1:] {
		documents.Or(intersect(terms, l.term))
	}
	return documents
}

func (l *lookup) term(term string) *roaring.Bitmap {
	documents := roaring.New()
	list, err := l.terms.PostingsList([]byte(term), nil, nil)
	l.err = cmp.Or(l.err, err)
	if l.err == nil {
		list.(*zap.PostingsList).OrInto(documents)
	}
	return documents
}

// intersect returns the documents that are found for each of some items, of which there is at least one.
func intersect[T any](items []T, find func(T) *roaring.Bitmap) *roaring.Bitmap {
	documents := find(items[0])
	for _, item := range items[1:] {
		if !documents.IsEmpty() {
			documents.And(find(item))
		}
	}
	return documents
}
