package split

import (
	"slices"

	"github.com/zeebo/xxh3"
)

// Cause says in plain words why a pair is dropped. It is empty for a pair that is kept.
type Cause string

// These are the causes.
const (
	Bridge      Cause = "the pair would join two splits, since an earlier pair has one of its sentences"
	HeldOutFull Cause = "the pair belongs to a held-out cluster, which has all the pairs that one may have"
)

// A held-out cluster takes pairs until it has minHeldOutPairs, or one in heldOutParts of its split if that is more.
// Its later pairs cannot go to training, since they would leak, so they are dropped.
const (
	minHeldOutPairs = 10
	heldOutParts    = 50
)

// forest holds the clusters of the kept pairs, as a union-find forest.
type forest struct {
	members  map[xxh3.Uint128]uint32 // the cluster that each joined
	clusters []cluster
	kept     [splits]int
}

// cluster is a node of a forest. Only a root's count of pairs is current.
type cluster struct {
	parent uint32
	pairs  uint32
	split  Split
}

func newForest() *forest { return &forest{members: map[xxh3.Uint128]uint32{}} }

// rootOf returns the cluster of a member, and halves the path to it.
func (f *forest) rootOf(member xxh3.Uint128) (root uint32, seen bool) {
	root, seen = f.members[member]
	for seen && f.clusters[root].parent != root {
		grandparent := f.clusters[f.clusters[root].parent].parent
		f.clusters[root].parent = grandparent
		root = grandparent
	}
	return root, seen
}

// splitOf returns the split of the first of the members that is in a cluster.
func (f *forest) splitOf(members ...xxh3.Uint128) (split Split, found bool) {
	for _, member := range members {
		if root, seen := f.rootOf(member); seen {
			return f.clusters[root].split, true
		}
	}
	return Train, false
}

// add puts a pair in a split, and makes one cluster of its members. A pair that is dropped changes nothing.
func (f *forest) add(split Split, members ...xxh3.Uint128) Cause {
	touched := make([]uint32, 0, 3)
	var pairs uint32
	for _, member := range members {
		root, seen := f.rootOf(member)
		if !seen || slices.Contains(touched, root) {
			continue
		}
		if f.clusters[root].split != split {
			return Bridge
		}
		touched = append(touched, root)
		pairs += f.clusters[root].pairs
	}
	if split != Train && int(pairs) >= max(minHeldOutPairs, f.kept[split]/heldOutParts) {
		return HeldOutFull
	}

	if len(touched) == 0 {
		touched = append(touched, uint32(len(f.clusters)))
		f.clusters = append(f.clusters, cluster{split: split})
	}
	root := slices.Min(touched)
	for _, other := range touched {
		f.clusters[other].parent = root
	}
	for _, member := range members {
		f.members[member] = root
	}
	f.clusters[root].pairs = pairs + 1
	f.kept[split]++
	return ""
}
