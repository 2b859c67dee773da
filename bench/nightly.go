package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/phrasemill/phrasemill/shard"
)

// nightly times the main job on QQP-Pos: clean, on one core, unchanged, and with 1% of rows appended.
func (b *bench) nightly(ctx context.Context) error {
	lines, err := b.qqpLines()
	if err != nil {
		return err
	}
	clean, err := b.prepareQQP(ctx, "qqp", b.qqp("train.tsv.gz"))
	if err != nil {
		return err
	}
	fmt.Printf("clean: %.1f s, %.1f s of CPU (%.2f cores busy), peak %.0f MiB; %+v\n", clean.wall, clean.cpu, clean.cpu/clean.wall, clean.peakMiB, clean.Counts)
	unchanged, err := b.prepareQQP(ctx, "qqp", b.qqp("train.tsv.gz"))
	if err != nil {
		return err
	}
	fmt.Printf("unchanged: %.2f s of CPU, %.1f%% of the clean run\n", unchanged.cpu, 100*unchanged.cpu/clean.cpu)

	// The rows are appended to the first file, so all are new to the dictionary and none is a leak.
	growing, appended := b.path("growing.tsv"), int(clean.Counts.Read/100)
	var grown prepared
	for _, rows := range []int{len(lines) - appended, len(lines)} {
		if err = writeLines(growing, lines[:rows]); err == nil {
			grown, err = b.prepareQQP(ctx, "grown", growing)
		}
		if err != nil {
			return err
		}
	}
	fmt.Printf("%d rows appended: %.1f s of CPU, %.1f%% of the clean run\n", appended, grown.cpu, 100*grown.cpu/clean.cpu)

	single, err := b.prepareQQP(ctx, "single", b.qqp("train.tsv.gz"), "--workers", "1")
	if err != nil {
		return err
	}
	fmt.Printf("clean on one core: %.1f s, so all cores give %.2f times one\n", single.wall, single.wall/clean.wall)
	if err := errors.Join(sameShards(clean.Dir, grown.Dir), sameShards(clean.Dir, single.Dir)); err != nil {
		return err
	}
	fmt.Println("the shards of the three are byte-identical")
	return nil
}

func sameShards(a, b string) error {
	first, err := shard.ReadManifest(a)
	if err != nil {
		return err
	}
	second, err := shard.ReadManifest(b)
	if err == nil && !slices.Equal(first.Shards, second.Shards) {
		err = fmt.Errorf("the shards of %s and %s differ", a, b)
	}
	return err
}
