package index

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/exemplar/nearest"
	"github.com/phrasemill/phrasemill/sse"
)

// Pairs collects the keys of a corpus's pairs of paraphrases, for Index.Shapes. The zero value is empty.
// It is not safe for concurrent use.
type Pairs struct {
	count int
	kinds [2]struct {
		numbers map[string]uint32
		keys    []string
		pairs   [][2]uint32
	}
}

// Add notes that two sentences are paraphrases of one another. They need not be in the dictionary. It keeps
// no reference to the entries' memory.
func (p *Pairs) Add(a, b sse.Entry) {
	p.count++
	for _, by := range kinds {
		from, to := keyOf(&a, by), keyOf(&b, by)
		if from != "" && to != "" {
			p.kinds[by].pairs = append(p.kinds[by].pairs, [2]uint32{p.number(by, from), p.number(by, to)})
		}
	}
}

func (p *Pairs) number(by sse.By, key string) uint32 {
	k := &p.kinds[by]
	n, ok := k.numbers[key]
	if !ok {
		if k.numbers == nil {
			k.numbers = map[string]uint32{}
		}
		n = uint32(len(k.keys))
		k.keys = append(k.keys, strings.Clone(key))
		k.numbers[k.keys[n]] = n
	}
	return n
}

// encode returns the record of the pairs, each in both directions. listed has one more than the number of
// each key of the directory.
func (p *Pairs) encode(by sse.By, listed map[string]int) []byte {
	k := &p.kinds[by]
	var unlistedKeys []byte
	numbers := make([]uint64, len(k.keys))
	keys := len(listed)
	for i, key := range k.keys {
		if n, ok := listed[key]; ok {
			numbers[i] = uint64(n - 1)
			continue
		}
		numbers[i] = uint64(keys)
		keys++
		unlistedKeys = appendString(unlistedKeys, key)
	}
	// A link has the number of the key that it starts from in its upper half, so sorting groups links by that.
	links := make([]uint64, 0, 2*len(k.pairs))
	for _, pair := range k.pairs {
		a, b := numbers[pair[0]], numbers[pair[1]]
		links = append(links, a<<32|b, b<<32|a)
	}
	slices.Sort(links)

	record := append(binary.AppendUvarint(nil, uint64(keys-len(listed))), unlistedKeys...)
	var list []byte
	for from := range uint64(keys) {
		count := uint64(0)
		for list = list[:0]; len(links) > 0 && links[0]>>32 == from; count++ {
			repeats, _ := slices.BinarySearch(links, links[0]+1)
			list = binary.AppendUvarint(list, links[0]&math.MaxUint32)
			list = binary.AppendUvarint(list, uint64(repeats))
			links = links[repeats:]
		}
		record = append(binary.AppendUvarint(record, count), list...)
	}
	return record
}

// pairTable holds, for each key of a kind, the keys of its sentences' paraphrases.
type pairTable struct {
	keys   []string // the view's, then those of pairs that are not in the dictionary
	starts []int    // where each key's links start, and where the last key's end
	links  []link
	set    func() *nearest.Set
}

type link struct {
	key, pairs uint32
}

func (t *pairTable) from(key int) []link { return t.links[t.starts[key]:t.starts[key+1]] }

func (x *Index) loadPairs(v *view) (*pairTable, error) {
	record, err := x.getParts(v.by, pairsRecord)
	if err != nil {
		return nil, err
	}
	d := decoder{rest: record}
	t := &pairTable{keys: slices.Clip(v.keys), starts: []int{0}, set: v.set}
	for range min(d.number(), len(record)) {
		t.keys = append(t.keys, d.string())
	}
	if len(t.keys) > len(v.keys) {
		t.set = lazySet(t.keys)
	}
	for range t.keys {
		for range min(d.number(), len(d.rest)) {
			t.links = append(t.links, link{uint32(d.number()), uint32(d.number())})
		}
		t.starts = append(t.starts, len(t.links))
	}
	leadsNowhere := func(l link) bool { return int(l.key) >= len(t.keys) }
	if d.err != nil || d.rest != "" || slices.ContainsFunc(t.links, leadsNowhere) {
		return nil, damaged(x.dir, "its pairs by %s are unreadable", v.by)
	}
	return t, nil
}
