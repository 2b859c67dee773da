package spanparser

import (
	"maps"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/syntax"
)

// Treebank holds trees in the compact form that training reads. Its zero value is empty.
type Treebank struct {
	examples     []example
	tags, chains numbering
	words        numbering // one copy of each, so that the trees' text is not kept alive
}

// example is a sentence with its right answers.
type example struct {
	words    []string
	tags     []int32
	brackets []bracket // children before parents; the last covers the sentence
}

type bracket struct {
	start, end int32
	chain      int32
}

// numbering numbers strings in the order in which they come.
type numbering struct {
	list []string
	ids  map[string]int32
}

func (n *numbering) id(name string) int32 {
	id, ok := n.ids[name]
	if !ok {
		if n.ids == nil {
			n.ids = map[string]int32{}
		}
		id = int32(len(n.list))
		n.list = append(n.list, strings.Clone(name))
		n.ids[n.list[id]] = id
	}
	return id
}

// Len returns the number of trees.
func (b *Treebank) Len() int { return len(b.examples) }

// Add takes a tree with words and one node under its root. It reports whether the tree is of use:
// one with a phrase that has no words is not.
func (b *Treebank) Add(root *syntax.Tree) bool {
	var e example
	if !b.addNode(&e, root.Children[0]) {
		return false
	}
	if len(e.brackets) == 0 {
		e.brackets = []bracket{{0, 1, b.chains.id("X")}} // A sentence must be a phrase.
	}
	b.examples = append(b.examples, e)
	return true
}

func (b *Treebank) addNode(e *example, t *syntax.Tree) bool {
	if t.Word != "" {
		id := b.words.id(t.Word)
		e.words = append(e.words, b.words.list[id])
		e.tags = append(e.tags, b.tags.id(t.Label))
		return true
	}
	start := int32(len(e.words))
	for _, child := range t.Children {
		if !b.addNode(e, child) {
			return false
		}
	}
	e.brackets = b.appendBracket(e.brackets, bracket{start, int32(len(e.words)), b.chains.id(t.Label)})
	return len(t.Children) > 0
}

// appendBracket adds a bracket, or its labels to the chain of the last one if that has the same span.
func (b *Treebank) appendBracket(brackets []bracket, outer bracket) []bracket {
	last := len(brackets) - 1
	if last < 0 || brackets[last].start != outer.start || brackets[last].end != outer.end {
		return append(brackets, outer)
	}
	chain := strings.Fields(b.chains.list[brackets[last].chain] + " " + b.chains.list[outer.chain])
	brackets[last].chain = b.chains.id(strings.Join(slices.Compact(chain), " "))
	return brackets
}

// unpunctuated returns e without its final punctuation.
func (b *Treebank) unpunctuated(e example) example {
	n := int32(len(e.words) - 1)
	if n == 0 || b.tags.list[e.tags[n]] != "." {
		return e
	}
	short := example{words: e.words[:n], tags: e.tags[:n]}
	for _, br := range e.brackets {
		br.end = min(br.end, n)
		if br.start < n {
			short.brackets = b.appendBracket(short.brackets, br)
		}
	}
	return short
}

// minChainCount keeps label chains that are accidents out of the model.
const minChainCount = 20

// commonChains returns the chains that the model may give, and for each of b.chains its place
// among them. A rare chain stands for its outermost label.
func (b *Treebank) commonChains() (chains [][]string, places []int32) {
	counts := map[int32]int{}
	for _, e := range b.examples {
		for _, br := range slices.Concat(e.brackets, b.unpunctuated(e).brackets) {
			counts[br.chain]++
		}
	}
	var kept numbering
	for id, chain := range b.chains.list {
		if counts[int32(id)] < minChainCount {
			chain = chain[strings.LastIndexByte(chain, ' ')+1:]
		}
		places = append(places, kept.id(chain))
	}
	for _, chain := range kept.list {
		chains = append(chains, strings.Fields(chain))
	}
	return chains, places
}

// minFeatureCount prunes the features that were seen too seldom to learn.
var minFeatureCount = [featureKinds]int{
	wordFeature: 3, suffix2Feature: 10, suffix3Feature: 10, suffix4Feature: 20, prefixFeature: 20,
	shapeFeature: 1, edgeFeature: 1,
}

// commonFeatures returns the features that get a learnt vector, in order, and their counts.
func (b *Treebank) commonFeatures() ([]feature, map[feature]int) {
	counts, kept := map[feature]int{}, map[feature]bool{}
	var all []features
	for _, e := range b.examples {
		all = appendFeatures(all[:0], e.words, false)
		for _, f := range all {
			for kind, key := range f {
				if key == 0 || kind == vectorFeature {
					continue
				}
				counts[key]++
				if counts[key] == minFeatureCount[kind] {
					kept[key] = true
				}
			}
		}
		for _, f := range appendFeatures(all[:0], e.words, true) {
			kept[f[shapeFeature]] = true
		}
	}
	return slices.Sorted(maps.Keys(kept)), counts
}
