package syntax

import "strings"

// Root is the label at the top of every normalised tree.
const Root = "ROOT"

// Normalize returns a copy of the tree in the older Penn scheme, under a Root node. It removes
// function tags, indices, traces and NML nodes, joins the parts of a hyphenated word into one
// leaf, and tags every "to" as TO. It returns nil if the tree held nothing but traces.
func (t *Tree) Normalize() *Tree {
	root := &Tree{Label: Root, Children: []*Tree{t}}
	for len(root.Children) == 1 && root.Children[0].isRoot() {
		root.Children = root.Children[0].Children
	}
	wasEmpty := len(root.Children) == 0
	root.Children = stripAll(root.Children)
	joinHyphenated(root)
	if len(root.Children) == 0 && !wasEmpty {
		return nil
	}
	return root
}

func (t *Tree) isRoot() bool {
	return t.Word == "" && (t.Label == "" || t.Label == Root || t.Label == "TOP" || t.Label == "S1")
}

// stripAll copies nodes without what the scheme lacks.
func stripAll(nodes []*Tree) []*Tree {
	var kept []*Tree
	for _, t := range nodes {
		label := bareLabel(t.Label)
		children := stripAll(t.Children)
		switch {
		case label == "-NONE-" || (len(children) == 0 && len(t.Children) > 0):
		case t.Word != "":
			kept = append(kept, &Tree{Label: olderTag(label, t.Word), Word: t.Word})
		case label == "NML" || t.isRoot():
			kept = append(kept, children...)
		default:
			kept = append(kept, &Tree{Label: label, Children: children})
		}
	}
	return kept
}

// bareLabel cuts function tags and indices: NP-SBJ-1 and NP=2 are NP, and -LRB- stays.
func bareLabel(label string) string {
	if i := strings.IndexAny(label, "-=|"); i > 0 {
		return label[:i]
	}
	return label
}

func olderTag(tag, word string) string {
	switch {
	case tag == "IN" && strings.EqualFold(word, "to"):
		return "TO"
	case tag == "-LSB-" || tag == "-LCB-":
		return "-LRB-"
	case tag == "-RSB-" || tag == "-RCB-":
		return "-RRB-"
	}
	return tag
}

// joinHyphenated makes one leaf of each run of words with HYPH between them. The last word's leaf
// takes the text, since it is most often the head. A HYPH that joins nothing becomes a dash.
func joinHyphenated(root *Tree) {
	leaves := root.Leaves()
	absorbed, joined := map[*Tree]bool{}, map[*Tree]bool{}
	for i, leaf := range leaves {
		if leaf.Label != "HYPH" {
			continue
		}
		leaf.Label = ":"
		if i == 0 || i == len(leaves)-1 || !joinable(leaves[i-1]) || !joinable(leaves[i+1]) {
			continue
		}
		left, right := leaves[i-1], leaves[i+1]
		right.Word = left.Word + leaf.Word + right.Word
		absorbed[left], absorbed[leaf], joined[right] = true, true, true
	}
	if len(joined) == 0 {
		return
	}
	root.prune(absorbed, joined)
	leaves = root.Leaves()
	for i, leaf := range leaves {
		if joined[leaf] {
			leaf.Label = compoundTag(leaf.Label, i+1 < len(leaves) && isNominal(leaves[i+1].Label))
		}
	}
}

func joinable(leaf *Tree) bool {
	return leaf.Label != "" && 'A' <= leaf.Label[0] && leaf.Label[0] <= 'Z' && leaf.Label != "HYPH"
}

func isNominal(tag string) bool { return strings.HasPrefix(tag, "NN") || tag == "JJ" }

// compoundTag gives a hyphenated word its tag. The older guidelines call a hyphenated modifier an
// adjective, unless it is a name or a number.
func compoundTag(last string, beforeNoun bool) string {
	switch {
	case last == "CD" || strings.HasPrefix(last, "NNP"):
		return last
	case beforeNoun || last == "AFX":
		return "JJ"
	case last == "RP" || last == "IN":
		return "NN"
	}
	return last
}

// prune removes absorbed leaves, the phrases that they leave empty, and a phrase inside a noun
// phrase that only held the parts of one word.
func (t *Tree) prune(absorbed, joined map[*Tree]bool) {
	kept := t.Children[:0]
	for _, child := range t.Children {
		had := len(child.Children)
		child.prune(absorbed, joined)
		switch {
		case absorbed[child] || (had > 0 && len(child.Children) == 0):
		case t.Label == "NP" && child.Label != "NP" && len(child.Children) == 1 && joined[child.Children[0]]:
			kept = append(kept, child.Children[0])
		default:
			kept = append(kept, child)
		}
	}
	t.Children = kept
}
