package sse

import (
	"iter"
	"math"

	"github.com/phrasemill/phrasemill/internal/exemplar/nearest"
)

const (
	noKey    = math.MaxUint32
	repeated = 1 << 31 // marks a word that came earlier in its sentence
)

// Dictionary holds sentences under their keys. It never changes, and is safe for concurrent use.
type Dictionary struct {
	rule      Rule
	sentences []sentence
	byText    map[string]uint32
	spilled   *spilledSentences // if set, it stands for the two above
	words     numbering         // in lower case
	marks     []sketch          // of each word
	views     [2]view
}

type sentence struct {
	text  string
	words []uint32
	keys  [2]uint32
}

// view is the dictionary by one kind of key.
type view struct {
	keys    []string
	starts  []uint32 // where each key's sentences start in members, and where the last key's end
	members []member // by key, then in the order of the ring
	// set is made for the first search: a run that only stores the dictionary needs none.
	set func() *nearest.Set
}

type member struct {
	hash     uint64
	sentence uint32
	sketch   sketch
}

func (v *view) under(key int) []member { return v.members[v.starts[key]:v.starts[key+1]] }

// Rule returns the rule by which the dictionary answers.
func (d *Dictionary) Rule() Rule { return d.rule }

// Len returns the number of sentences.
func (d *Dictionary) Len() int {
	if d.spilled != nil {
		return d.spilled.file.Len()
	}
	return len(d.sentences)
}

// NumKeys returns the number of distinct keys of a kind.
func (d *Dictionary) NumKeys(by By) int { return len(d.views[by].keys) }

// Contains reports whether the dictionary holds a sentence, exactly as written.
func (d *Dictionary) Contains(text string) bool {
	_, ok := d.find(text)
	return ok
}

// Lookup returns the entry of a sentence, with its tokens in lower case.
func (d *Dictionary) Lookup(text string) (Entry, bool) {
	id, ok := d.find(text)
	if !ok {
		return Entry{}, false
	}
	return d.entry(d.sentence(id), nil), true
}

// Entries yields the sentences that have a key of the kind, with their tokens in lower case. Keys come in
// the order in which they were added, each with its sentences in the order of the ring. Tokens is valid until the
// next entry.
func (d *Dictionary) Entries(by By) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		var e Entry
		for _, m := range d.views[by].members {
			e = d.entry(d.sentence(m.sentence), e.Tokens[:0])
			if !yield(e) {
				return
			}
		}
	}
}

// Added yields every sentence in the order in which it was added, with its tokens in lower case. Tokens
// is valid until the next entry.
func (d *Dictionary) Added() iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		var e Entry
		for id := range d.Len() {
			e = d.entry(d.sentence(uint32(id)), e.Tokens[:0])
			if !yield(e) {
				return
			}
		}
	}
}

func (d *Dictionary) entry(s *sentence, tokens []string) Entry {
	for _, word := range s.words {
		tokens = append(tokens, d.words.names[word&^repeated])
	}
	var keys [2]string
	for by, key := range s.keys {
		if key != noKey {
			keys[by] = d.views[by].keys[key]
		}
	}
	return Entry{Text: s.text, Tokens: tokens, Truncated: keys[Truncated], POS: keys[POS]}
}
