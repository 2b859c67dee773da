package main

import (
	"context"
	"fmt"
	"runtime"
	"strconv"

	"github.com/phrasemill/phrasemill/internal/curate/meaning"
	"github.com/phrasemill/phrasemill/shard"
)

const meaningRows = 4000

// meaningSpeed compares the meaning stage with its two models in sentence-transformers, on the same pairs and cores.
// Neither time has the loading of the models.
func (b *bench) meaningSpeed(ctx context.Context) {
	python := b.pythonWith(ctx, "requirements-keybert.txt")
	lines := linesOf(b.quora())
	score := func(rows int) prepared {
		input := b.write("scored.tsv", lines[:1+rows]...)
		return b.prepare(ctx, "scored", input, "--filters", "meaning", "--min-meaning", "0")
	}
	clean := score(meaningRows)
	var pairs [][2]string
	for row := range rowsOf(clean.Dir, shard.Train) {
		pairs = append(pairs, [2]string{row.Source, row.Target})
	}
	cores := runtime.GOMAXPROCS(0)
	peer := fromJSON[struct{ Wall float64 }](execute(ctx, nil, python, "bench/peers/meaning_score.py",
		b.writeJSON("scored.json", pairs), "--threads", strconv.Itoa(cores),
		"--embedding-model", meaning.DefaultEmbeddingModel, "--entailment-model", meaning.DefaultEntailmentModel,
	).stdout)
	seconds := clean.secondsIn("meaning")
	fmt.Printf("%d pairs on %d cores: phrasemill %.1f s, sentence-transformers %.1f s: %.1f times\n",
		len(pairs), cores, seconds, peer.Wall, peer.Wall/seconds)
	grown := score(meaningRows + meaningRows/100).secondsIn("meaning")
	fmt.Printf("with 1%% of rows appended: %.2f s, %.1f%% of that\n", grown, 100*grown/seconds)
}
