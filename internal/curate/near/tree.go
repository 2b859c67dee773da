package near

import (
	"iter"
	"math"
	"slices"
)

// The tree's first level is a prefix filter. The rarest word that two near sets share is among the first few of
// each, so an entry is listed under those words alone.
//
// Where even those words are common, as in templates or a small vocabulary, the lists grow with the corpus, and
// the cost with its square. So a list on which a search wastes much effort is divided, in two ways by turns:
//
//   - by shape, so that the length and position filters of PPJoin pass over whole lists;
//   - by the next word that the two sets share, which is again among the next few of each. For pairs this takes
//     the target and the source in turn.
//
// Thus a path names the rarest shared words in their order, and two near entries always meet at the end of one.

// node is a list of postings until it is divided. Then its level says whether it has words or shapes below it.
type node struct {
	postings []posting // in the order of their entries
	divided  bool
	level    level
	byWord   map[uint32]*node
	byShape  []shapeBranch
}

type shapeBranch struct {
	shape shape
	node  *node
}

func newRoot() *node { return &node{divided: true, byWord: map[uint32]*node{}} }

// level is the depth of a node.
type level int32

func (l level) dividesByWord() bool { return l%2 == 0 }

// side returns the set by which the level divides.
func (l level) side(sides int) int { return int(l) / 2 % sides }

// shared returns how many words of that set the path to the level has named.
func (l level) shared(sides int) int { return int(l) / 2 / sides }

// shape is what a path has left of a set.
type shape struct {
	size uint16
	// reach is the most words that the set can share: its size, less the words that the path has skipped.
	reach uint16
}

// posting is an entry at the end of one path.
type posting struct {
	entry    uint32
	sketches [maxSides]uint32
	shapes   [maxSides]shape
}

// noMoreWords follows the last word of every set, so that sets with no more in common still share a branch.
const noMoreWords = math.MaxUint32

// nextWords yields each word of a set that can be the next one it shares with a near set, and its shape if so.
func (x *index) nextWords(words []uint32, s shape, shared int) iter.Seq2[uint32, shape] {
	return func(yield func(uint32, shape) bool) {
		skipped := len(words) - int(s.reach)
		least := x.threshold.bySize[s.size]
		for at := shared + skipped; int(s.reach) >= least; at++ {
			if at >= len(words) {
				yield(noMoreWords, s)
				return
			}
			if !yield(words[at], s) {
				return
			}
			s.reach--
		}
	}
}

func (x *index) insert(n *node, p posting) {
	if !n.divided {
		n.postings = append(n.postings, p)
		x.postings++
		return
	}
	side := n.level.side(x.sides)
	if !n.level.dividesByWord() {
		x.insert(n.shapeChild(p.shapes[side]), p)
		return
	}
	for word, s := range x.nextWords(x.set(p.entry, side), p.shapes[side], n.level.shared(x.sides)) {
		p.shapes[side] = s
		x.insert(n.wordChild(word), p)
	}
}

func (n *node) wordChild(word uint32) *node {
	child := n.byWord[word]
	if child == nil {
		child = &node{level: n.level + 1}
		n.byWord[word] = child
	}
	return child
}

func (n *node) shapeChild(s shape) *node {
	i := slices.IndexFunc(n.byShape, func(b shapeBranch) bool { return b.shape == s })
	if i >= 0 {
		return n.byShape[i].node
	}
	child := &node{level: n.level + 1}
	n.byShape = append(n.byShape, shapeBranch{s, child})
	return child
}

// divide moves a list's postings one level down. Dividing by word copies them, so it needs memory to spare.
func (x *index) divide(n *node) {
	if n.level.dividesByWord() {
		if x.postings > x.maxPostings*x.entries() {
			return
		}
		n.byWord = map[uint32]*node{}
	}
	postings := n.postings
	n.postings = nil
	n.divided = true
	x.postings -= len(postings)
	for _, p := range postings {
		x.insert(n, p)
	}
}
