package sse

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/phrasemill/phrasemill/internal/exemplar/ring"
)

// sketch is enough of a sentence to refuse it for overlap without reading it, if common words alone overlap
// too much. Its low bits say which of the dictionary's commonest words the sentence has, and its top byte
// is the size of the sentence's set of words. A set too large for that byte has the zero sketch.
type sketch uint32

const commonWords = 24

// markCommon gives a bit to each of the commonest words, from the number of sentences that have each word.
func markCommon(counts []uint32) []sketch {
	var common []int
	for word := range counts {
		if len(common) < commonWords || counts[word] > counts[common[commonWords-1]] {
			common = append(common[:min(len(common), commonWords-1)], word)
			slices.SortFunc(common, func(a, b int) int { return cmp.Compare(counts[b], counts[a]) })
		}
	}
	marks := make([]sketch, len(counts))
	for i, word := range common {
		marks[word] = 1 << i
	}
	return marks
}

func (d *Dictionary) sketch(s *sentence) sketch {
	var marks, size sketch
	for _, word := range s.words {
		if word&repeated == 0 {
			marks |= d.marks[word]
			size++
		}
	}
	if size >= 1<<(32-commonWords) {
		return 0
	}
	return size<<commonWords | marks
}

// refuses reports whether a sketch shows too much overlap. It refuses nothing before prepare.
func (g *guard) refuses(s sketch) bool {
	return ring.Overlaps(bits.OnesCount32(uint32(s&g.marks)), int(s>>commonWords), g.size, g.d.rule.MaxOverlap)
}

// fewKeys returns the keys that have a sentence whose sketch is not refused, if there are at most limit.
func (g *guard) fewKeys(v *view, limit int) (keys []uint32, ok bool) {
	if !g.ready {
		g.prepare()
	}
	// For each number of common words shared, a sentence passes from some size on.
	var smallest [commonWords + 1]sketch
	for shared := range smallest {
		size := shared
		for size < 1<<(32-commonWords)-1 && ring.Overlaps(shared, size, max(g.size, shared), g.d.rule.MaxOverlap) {
			size++
		}
		smallest[shared] = sketch(size) << commonWords
	}
	key := 0
	for i, m := range v.members {
		if m.sketch < smallest[bits.OnesCount32(uint32(m.sketch&g.marks))] {
			continue
		}
		for int(v.starts[key+1]) <= i {
			key++
		}
		if len(keys) == 0 || keys[len(keys)-1] != uint32(key) {
			keys = append(keys, uint32(key))
			if len(keys) > limit {
				return nil, false
			}
		}
	}
	return keys, true
}
