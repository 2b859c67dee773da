package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/phrasemill/phrasemill/internal/curate/meaning"
	"github.com/phrasemill/phrasemill/internal/model/encoder"
	"github.com/phrasemill/phrasemill/shard"
)

// ratedPair is a pair that people have judged.
type ratedPair struct {
	sides [2]string
	class string
}

// These are the classes of rated pairs.
const (
	stsHigh, stsLow     = "STS 4 or more", "STS 3 or less"
	pawsSame, pawsOther = "PAWS paraphrases", "PAWS others"
)

// rated prints the share of each class of rated pairs that our filters, a cosine threshold and OpusFilter keep. The
// score was fitted to the even rows of each file, counting from 0, so the shares are of the odd ones.
func (b *bench) rated(ctx context.Context) {
	python := b.pythonWith(ctx, "requirements-opusfilter.txt")
	pairs := b.ratedPairs()
	var sides [][2]string
	for _, p := range pairs {
		sides = append(sides, p.sides)
	}
	share := func(kept []bool, class string) float64 {
		var passed, all float64
		for i, p := range pairs {
			if p.class == class {
				all++
				if kept[i] {
					passed++
				}
			}
		}
		return passed / all
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	classes := []string{stsHigh, stsLow, pawsSame, pawsOther}
	must(fmt.Fprintf(out, "\t%s\n", strings.Join(classes, "\t")))
	report := func(name string, kept []bool) {
		for _, class := range classes {
			name += fmt.Sprintf("\t%.1f%%", 100*share(kept, class))
		}
		must(fmt.Fprintln(out, name))
	}

	for _, filters := range []string{"meaning", "junk,meaning"} {
		report(filters, b.keptByFilters(ctx, pairs, filters))
	}
	cosines := cosinesOf(ctx, sides)
	for _, threshold := range []float64{0.7, 0.75, 0.8} {
		kept := make([]bool, len(pairs))
		for i, cosine := range cosines {
			kept[i] = cosine >= threshold
		}
		report(fmt.Sprintf("cosine of %g or more", threshold), kept)
	}
	peer := execute(ctx, nil, python, "bench/peers/opusfilter_keep.py", b.writeJSON("rated.json", sides))
	report("OpusFilter", fromJSON[[]bool](peer.stdout))
	check(out.Flush())
}

func (b *bench) ratedPairs() (pairs []ratedPair) {
	add := func(file, highClass string, high float64, lowClass string, low float64) {
		rows := linesOf(filepath.Join(b.data, "rated", file))[1:]
		for i := 1; i < len(rows); i += 2 {
			cells := strings.Split(strings.TrimSpace(rows[i]), "\t")
			switch rating := must(strconv.ParseFloat(cells[2], 64)); {
			case rating >= high:
				pairs = append(pairs, ratedPair{[2]string(cells), highClass})
			case rating <= low:
				pairs = append(pairs, ratedPair{[2]string(cells), lowClass})
			}
		}
	}
	add("stsb-dev.tsv", stsHigh, 4, stsLow, 3)
	add("paws-dev.tsv.gz", pawsSame, 1, pawsOther, 0)
	return pairs
}

// keptByFilters reports whether prepare keeps each pair. One that it drops as identical or repeated counts as lost.
func (b *bench) keptByFilters(ctx context.Context, pairs []ratedPair, filters string) []bool {
	lines := []string{"source\ttarget\tnumber\n"}
	for i, p := range pairs {
		lines = append(lines, fmt.Sprintf("%s\t%s\t%d\n", p.sides[0], p.sides[1], i))
	}
	run := b.prepare(ctx, "rated", b.write("rated.tsv", lines...),
		"--quoting", "none", "--keep-columns", "number", "--filters", filters)
	kept := make([]bool, len(pairs))
	for row := range rowsOf(run.Dir, shard.Train) {
		kept[must(strconv.Atoi(row.Metadata["number"]))] = true
	}
	return kept
}

func cosinesOf(ctx context.Context, pairs [][2]string) (cosines []float64) {
	model := must(encoder.Open(ctx, encoder.Config{Model: meaning.DefaultEmbeddingModel, Sentences: true}))
	defer func() { check(model.Close()) }()
	var texts []string
	for _, pair := range pairs {
		texts = append(texts, pair[:]...)
	}
	for two := range slices.Chunk(must(model.Embed(ctx, texts)), 2) {
		cosines = append(cosines, encoder.Dot(two[0], two[1]))
	}
	return cosines
}
