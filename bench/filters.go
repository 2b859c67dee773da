package main

import (
	"context"
	"fmt"
	"runtime/debug"
)

// filters times all filters but meaning, with a split, on Quora's pairs and on a synthetic corpus of ten times the
// rows. Their work is all in the screen stage.
func (b *bench) filters(ctx context.Context) {
	plain := b.prepare(ctx, "quora", b.quora())
	fmt.Printf("no filters: %.1f s, of which %.2f in screening; peak %.0f MiB\n",
		plain.wall, plain.secondsIn("screen"), plain.peakMiB)
	r := newRecombiner(plain.Dir)
	smallTokens := r.write(b.path("filtered.tsv"), 1)
	largeTokens := r.write(b.path("ten-times.tsv"), 10)
	debug.FreeOSMemory()

	screen := func(name string) float64 {
		run := b.prepare(ctx, name, b.path(name+".tsv"),
			"--filters", "junk,trivial,near-leaks,near-duplicates", "--test-share", "0.02")
		fmt.Printf("%s: %.1f s, of which %.2f in screening; peak %.0f MiB; %+v\n",
			name, run.wall, run.secondsIn("screen"), run.peakMiB, run.Counts)
		return run.secondsIn("screen")
	}
	small := screen("filtered")
	fmt.Printf("the filters add %.1f%% to the clean run\n", 100*(small-plain.secondsIn("screen"))/plain.wall)
	large := screen("ten-times")
	fmt.Printf("%.1f times the tokens take %.1f times as long to screen\n",
		float64(largeTokens)/float64(smallTokens), large/small)
}
