// Package reasons lists the reasons for which a row is left out of a build, for all that count or show them.
package reasons

import (
	"slices"

	"github.com/phrasemill/phrasemill/shard"
)

// Reason is why rows were left out.
type Reason struct {
	Name    string // as rejected.jsonl and the manifest give it
	Meaning string // in a few words, for a summary
	// Count returns the count of the reason among those of a split.
	Count func(*shard.Counts) *int64
}

// All lists the reasons. A row goes to the first that fits.
var All = []Reason{
	{shard.ReasonRejected, "cannot be used",
		func(c *shard.Counts) *int64 { return &c.Rejected }},
	{shard.ReasonNotParaphrase, "no paraphrase, by label or score",
		func(c *shard.Counts) *int64 { return &c.NotParaphrase }},
	{shard.ReasonLeaked, "a side is a sentence of dev or test",
		func(c *shard.Counts) *int64 { return &c.Leaked }},
	{shard.ReasonIdentical, "both sides are the same sentence",
		func(c *shard.Counts) *int64 { return &c.Identical }},
	{shard.ReasonDuplicate, "the same as an earlier pair",
		func(c *shard.Counts) *int64 { return &c.Duplicate }},
}

// Add counts a row that was read. One whose reason is "" was kept.
func Add(counts *shard.Counts, reason string) {
	counts.Read++
	if reason == "" {
		counts.Kept++
		return
	}
	i := slices.IndexFunc(All, func(r Reason) bool { return r.Name == reason })
	*All[i].Count(counts)++
}

// CountsOf returns the counts of a split.
func CountsOf(m *shard.Manifest, split string) *shard.Counts {
	switch split {
	case shard.Dev:
		return &m.DevCounts
	case shard.Test:
		return &m.TestCounts
	}
	return &m.Counts
}
