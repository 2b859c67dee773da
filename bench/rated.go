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

// These are the classes of rated pairs. The last is from the half that thresholds are chosen on.
const (
	stsHigh, stsLow     = "STS 4 or more", "STS 3 or less"
	pawsSame, pawsOther = "PAWS paraphrases", "PAWS others"
	tuningHigh          = "STS 4 or more, for tuning"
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

	ours := b.keptByFilters(ctx, pairs, "meaning")
	report("meaning", ours)
	report("junk,meaning", b.keptByFilters(ctx, pairs, "junk,meaning"))

	// The threshold is the highest that keeps as many of the tuning half's good pairs as meaning does.
	cosines := cosinesOf(ctx, sides)
	for threshold := 0.99; threshold > 0; threshold -= 0.01 {
		kept := make([]bool, len(pairs))
		for i, cosine := range cosines {
			kept[i] = cosine >= threshold
		}
		if share(kept, tuningHigh) >= share(ours, tuningHigh) {
			report(fmt.Sprintf("cosine of %.2f or more", threshold), kept)
			break
		}
	}
	peer := execute(ctx, nil, python, "bench/peers/opusfilter_keep.py", b.writeJSON("rated.json", sides))
	report("OpusFilter", fromJSON[[]bool](peer.stdout))
	check(out.Flush())
}

func (b *bench) ratedPairs() (pairs []ratedPair) {
	add := func(file string, classOf func(rating float64, tuning bool) string) {
		for i, line := range linesOf(filepath.Join(b.data, "rated", file))[1:] {
			cells := strings.Split(strings.TrimSpace(line), "\t")
			if class := classOf(must(strconv.ParseFloat(cells[2], 64)), i%2 == 0); class != "" {
				pairs = append(pairs, ratedPair{[2]string(cells), class})
			}
		}
	}
	add("stsb-dev.tsv", func(score float64, tuning bool) string {
		switch {
		case score >= 4 && tuning:
			return tuningHigh
		case score >= 4:
			return stsHigh
		case score <= 3 && !tuning:
			return stsLow
		}
		return ""
	})
	add("paws-dev.tsv.gz", func(label float64, tuning bool) string {
		switch {
		case tuning:
			return ""
		case label == 1:
			return pawsSame
		}
		return pawsOther
	})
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
