package main

import (
	"context"
	"fmt"
)

// nightly times the main job on QQP-Pos: clean, on one core, unchanged, and with 1% of rows appended.
func (b *bench) nightly(ctx context.Context) {
	clean := b.prepareQQP(ctx, "qqp")
	fmt.Printf("clean: %.1f s, %.1f s of CPU (%.2f cores busy), peak %.0f MiB; %+v\n",
		clean.wall, clean.cpu, clean.cpu/clean.wall, clean.peakMiB, clean.Counts)
	unchanged := b.prepareQQP(ctx, "qqp")
	fmt.Printf("unchanged: %.2f s of CPU, %.1f%% of the clean run\n", unchanged.cpu, 100*unchanged.cpu/clean.cpu)

	// The rows are appended to the first file, so all are new to the dictionary and none is a leak.
	lines := b.qqpLines()
	appended := int(clean.Counts.Read / 100)
	growing := b.write("growing.tsv", lines[:len(lines)-appended]...)
	b.prepare(ctx, "grown", b.qqpInputs(growing)...)
	b.write("growing.tsv", lines...)
	grown := b.prepare(ctx, "grown", b.qqpInputs(growing)...)
	fmt.Printf("%d rows appended: %.1f s of CPU, %.1f%% of the clean run\n",
		appended, grown.cpu, 100*grown.cpu/clean.cpu)

	single := b.prepareQQP(ctx, "single", "--workers", "1")
	fmt.Printf("clean on one core: %.1f s, so all cores give %.2f times one\n", single.wall, single.wall/clean.wall)
	checkSameShards(clean.Dir, grown.Dir, single.Dir)
}
