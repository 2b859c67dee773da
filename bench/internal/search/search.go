// Package search compares phrasemill's nearest-key search with rapidfuzz, on the same keys and cores.
package search

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/phrasemill/phrasemill/sse"
)

// Times are in microseconds for each query. Preparing the keys is left out on both sides.
type Times struct {
	Wall float64 `json:"wall"`
	CPU  float64 `json:"cpu"`
}

// Kind is the outcome for one kind of key. Each pair of times is for one core and for two.
type Kind struct {
	By      string `json:"by"`
	Keys    int    `json:"keys"`
	Queries int    `json:"queries"`
	// HeldOut says that the queries were taken out of the dictionary, since the development and test rows had
	// too few keys that it lacks.
	HeldOut bool `json:"held_out"`

	Ours    [2]Times `json:"ours"`
	Cdist   [2]Times `json:"cdist"`
	Matcher [2]Times `json:"matcher"` // rapidfuzz's Matcher.best, which keeps only the nearest keys

	CdistRatio   float64 `json:"cdist_ratio"`   // cdist's wall time over ours, on one core
	MatcherRatio float64 `json:"matcher_ratio"` // the same for Matcher.best
	TwoCores     float64 `json:"two_cores"`     // our wall time on one core over that on two

	Growth []Step `json:"growth"`
	// Exponent is x in "cost grows as keys to the power x", from the first step to the last.
	Exponent float64 `json:"exponent"`
}

// Step is the cost of the same queries, on one core, in the dictionary of a random part of the sentences.
type Step struct {
	Sentences int   `json:"sentences"`
	Keys      int   `json:"keys"`
	Ours      Times `json:"ours"`
}

// Result is the outcome of a comparison.
type Result struct {
	Rapidfuzz string `json:"rapidfuzz"` // its version
	Kinds     []Kind `json:"kinds"`
}

// Compare searches a build's dictionary, both ways, for up to 2,000 keys of each kind that it lacks. It fails
// unless both find the same keys at the same distance for every query. It runs in the repository's root, and
// changes GOMAXPROCS while it does. The Python must have rapidfuzz 4 and NumPy, and work is a folder for the
// files that it gets.
func Compare(ctx context.Context, build, python, work string) (Result, error) {
	var r Result
	for _, by := range []sse.By{sse.Truncated, sse.POS} {
		w, err := readWorkload(build, by)
		if err != nil {
			return r, err
		}
		if len(w.queries) == 0 {
			continue
		}
		peer, err := w.askPeer(ctx, python, work)
		if err != nil {
			return r, err
		}
		kind, err := w.compare(ctx, peer)
		if err != nil {
			return r, err
		}
		r.Rapidfuzz, r.Kinds = peer.Version, append(r.Kinds, kind)
	}
	if len(r.Kinds) == 0 {
		return r, fmt.Errorf("the build in %s has too few keys to search", build)
	}
	return r, nil
}

func (w *workload) compare(ctx context.Context, peer *peerReport) (Kind, error) {
	k := Kind{By: w.by.String(), Keys: len(w.keys), Queries: len(w.queries), HeldOut: w.heldOut, Cdist: peer.Cdist, Matcher: peer.Matcher}
	for _, part := range []int{64, 16, 4, 1} {
		if err := ctx.Err(); err != nil {
			return k, err
		}
		d := w.dictionary(part)
		k.Ours[0] = w.time(d, 1)
		k.Growth = append(k.Growth, Step{d.Len(), d.NumKeys(w.by), k.Ours[0]})
		if part == 1 {
			if err := w.check(d, peer.Answers); err != nil {
				return k, err
			}
			k.Ours[1] = w.time(d, 2)
		}
	}
	one, first := k.Ours[0].Wall, k.Growth[0]
	k.CdistRatio, k.MatcherRatio, k.TwoCores = k.Cdist[0].Wall/one, k.Matcher[0].Wall/one, one/k.Ours[1].Wall
	if k.Keys > first.Keys {
		k.Exponent = math.Log(k.Ours[0].CPU/first.Ours.CPU) / math.Log(float64(k.Keys)/float64(first.Keys))
	}
	return k, nil
}

// check holds the timed call's answer, and the whole list of keys at its distance, against the peer's.
func (w *workload) check(d *sse.Dictionary, answers []peerAnswer) error {
	if len(answers) != len(w.queries) {
		return fmt.Errorf("rapidfuzz gave %d answers to %d queries", len(answers), len(w.queries))
	}
	for i, chosen := range d.Choose(w.by, w.queries) {
		var ours, theirs []string
		for _, m := range d.Nearest(w.by, w.queries[i], len(answers[i].Keys)+1) {
			if m.Distance() == chosen.Distance() {
				ours = append(ours, m.Key)
			}
		}
		for _, key := range answers[i].Keys {
			theirs = append(theirs, w.keys[key])
		}
		slices.Sort(ours)
		slices.Sort(theirs)
		// The peer's distances are float32.
		if math.Abs(chosen.Distance()-answers[i].Distance) > 1e-6 || !slices.Equal(ours, theirs) || !slices.Contains(theirs, chosen.Key) {
			return fmt.Errorf("the searches disagree on %s: phrasemill finds %q at %v, and rapidfuzz %q at %v",
				w.queries[i].Key, ours, chosen.Distance(), theirs, answers[i].Distance)
		}
	}
	return nil
}

// String returns the result as tables for a terminal.
func (r Result) String() string {
	var text strings.Builder
	for _, k := range r.Kinds {
		from := "development and test rows"
		if k.HeldOut {
			from = "keys taken out of the dictionary"
		}
		rows := fmt.Sprintf("Search by %s: %d keys, %d queries from %s; all answers agree with rapidfuzz %s\n", k.By, k.Keys, k.Queries, from, r.Rapidfuzz)
		rows += "  microseconds a query\tone core\t(CPU)\ttwo cores\tagainst phrasemill, one core\n"
		row := func(name string, t [2]Times) string {
			return fmt.Sprintf("  %s\t%.1f\t(%.1f)\t%.1f\t%.1f times\n", name, t[0].Wall, t[0].CPU, t[1].Wall, t[0].Wall/k.Ours[0].Wall)
		}
		rows += row("phrasemill", k.Ours) + row("cdist", k.Cdist) + row("Matcher.best", k.Matcher)
		rows += fmt.Sprintf("  Two cores give %.2f times one. A query's cost grows as keys^%.2f:\n", k.TwoCores, k.Exponent)
		rows += "  sentences\tkeys\tmicroseconds of CPU a query\n"
		for _, s := range k.Growth {
			rows += fmt.Sprintf("  %d\t%d\t%.1f\n", s.Sentences, s.Keys, s.Ours.CPU)
		}
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		// A strings.Builder takes every write.
		_, _ = fmt.Fprintln(table, rows)
		_ = table.Flush()
	}
	return text.String()
}
