// Package reasons lists the reasons for which a row is left out of a build, for all that count or show them.
package reasons

import (
	"slices"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/shard"
)

// Reason is why rows were left out.
type Reason struct {
	Name string // as rejected.jsonl and the manifest give it
	// Filter is the name by which a user asks for the reason. If it has one, it also has a gate.
	Filter  string
	Meaning string // in a few words, for a summary
	// Count returns the count of the reason among those of a split.
	Count func(*shard.Counts) *int64
}

// All lists the reasons. A row goes to the first that fits.
var All = []Reason{
	{shard.ReasonRejected, "", "cannot be used",
		func(c *shard.Counts) *int64 { return &c.Rejected }},
	{shard.ReasonNotParaphrase, "", "no paraphrase, by label or score",
		func(c *shard.Counts) *int64 { return &c.NotParaphrase }},
	{shard.ReasonLeaked, "", "a side is a sentence of dev or test",
		func(c *shard.Counts) *int64 { return &c.Leaked }},
	{shard.ReasonIdentical, "", "both sides are the same sentence",
		func(c *shard.Counts) *int64 { return &c.Identical }},
	{shard.ReasonDuplicate, "", "the same as an earlier pair",
		func(c *shard.Counts) *int64 { return &c.Duplicate }},
	{shard.ReasonJunk, "junk", "a side is no sentence of the language, or the lengths are far apart",
		func(c *shard.Counts) *int64 { return &c.Junk }},
	{shard.ReasonTrivial, "trivial", "the sides differ only in articles or contractions",
		func(c *shard.Counts) *int64 { return &c.Trivial }},
	{shard.ReasonUnfaithful, "meaning", "the sides do not say the same thing",
		func(c *shard.Counts) *int64 { return &c.Unfaithful }},
	{shard.ReasonNearLeaked, "near-leaks", "a side is a near copy of a sentence of dev or test",
		func(c *shard.Counts) *int64 { return &c.NearLeaked }},
	{shard.ReasonNearDuplicate, "near-duplicates", "a near copy of a kept pair",
		func(c *shard.Counts) *int64 { return &c.NearDuplicate }},
	{shard.ReasonClusterFull, "", "its cluster has given training enough",
		func(c *shard.Counts) *int64 { return &c.ClusterFull }},
}

// Named returns the reason that has a name.
func Named(name string) Reason {
	return All[slices.IndexFunc(All, func(r Reason) bool { return r.Name == name })]
}

// Optional returns the reasons that have a Filter.
func Optional() []Reason {
	return slices.DeleteFunc(slices.Clone(All), func(r Reason) bool { return r.Filter == "" })
}

// Gate returns the setting that bounds the share of rows which an optional reason may take.
func (r Reason) Gate() fault.Setting {
	return fault.Setting(`pipeline.Config.MaxFiltered["` + r.Name + `"]`)
}

// These are the fates of a row that is not left out.
const (
	Kept     = "kept"
	SplitOff = "split_off"
)

// Fates returns all that can become of a row, as reasons. Their counts add up to the rows that were read.
func Fates() []Reason {
	return append(slices.Clone(All),
		Reason{SplitOff, "", "moved to dev or test", func(c *shard.Counts) *int64 { return &c.SplitOff }},
		Reason{Kept, "", "in the shards", func(c *shard.Counts) *int64 { return &c.Kept }})
}

// Add counts a row that was read, given a reason, Kept or SplitOff.
func Add(counts *shard.Counts, fate string) {
	counts.Read++
	switch fate {
	case Kept:
		counts.Kept++
	case SplitOff:
		counts.SplitOff++
	default:
		*Named(fate).Count(counts)++
	}
}

// LeftOut returns how many of the rows that were read are in no shard.
func LeftOut(c shard.Counts) int64 { return c.Read - c.SplitOff - c.Kept }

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
