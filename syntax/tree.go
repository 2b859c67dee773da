package syntax

import (
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/lang/tagset"
)

// Tree is a node of a constituency tree. A leaf is a POS tag with its word.
type Tree struct {
	Label    string
	Word     string // a leaf's word, with -LRB- and -RRB- for round brackets; empty elsewhere
	Children []*Tree
}

var (
	escaper   = strings.NewReplacer("(", "-LRB-", ")", "-RRB-")
	unescaper = strings.NewReplacer("-LRB-", "(", "-RRB-", ")")
)

// Escape returns a token as a tree's leaf holds it.
func Escape(word string) string { return escaper.Replace(word) }

// Leaves returns the nodes that hold a word, from left to right.
func (t *Tree) Leaves() []*Tree {
	return t.appendLeaves(make([]*Tree, 0, 16))
}

func (t *Tree) appendLeaves(leaves []*Tree) []*Tree {
	if t.Word != "" {
		return append(leaves, t)
	}
	for _, child := range t.Children {
		leaves = child.appendLeaves(leaves)
	}
	return leaves
}

// Words returns the tree's words, with round brackets as they are written in text.
func (t *Tree) Words() []string {
	leaves := t.Leaves()
	words := make([]string, len(leaves))
	for i, leaf := range leaves {
		words[i] = leaf.Word
		if strings.Contains(leaf.Word, "RB-") {
			words[i] = unescaper.Replace(leaf.Word)
		}
	}
	return words
}

// POS returns the tree's tags, separated by spaces. It reads a tree without words too.
func (t *Tree) POS() string {
	return strings.Join(t.appendTags(nil), " ")
}

func (t *Tree) appendTags(tags []string) []string {
	if t.isTag() {
		return append(tags, t.Label)
	}
	for _, child := range t.Children {
		tags = child.appendTags(tags)
	}
	return tags
}

type view int

const (
	withWords view = iota
	withTags
	phrasesOnly
)

// String returns the tree in Penn brackets, on one line.
func (t *Tree) String() string { return t.print(withWords) }

// LCT returns the linearised constituency tree: the brackets without the words.
func (t *Tree) LCT() string { return t.print(withTags) }

// Truncated returns the LCT without POS tags. A truncated tree passes through it unchanged.
func (t *Tree) Truncated() string { return t.print(phrasesOnly) }

func (t *Tree) print(v view) string {
	var buffer [512]byte
	return string(t.appendTo(buffer[:0], v))
}

func (t *Tree) appendTo(b []byte, v view) []byte {
	b = append(append(b, '('), t.Label...)
	if v == withWords && t.Word != "" {
		b = append(append(b, ' '), t.Word...)
	}
	for _, child := range t.Children {
		if v != phrasesOnly || !child.isTag() {
			b = child.appendTo(append(b, ' '), v)
		}
	}
	return append(b, ')')
}

// isTag tells a POS tag from a phrase. Where the words are gone, only the label can tell.
func (t *Tree) isTag() bool {
	return t.Word != "" || (len(t.Children) == 0 && slices.Contains(pennTags, t.Label))
}

var pennTags = strings.Fields(`CC CD DT EX FW IN JJ JJR JJS LS MD NN NNP NNPS NNS PDT POS PRP PRP$
	RB RBR RBS RP SYM TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB # $ '' , . : -LRB- -RRB-
	ADD AFX GW HYPH NFP XX -NONE- ` + "`` " + tagset.Treebank)
