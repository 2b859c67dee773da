package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/phrasemill/phrasemill/augment"
)

// augment prints what 1,000 rows of each intent data set cost, and how many of the new rows that were asked for come.
func (b *bench) augment(ctx context.Context) {
	// The download must not count.
	execute(ctx, []byte("Play a song.\n"), b.binary, "augment", "-", "-o", "-")
	for _, name := range []string{"banking77", "snips"} {
		lines := linesOf(filepath.Join(b.data, "intents", name+"-train.tsv.gz"))
		rows := []string{lines[0]}
		for i := range 1000 {
			rows = append(rows, lines[1+i*(len(lines)-1)/1000])
		}
		run := execute(ctx, nil, b.binary, "augment", b.write(name+".tsv", rows...), "-o", b.path("more.tsv"), "-n", "3", "--json")
		summary := fromJSON[augment.Summary](run.stdout)
		fmt.Printf("%s, %d rows: %.0f s, %.0f s of CPU, %.0f MiB; %.1f%% of %d rows delivered; missing %v\n", name, summary.Rows,
			run.wall, run.cpu, run.peakMiB, 100*float64(summary.Added)/float64(summary.Asked), summary.Asked, summary.Missing)
	}
}

// intents prints what classifiers gain from the new rows of augment and of its peers.
func (b *bench) intents(ctx context.Context) {
	python := b.pythonWith(ctx, "requirements-augment.txt")
	fmt.Printf("%s", execute(ctx, nil, python, "bench/peers/augment.py", b.binary, filepath.Join(b.data, "intents")).stdout)
}
