// Package clusters joins the sentences that are connected by pairs, or are the same sentence.
package clusters

import (
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/phrasemill/phrasemill/syntax"
)

// Forest is a union-find forest of sentences, by the hashes of their folded text. Once all pairs are joined, it is safe
// for concurrent use.
type Forest map[xxh3.Uint128]*Cluster

// Cluster is a node of a forest. It stands for its whole cluster if it is a root.
type Cluster struct {
	parent *Cluster
	size   int
	sum    uint64
}

// Join makes one cluster of two sentences, and returns it.
func (f Forest) Join(source, target string) *Cluster {
	large, small := f.add(source), f.add(target)
	if large == small {
		return large
	}
	if large.size < small.size {
		large, small = small, large
	}
	small.parent = large
	large.size += small.size
	large.sum += small.sum
	return large
}

func (f Forest) add(text string) *Cluster {
	hash := xxh3.HashString128(syntax.Fold(text))
	if f[hash] == nil {
		f[hash] = &Cluster{size: 1, sum: hash.Lo}
	}
	return f[hash].Root()
}

// Find returns the cluster of a sentence, or nil if it is in no pair.
func (f Forest) Find(text string) *Cluster { return f[xxh3.HashString128(syntax.Fold(text))].Root() }

// Of returns the clusters that the sentences are in, each once. A held-out pair may touch none, or two.
func (f Forest) Of(sentences ...string) (found []*Cluster) {
	for _, text := range sentences {
		if root := f.Find(text); root != nil && !slices.Contains(found, root) {
			found = append(found, root)
		}
	}
	return found
}

// Root returns the cluster that c has since become a part of, or else c.
func (c *Cluster) Root() *Cluster {
	for c != nil && c.parent != nil {
		c = c.parent
	}
	return c
}

// Digest changes with a root's sentences.
func (c *Cluster) Digest() uint64 { return c.sum }
