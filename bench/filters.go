package main

import (
	"context"
	"fmt"
	"runtime/debug"
)

// filters times all filters but meaning, with a split, on Quora and on a synthetic corpus ten times as large. Their
// work is all in the screen stage.
func (b *bench) filters(ctx context.Context) {
	curated := func(name, input string) prepared {
		run := b.prepare(ctx, name, input, "--filters", "junk,trivial,near-leaks,near-duplicates", "--test-share", "0.02")
		fmt.Printf("%s: %.1f s, of which %.2f in screening, or %.1f µs a row; peak %.0f MiB; %+v\n",
			name, run.wall, run.secondsIn("screen"), screeningCost(run), run.peakMiB, run.Counts)
		return run
	}
	plain := b.prepare(ctx, "quora", b.quora())
	fmt.Printf("no filters: %.1f s, of which %.2f in screening; peak %.0f MiB\n",
		plain.wall, plain.secondsIn("screen"), plain.peakMiB)
	small := curated("filtered", b.quora())
	fmt.Printf("the screening's added time is %.1f%% of the run without filters, and the whole run's %.1f%%\n",
		100*(small.secondsIn("screen")-plain.secondsIn("screen"))/plain.wall, 100*(small.wall/plain.wall-1))

	newRecombiner(plain.Dir).write(b.path("ten-times.tsv"), 10)
	debug.FreeOSMemory()
	large := curated("ten-times", b.path("ten-times.tsv"))
	fmt.Printf("at ten times the rows, screening a row costs %.2f times as much\n",
		screeningCost(large)/screeningCost(small))
}

// screeningCost is in microseconds a row.
func screeningCost(run prepared) float64 {
	return 1e6 * run.secondsIn("screen") / float64(run.Counts.Read)
}
