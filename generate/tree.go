package generate

import (
	"strings"

	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/syntax"
)

// takesAsTree reports whether an exemplar is meant as a tree, be it well formed or not.
func (m *Model) takesAsTree(exemplar string) bool {
	if !m.set.ReadsTree() {
		return false
	}
	// A sentence in brackets, such as "(see above)", would be a tag with its word.
	tree, err := syntax.ParseTree(exemplar)
	return strings.HasPrefix(exemplar, "("+syntax.Root) || (err == nil && len(tree.Children) > 0)
}

// takeTree gives a task the shape of the tree that it has for an exemplar.
func (m *Model) takeTree(t *task) error {
	tree, err := syntax.ParseTree(t.Exemplar)
	if err != nil {
		return refuse("the exemplar: %v", err)
	}
	tree = tree.Normalize()
	if tree == nil || len(tree.Children) == 0 {
		return refuse("the exemplar's tree is empty")
	}
	if m.recipe.Style.Lower {
		mendLowerCase(tree)
	}
	shape := shapeOf(t.Exemplar)
	shape.LCT, shape.LCTTruncated = tree.LCT(), tree.Truncated()
	t.shapes = []shard.Row{shape}
	return nil
}

// mendLowerCase undoes what CoreNLP's cased parser makes of questions in lower case, which no training tree has.
func mendLowerCase(t *syntax.Tree) {
	var children []*syntax.Tree
	for _, child := range t.Children {
		mendLowerCase(child)
		children = append(children, freePronoun(child)...)
	}
	t.Children = children
	// It wraps a question without a wh-word in the label of one that has.
	if t.Label == "SBARQ" && len(children) > 0 && children[0].Label == "SQ" && len(children[0].Children) > 0 {
		t.Label, t.Children = "SQ", append(children[0].Children, children[1:]...)
	}
}

// freePronoun returns the phrases that stand for one. CoreNLP takes "i" for a foreign word or a list's marker, and often
// puts it in one phrase with its predicate. Unless the predicate is whole, it is given the commonest shape.
func freePronoun(t *syntax.Tree) []*syntax.Tree {
	if len(t.Children) == 0 || !isMistakenPronoun(t.Children[0]) {
		return []*syntax.Tree{t}
	}
	subject, rest := phrase("NP", phrase("PRP")), t.Children[1:]
	switch {
	case len(rest) == 0:
		return []*syntax.Tree{subject}
	case rest[0].Label == "VP" && len(rest[0].Children) > 0:
		return append([]*syntax.Tree{subject}, rest...)
	}
	return []*syntax.Tree{subject, phrase("VP", phrase("VB"), phrase("NP"))}
}

func isMistakenPronoun(t *syntax.Tree) bool {
	return (t.Label == "FW" || t.Label == "LS") && (t.Word == "" || t.Word == "i")
}

func phrase(label string, children ...*syntax.Tree) *syntax.Tree {
	return &syntax.Tree{Label: label, Children: children}
}
