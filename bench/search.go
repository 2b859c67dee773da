package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/phrasemill/phrasemill/sse"
)

// searchTime is in microseconds for each query. Preparing the keys is left out on both sides.
type searchTime struct{ Wall, CPU float64 }

// rapidfuzzReport is what bench/peers/search.py prints. Each pair of times is for one core and for two.
type rapidfuzzReport struct {
	Version string
	Cdist   [2]searchTime
	Matcher [2]searchTime // Matcher.best keeps only the nearest keys.
	Answers []rapidfuzzAnswer
}

// rapidfuzzAnswer is the least distance from a query, and the numbers of all keys at that distance.
type rapidfuzzAnswer struct {
	Distance float64
	Keys     []int
}

// search compares the nearest-key search with rapidfuzz, on up to 2,000 keys of each kind that QQP-Pos's dictionary
// lacks. It fails unless both find the same keys at the same distance for every query.
func (b *bench) search(ctx context.Context) {
	python := b.pythonWith(ctx, "requirements.txt")
	build := b.qqpBuild(ctx)
	for _, by := range []sse.By{sse.Truncated, sse.POS} {
		w := readWorkload(build, by)
		if len(w.queries) == 0 {
			failf("the build in %s has too few keys to search", build)
		}
		var queries []string
		for _, row := range w.queries {
			queries = append(queries, row.Key)
		}
		keysFile := b.write("keys.txt", strings.Join(w.keys, "\n"))
		queriesFile := b.write("queries.txt", strings.Join(queries, "\n"))
		peer := execute(ctx, nil, python, "bench/peers/search.py", keysFile, queriesFile)
		w.compare(ctx, fromJSON[rapidfuzzReport](peer.stdout))
	}
	query := execute(ctx, nil, b.binary, "query", build, "how do owls find their way in the dark ?")
	fmt.Printf("one 'phrasemill query', from start to exit: %.0f ms\n", 1000*query.wall)
}

// compare prints our times beside the peer's, and how they grow in dictionaries of random parts of the sentences.
func (w *workload) compare(ctx context.Context, peer rapidfuzzReport) {
	growth := "  sentences\tkeys\tmicroseconds of CPU a query\n"
	var d *sse.Dictionary
	var keys []float64
	var times []searchTime
	for _, part := range []int{64, 16, 4, 1} {
		check(ctx.Err())
		d = w.dictionary(part)
		t := w.time(d, 1)
		keys = append(keys, float64(d.NumKeys(w.by)))
		times = append(times, t)
		growth += fmt.Sprintf("  %d\t%d\t%.1f\n", d.Len(), d.NumKeys(w.by), t.CPU)
	}
	check(w.check(d, peer.Answers))
	last := len(times) - 1
	ours := [2]searchTime{times[last], w.time(d, 2)}
	exponent := math.Log(times[last].CPU/times[0].CPU) / math.Log(keys[last]/keys[0])

	from := "development and test rows"
	if w.heldOut {
		from = "keys taken out of the dictionary"
	}
	fmt.Printf("Search by %s: %d keys, %d queries from %s; all answers agree with rapidfuzz %s\n",
		w.by, len(w.keys), len(w.queries), from, peer.Version)
	row := func(name string, t [2]searchTime) string {
		return fmt.Sprintf("  %s\t%.1f\t(%.1f)\t%.1f\t%.1f times\n",
			name, t[0].Wall, t[0].CPU, t[1].Wall, t[0].Wall/ours[0].Wall)
	}
	text := "  microseconds a query\tone core\t(CPU)\ttwo cores\tagainst phrasemill, one core\n"
	text += row("phrasemill", ours) + row("cdist", peer.Cdist) + row("Matcher.best", peer.Matcher)
	text += fmt.Sprintf("  Two cores give %.2f times one. A query's cost grows as keys^%.2f:\n",
		ours[0].Wall/ours[1].Wall, exponent)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	must(fmt.Fprintln(table, text+growth))
	check(table.Flush())
}

// check holds the timed call's answer, and the whole list of keys at its distance, against the peer's.
func (w *workload) check(d *sse.Dictionary, answers []rapidfuzzAnswer) error {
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
		sameDistance := math.Abs(chosen.Distance()-answers[i].Distance) <= 1e-6
		if !sameDistance || !slices.Equal(ours, theirs) || !slices.Contains(theirs, chosen.Key) {
			return fmt.Errorf("the searches disagree on %s: phrasemill finds %q at %v, and rapidfuzz %q at %v",
				w.queries[i].Key, ours, chosen.Distance(), theirs, answers[i].Distance)
		}
	}
	return nil
}
