// Package split deals the pairs of one corpus to the training, development and test splits, so that no sentence
// is in two of them.
//
// A cluster is a set of sentences that pairs have joined. A pair of two new sentences starts a cluster, in a split
// that a seeded hash picks. A pair that touches one split joins it, and a pair that touches two is dropped. Each
// answer depends on the earlier pairs alone, so appending pairs changes none of the earlier answers.
package split

import (
	"math"
	"slices"

	"github.com/zeebo/xxh3"
)

// Split is where a pair goes.
type Split uint8

// The splits.
const (
	Train Split = iota
	Dev
	Test
	splits
)

// Cause says in plain words why a pair is dropped. It is empty for a pair that is kept.
type Cause string

// The causes.
const (
	Bridge      Cause = "its sentences are already in two different splits"
	HeldOutFull Cause = "its cluster is held out, and has all the pairs that one held-out cluster may have"
	TrainFull   Cause = "its cluster has already given training as many pairs as one cluster may"
)

// A held-out cluster takes pairs until it has minHeldOutPairs, or one in heldOutParts of its split if that is more.
// Its later pairs cannot go to training, whose sentences they would leak, so they are dropped.
const (
	minHeldOutPairs = 10
	heldOutParts    = 50
)

// maxBoost bounds how much likelier than its share a split that lags is to get a new cluster.
const maxBoost = 8

// Config holds the settings of a split.
type Config struct {
	// DevShare and TestShare are shares of the kept pairs. Neither is negative, and their sum is below 1.
	DevShare, TestShare float64
	// MaxClusterPairs, unless it is 0, is the number of training pairs at which a cluster takes no more. Clusters
	// that a later pair joins keep what each has given.
	MaxClusterPairs int
	Seed            uint64
}

// Splitter places pairs in the order of the corpus. It is not safe for concurrent use.
type Splitter struct {
	config    Config
	sentences map[xxh3.Uint128]uint32 // the cluster that each joined
	clusters  []cluster
	kept      [splits]int // pairs of the current input
}

// cluster is a node of a union-find forest. Only a root's count is current.
type cluster struct {
	parent uint32
	pairs  uint32 // those that were kept
	split  Split
}

// New returns a Splitter that has seen no pair.
func New(config Config) *Splitter {
	return &Splitter{config: config, sentences: map[xxh3.Uint128]uint32{}}
}

// StartInput says that the next pairs come from another input. Each input then gives its own shares, and pairs
// that are appended to one input move those of a later one only if their clusters touch.
func (s *Splitter) StartInput() { s.kept = [splits]int{} }

// Place takes the identities of the next pair's sentences, and returns its split or the cause for dropping it.
// Unless that is Bridge, even a dropped pair joins its cluster, whose split is returned.
func (s *Splitter) Place(source, target xxh3.Uint128) (Split, Cause) {
	a, sourceSeen := s.clusterOf(source)
	b, targetSeen := s.clusterOf(target)
	switch {
	case !sourceSeen && !targetSeen:
		a = uint32(len(s.clusters))
		s.clusters = append(s.clusters, cluster{parent: a, split: s.draw(source, target)})
	case !sourceSeen:
		a = b
	case !targetSeen:
	case s.clusters[a].split != s.clusters[b].split:
		return Train, Bridge
	case a != b:
		a = s.merge(a, b)
	}
	s.sentences[source] = a
	s.sentences[target] = a

	c := &s.clusters[a]
	cause := s.refusal(c)
	if cause == "" {
		c.pairs++
		s.kept[c.split]++
	}
	return c.split, cause
}

// clusterOf returns the root of a sentence's cluster, and halves the path to it.
func (s *Splitter) clusterOf(sentence xxh3.Uint128) (root uint32, seen bool) {
	root, seen = s.sentences[sentence]
	for seen && s.clusters[root].parent != root {
		grandparent := s.clusters[s.clusters[root].parent].parent
		s.clusters[root].parent = grandparent
		root = grandparent
	}
	return root, seen
}

func (s *Splitter) merge(a, b uint32) (root uint32) {
	if s.clusters[a].pairs < s.clusters[b].pairs {
		a, b = b, a
	}
	s.clusters[b].parent = a
	s.clusters[a].pairs += s.clusters[b].pairs
	return a
}

func (s *Splitter) refusal(c *cluster) Cause {
	switch {
	case c.split != Train && int(c.pairs) >= max(minHeldOutPairs, s.kept[c.split]/heldOutParts):
		return HeldOutFull
	case c.split == Train && s.config.MaxClusterPairs > 0 && int(c.pairs) >= s.config.MaxClusterPairs:
		return TrainFull
	}
	return ""
}

// draw picks the split of a new cluster. The two held-out splits take opposite ends of the hash's range, so that
// neither shifts the other's part.
func (s *Splitter) draw(source, target xxh3.Uint128) Split {
	first := source.Bytes()
	second := target.Bytes()
	hash := xxh3.HashSeed(slices.Concat(first[:], second[:]), s.config.Seed)
	point := float64(hash>>11) / (1 << 53)
	switch {
	case point < s.chance(Test, s.config.TestShare):
		return Test
	case 1-point <= s.chance(Dev, s.config.DevShare):
		return Dev
	}
	return Train
}

// chance returns how likely a held-out split is to get a new cluster. The share itself would give too few pairs:
// training clusters merge and grow, where a held-out one loses its bridges and is capped. So the chance rises while
// the split is behind its share, and falls while it is ahead.
func (s *Splitter) chance(split Split, share float64) float64 {
	// The conversion forbids a fused multiply-add, which would round differently on some processors.
	due := float64(share * float64(s.kept[Train]+s.kept[Dev]+s.kept[Test]))
	lag := (due - float64(s.kept[split])) / math.Sqrt(1+due/4)
	return share * min(max(1+lag, 0), maxBoost)
}
