package near

import (
	"math"
	"math/bits"
)

// compareEffort is about how many postings can be passed over in the time that it takes to compare two entries.
const compareEffort = 16

const noEntry = math.MaxUint32

// search is the state of one query. Its words leave out those that no entry has, which count as skipped.
type search struct {
	*index
	sets     [maxSides][]uint32
	unknown  [maxSides]int
	sketches [maxSides]uint32
	// leeway is the most bits in which the sketches of a near entry can differ, whatever its size.
	leeway int
	best   uint32 // the earliest near entry so far
}

func (x *index) earliest(sets ...Set) (entry int, found bool) {
	if x.wasted > x.reorderEffort*x.entries() && x.entries() > x.ordered {
		x.reorder()
	}
	s := search{index: x, best: noEntry}
	var shapes [maxSides]shape
	for side, set := range sets {
		x.threshold.cover(len(set))
		known := x.queryWords[side][:0]
		for _, word := range set {
			if rank, ok := x.ranks[word]; ok {
				known = append(known, rank)
			}
		}
		x.queryWords[side] = known
		if len(set) == 0 || len(known) < x.threshold.bySize[len(set)] {
			return 0, false
		}
		sortFalling(known)
		s.sets[side] = known
		s.unknown[side] = len(set) - len(known)
		s.sketches[side] = sketchOf(known)
		s.leeway += x.threshold.mostDiffering[len(set)] - s.unknown[side]
		shapes[side] = shape{size: uint16(len(set)), reach: uint16(len(known))}
	}
	s.visit(x.root, shapes)
	if s.best == noEntry {
		return 0, false
	}
	return int(s.best), true
}

// visit follows every path below a node that a near entry can share with the query.
func (s *search) visit(n *node, shapes [maxSides]shape) {
	if !n.divided {
		s.scan(n, shapes)
		return
	}
	side := n.level.side(s.sides)
	if !n.level.dividesByWord() {
		for _, branch := range n.byShape {
			if s.canBeNear(shapes[side], branch.shape) {
				s.visit(branch.node, shapes)
			}
		}
		return
	}
	for word, next := range s.nextWords(s.sets[side], shapes[side], n.level.shared(s.sides)) {
		if child, ok := n.byWord[word]; ok {
			shapes[side] = next
			s.visit(child, shapes)
		}
	}
}

// scan looks in a list for a near entry before the best so far, and divides the list if that took long.
func (s *search) scan(n *node, shapes [maxSides]shape) {
	wasted := 0
	for rest := n.postings; ; rest = rest[1:] {
		passed := s.passOver(rest)
		wasted += passed
		rest = rest[passed:]
		if len(rest) == 0 || rest[0].entry >= s.best {
			break
		}
		wasted++
		if !s.passesFilters(&rest[0], &shapes) {
			continue
		}
		if s.isNear(rest[0].entry) {
			s.best = rest[0].entry
			break
		}
		wasted += compareEffort
	}
	s.wasted += wasted
	if wasted > s.listEffort {
		s.divide(n)
	}
}

// passOver returns how many of the first postings their sketches alone rule out. Most of a search is spent here.
func (s *search) passOver(postings []posting) int {
	ours := joined(s.sketches)
	for i := range postings {
		p := &postings[i]
		if bits.OnesCount64(ours^joined(p.sketches)) <= s.leeway || p.entry >= s.best {
			return i
		}
	}
	return len(postings)
}

func joined(sketches [maxSides]uint32) uint64 { return uint64(sketches[0]) | uint64(sketches[1])<<32 }

func (s *search) needed(a, b shape) int { return s.threshold.bySum[int(a.size)+int(b.size)] }

func (s *search) canBeNear(a, b shape) bool { return int(min(a.reach, b.reach)) >= s.needed(a, b) }

func (s *search) passesFilters(p *posting, shapes *[maxSides]shape) bool {
	for side := range s.sides {
		ours, theirs := shapes[side], p.shapes[side]
		differing := s.unknown[side] + bits.OnesCount32(s.sketches[side]^p.sketches[side])
		if differing > int(ours.size)+int(theirs.size)-2*s.needed(ours, theirs) || !s.canBeNear(ours, theirs) {
			return false
		}
	}
	return true
}

func (s *search) isNear(entry uint32) bool {
	for side := range s.sides {
		ours, theirs := s.sets[side], s.set(entry, side)
		if countShared(ours, theirs) < s.threshold.bySum[len(ours)+s.unknown[side]+len(theirs)] {
			return false
		}
	}
	return true
}

// countShared takes two lists of falling ranks.
func countShared(a, b []uint32) int {
	shared := 0
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] > b[0]:
			a = a[1:]
		case a[0] < b[0]:
			b = b[1:]
		default:
			shared++
			a, b = a[1:], b[1:]
		}
	}
	return shared
}
