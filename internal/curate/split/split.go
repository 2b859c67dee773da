// Package split deals the pairs of a corpus to the training, development and test splits, so that no sentence is in
// two of them.
//
// A cluster is a set of sentences that pairs have joined. Within one input, a pair of two new sentences starts a
// cluster, in a split that a seeded hash picks. A pair that touches one split joins it, and a pair that touches two
// is dropped. So a pair's split depends only on the earlier pairs of its own input.
//
// Where inputs or groups disagree on a sentence, the held-out pair wins, whichever came first. This is why rows may
// be appended to any input, and no sentence that was held out ever goes to training.
package split

import (
	"math"
	"slices"

	"github.com/zeebo/xxh3"
)

// Split is where a pair goes.
type Split uint8

// These are the splits.
const (
	Train Split = iota
	Dev
	Test
	splits
)

// Config holds the settings of a split.
type Config struct {
	// DevShare and TestShare are shares of the kept pairs. Neither is negative, and their sum is below 1.
	DevShare, TestShare float64
	Seed                uint64
}

// Pair is what a Splitter needs to know of a pair.
type Pair struct {
	Source, Target xxh3.Uint128 // These are equal for sentences that are the same.
	// Group names the pair's group, if its input has groups. A row that is appended to such an input changes earlier
	// pairs, so their split depends on this name alone.
	Group string
}

// Splitter places pairs in the order of the corpus. It is not safe for concurrent use.
type Splitter struct {
	config Config
	inputs uint64  // the number of the current input
	own    *forest // of the current input

	// These span all inputs.
	training, heldOut *forest
	reserved          map[xxh3.Uint128]bool // the sentences that some input has held out
}

// New returns a Splitter that has seen no pair.
func New(config Config) *Splitter {
	return &Splitter{
		config: config, own: newForest(), training: newForest(), heldOut: newForest(),
		reserved: map[xxh3.Uint128]bool{},
	}
}

// StartInput says that the next pairs come from another input.
func (s *Splitter) StartInput() {
	s.inputs++
	s.own = newForest()
}

// Place returns the split of the next pair, and the cause if the pair must be dropped. A training pair must also be
// dropped if, after the last pair, one of its sentences is Reserved.
func (s *Splitter) Place(p Pair) (Split, Cause) {
	members := []xxh3.Uint128{p.Source, p.Target}
	var split Split
	if p.Group != "" {
		split = pick(xxh3.HashStringSeed(p.Group, s.config.Seed), s.config.DevShare, s.config.TestShare)
		// The group is a member of its cluster, so that even the pairs which share no sentence count together.
		members = append(members, xxh3.HashString128Seed("group\t"+p.Group, s.inputs))
	} else {
		split = s.choose(p)
		if cause := s.own.add(split, members...); cause != "" {
			return split, cause
		}
	}
	if split == Train {
		return split, s.training.add(split, members...)
	}
	s.reserved[p.Source] = true
	s.reserved[p.Target] = true
	return split, s.heldOut.add(split, members...)
}

// choose returns the split that a pair touches in its own input, or else draws one.
func (s *Splitter) choose(p Pair) Split {
	if split, touches := s.own.splitOf(p.Source, p.Target); touches {
		return split
	}
	source := p.Source.Bytes()
	target := p.Target.Bytes()
	hash := xxh3.HashSeed(slices.Concat(source[:], target[:]), s.config.Seed)
	return pick(hash, s.chance(Dev, s.config.DevShare), s.chance(Test, s.config.TestShare))
}

// Reserved reports whether a sentence must stay out of training.
func (s *Splitter) Reserved(sentence xxh3.Uint128) bool { return s.reserved[sentence] }

// Cluster numbers the cluster of a sentence of a training pair. Later pairs may join clusters, so ask after the last.
func (s *Splitter) Cluster(sentence xxh3.Uint128) uint32 {
	root, _ := s.training.rootOf(sentence)
	return root
}

// pick turns a hash into a split. The two held-out splits take opposite ends of its range, so that neither shifts
// the other's part.
func pick(hash uint64, devChance, testChance float64) Split {
	point := float64(hash>>11) / (1 << 53)
	switch {
	case point < testChance:
		return Test
	case 1-point <= devChance:
		return Dev
	}
	return Train
}

// maxBoost bounds how much likelier than its share a split that lags is to get a new cluster.
const maxBoost = 8

// chance returns how likely a held-out split is to get a new cluster. The share itself would give too few pairs:
// training clusters merge and grow, where a held-out one loses its bridges and is capped. So the chance rises while
// the split is behind its share, and falls while it is ahead.
func (s *Splitter) chance(split Split, share float64) float64 {
	kept := s.own.kept
	// The conversion forbids a fused multiply-add, which would round differently on some processors.
	due := float64(share * float64(kept[Train]+kept[Dev]+kept[Test]))
	lag := (due - float64(kept[split])) / math.Sqrt(1+due/4)
	return share * min(max(1+lag, 0), maxBoost)
}
