package metrics

import (
	"fmt"
	"math"
	"slices"

	"github.com/phrasemill/phrasemill/syntax"
)

// tedToReference is the distance to the nearest of the references' trees.
func tedToReference(row *scoredRow) float64 {
	least := math.Inf(1)
	for _, reference := range row.references {
		least = min(least, row.config.ted(row.OutputTree, reference.Tree))
	}
	return least
}

func tedToExemplar(row *scoredRow) float64 { return row.config.ted(row.OutputTree, row.ExemplarTree) }

// ted compares two trees as Kumar et al. (2020) do. Their script loses every S node, and published
// figures depend on that.
func (c *Config) ted(a, b *syntax.Tree) float64 {
	if c.Standard {
		return float64(treeDistance(c.cut(a), c.cut(b)))
	}
	return float64(treeDistance(withoutClauses(c.cut(a)), withoutClauses(c.cut(b))))
}

// cut returns the tree down to the configured level. A missing tree is a bare root.
func (c *Config) cut(t *syntax.Tree) *syntax.Tree {
	if t == nil {
		return &syntax.Tree{Label: syntax.Root}
	}
	if c.TreeDepth == 0 {
		return t
	}
	return topLevels(t, c.TreeDepth)
}

func topLevels(t *syntax.Tree, levels int) *syntax.Tree {
	kept := &syntax.Tree{Label: t.Label, Word: t.Word}
	for i := 0; i < len(t.Children) && levels > 1; i++ {
		kept.Children = append(kept.Children, topLevels(t.Children[i], levels-1))
	}
	return kept
}

// withoutClauses returns the tree with each S node replaced by its children.
func withoutClauses(t *syntax.Tree) *syntax.Tree {
	kept := &syntax.Tree{Label: t.Label}
	for _, child := range t.Children {
		child = withoutClauses(child)
		if child.Label == "S" {
			kept.Children = append(kept.Children, child.Children...)
		} else {
			kept.Children = append(kept.Children, child)
		}
	}
	return kept
}

// postorder is a tree's nodes, each after its children.
type postorder struct {
	labels   []string
	first    []int // where each node's subtree starts
	keyRoots []int // the root, and the nodes that have an earlier sibling
	work     int   // the sizes of the key roots' subtrees together
}

func newPostorder(root *syntax.Tree, mirrored bool) *postorder {
	p := &postorder{}
	var visit func(t *syntax.Tree, isKey bool)
	visit = func(t *syntax.Tree, isKey bool) {
		first := len(p.labels)
		children := slices.All(t.Children)
		if mirrored {
			children = slices.Backward(t.Children)
		}
		for _, child := range children {
			visit(child, len(p.labels) > first)
		}
		if isKey {
			p.keyRoots = append(p.keyRoots, len(p.labels))
			p.work += len(p.labels) - first + 1
		}
		p.labels = append(p.labels, t.Label)
		p.first = append(p.first, first)
	}
	visit(root, true)
	return p
}

// treeDistance is the edit distance between trees of labels, at unit costs. The time of Zhang and
// Shasha's algorithm (1989) is the product of the trees' work, which is quadratic in a tree that
// branches to the right, as English does. Mirroring both trees keeps their distance.
func treeDistance(s, t *syntax.Tree) int {
	a, b := newPostorder(s, false), newPostorder(t, false)
	mirrorA, mirrorB := newPostorder(s, true), newPostorder(t, true)
	if mirrorA.work*mirrorB.work < a.work*b.work {
		a, b = mirrorA, mirrorB
	}
	n := len(b.labels)
	trees := make([]int32, len(a.labels)*n)           // the distances between the subtrees at two nodes
	forests := make([]int32, (len(a.labels)+1)*(n+1)) // the distances between the first nodes of two subtrees
	for _, rootA := range a.keyRoots {
		for _, rootB := range b.keyRoots {
			firstA, firstB := a.first[rootA], b.first[rootB]
			width := rootB - firstB + 2
			for y := range width {
				forests[y] = int32(y)
			}
			for i := firstA; i <= rootA; i++ {
				above, here := forests[(i-firstA)*width:], forests[(i-firstA+1)*width:]
				here[0] = above[0] + 1
				for j := firstB; j <= rootB; j++ {
					y := j - firstB
					cost := min(above[y+1], here[y]) + 1
					switch {
					case a.first[i] != firstA || b.first[j] != firstB:
						here[y+1] = min(cost, forests[(a.first[i]-firstA)*width+b.first[j]-firstB]+trees[i*n+j])
						continue
					case a.labels[i] == b.labels[j]:
						cost = min(cost, above[y])
					default:
						cost = min(cost, above[y]+1)
					}
					here[y+1], trees[i*n+j] = cost, cost
				}
			}
		}
	}
	return int(trees[len(trees)-1])
}

func signTrees(c *Config) string {
	sign := "trees:" + c.Trees + either(c.Standard, ",with-S", ",without-S")
	if c.TreeDepth > 0 {
		sign += fmt.Sprintf(",depth-%d", c.TreeDepth)
	}
	return sign
}
