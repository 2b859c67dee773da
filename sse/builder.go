package sse

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/phrasemill/phrasemill/internal/exemplar/nearest"
	"github.com/phrasemill/phrasemill/internal/exemplar/ring"
)

// Builder collects the sentences of a dictionary. It is not safe for concurrent use.
type Builder struct {
	d      *Dictionary
	keys   [2]numbering
	words  []uint32 // of the sentence being added
	seen   []uint32 // for each word, the number after that of the last sentence that had it
	counts []uint32 // for each word, how many sentences have it
}

// numbering gives strings consecutive numbers, and keeps its own copies of them.
type numbering struct {
	number map[string]uint32
	names  []string
}

func (n *numbering) add(name string) uint32 {
	id, ok := n.number[name]
	if !ok {
		if n.number == nil {
			n.number = map[string]uint32{}
		}
		id = uint32(len(n.names))
		name = strings.Clone(name)
		n.number[name] = id
		n.names = append(n.names, name)
	}
	return id
}

// NewBuilder returns a builder of a dictionary that answers by the rule.
func NewBuilder(rule Rule) *Builder {
	return &Builder{d: &Dictionary{rule: rule, byText: map[string]uint32{}}}
}

// Add adds a sentence and returns true, unless its text is empty or was added before. It keeps no
// reference to the entry's memory.
func (b *Builder) Add(e Entry) bool {
	d := b.d
	if e.Text == "" || d.Contains(e.Text) {
		return false
	}
	id := uint32(d.Len())
	s := sentence{text: e.Text}
	for by, key := range [2]string{Truncated: e.Truncated, POS: e.POS} {
		s.keys[by] = noKey
		if key != "" {
			s.keys[by] = b.keys[by].add(key)
		}
	}
	b.words = b.words[:0]
	for _, token := range e.Tokens {
		word := d.words.add(strings.ToLower(token))
		if int(word) == len(b.seen) {
			b.seen = append(b.seen, 0)
			b.counts = append(b.counts, 0)
		}
		if b.seen[word] == id+1 {
			word |= repeated
		} else {
			b.seen[word] = id + 1
			b.counts[word]++
		}
		b.words = append(b.words, word)
	}
	s.words = b.words
	if d.spilled != nil {
		d.spilled.add(&s)
		return true
	}
	s.text = strings.Clone(s.text)
	s.words = slices.Clone(s.words)
	d.byText[s.text] = id
	d.sentences = append(d.sentences, s)
	return true
}

// Build returns the dictionary, and leaves the builder empty.
func (b *Builder) Build() *Dictionary {
	d := b.d
	d.marks = markCommon(b.counts)
	var wg sync.WaitGroup
	for by := range d.views {
		wg.Go(func() { d.arrange(By(by), b.keys[by].names) })
	}
	wg.Wait()
	*b = *NewBuilder(d.rule)
	return d
}

// arrange fills one view. Keys keep the order in which they came, which no answer depends on.
func (d *Dictionary) arrange(by By, keys []string) {
	v := &d.views[by]
	v.keys, v.starts = keys, make([]uint32, len(keys)+1)
	v.set = sync.OnceValue(func() *nearest.Set { return nearest.NewSet(keys) })
	for id := range uint32(d.Len()) {
		if key := d.sentence(id).keys[by]; key != noKey {
			v.starts[key+1]++
		}
	}
	for key := range keys {
		v.starts[key+1] += v.starts[key]
	}
	v.members = make([]member, v.starts[len(keys)])
	next := slices.Clone(v.starts)
	for id := range uint32(d.Len()) {
		if s := d.sentence(id); s.keys[by] != noKey {
			hash := ring.Hash(s.text, d.rule.Seed)
			v.members[next[s.keys[by]]] = member{hash: hash, sentence: id, sketch: d.sketch(s)}
			next[s.keys[by]]++
		}
	}
	for key := range keys {
		slices.SortFunc(v.under(key), func(a, b member) int {
			if a.hash != b.hash {
				return cmp.Compare(a.hash, b.hash)
			}
			return strings.Compare(d.sentence(a.sentence).text, d.sentence(b.sentence).text)
		})
	}
}
