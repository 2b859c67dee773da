package sse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/exemplar/ring"
	"github.com/phrasemill/phrasemill/syntax"
)

// guard applies the dictionary's rule for one row.
type guard struct {
	d     *Dictionary
	row   *Row
	start uint64 // on the ring

	// The rest is made when a sentence is first tried. Most rows of an update try none.
	ready          bool
	source, target string   // folded
	words          []uint32 // those of the target that the dictionary has, once each
	size           int      // of the target's set of words
	marks          sketch   // of its common words
}

func (d *Dictionary) newGuard(row *Row) guard {
	g := guard{d: d, row: row}
	if !d.rule.Paper {
		g.start = ring.Hash(row.Target, d.rule.Seed)
	}
	return g
}

func (g *guard) prepare() {
	g.ready = true
	g.source = syntax.Fold(g.row.Source)
	g.target = syntax.Fold(g.row.Target)
	g.words = make([]uint32, 0, len(g.row.Tokens))
	var unknown []string
	for _, token := range g.row.Tokens {
		token = strings.ToLower(token)
		if word, ok := g.d.words.number[token]; ok {
			g.words = append(g.words, word)
			g.marks |= g.d.marks[word]
		} else {
			unknown = append(unknown, token)
		}
	}
	slices.Sort(g.words)
	slices.Sort(unknown)
	g.words = slices.Compact(g.words)
	g.size = len(g.words) + len(slices.Compact(unknown))
}

func (g *guard) allows(s *sentence) bool {
	if g.d.rule.Paper {
		return true
	}
	if s.text == g.row.Target || s.text == g.row.Source {
		return false
	}
	if !g.ready {
		g.prepare()
	}
	shared, size := 0, 0
	for _, word := range s.words {
		if word&repeated == 0 {
			size++
			if slices.Contains(g.words, word) {
				shared++
			}
		}
	}
	if ring.Overlaps(shared, size, g.size, g.d.rule.MaxOverlap) {
		return false
	}
	fold := syntax.Fold(s.text)
	if fold == g.target || fold == g.source {
		return false
	}
	return g.row.Refuses == nil || !g.row.Refuses(g.d.entry(s, nil))
}

// first returns the first eligible sentence of a key around the ring, looking no farther than maxArc.
func (g *guard) first(members []member, maxArc uint64) (text string, arc uint64, ok bool) {
	at, _ := slices.BinarySearchFunc(members, g.start, func(m member, start uint64) int {
		return cmp.Compare(m.hash, start)
	})
	for _, part := range [2][]member{members[at:], members[:at]} {
		for _, m := range part {
			arc = m.hash - g.start
			if arc > maxArc {
				return "", 0, false
			}
			if g.refuses(m.sketch) {
				continue
			}
			if s := g.d.sentence(m.sentence); g.allows(s) {
				return s.text, arc, true
			}
		}
	}
	return "", 0, false
}
