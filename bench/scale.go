package main

import (
	"context"
	"fmt"
	"runtime/debug"
)

// scale times the whole job on QQP-Pos's kept pairs, and on a synthetic corpus ten times as large.
func (b *bench) scale(ctx context.Context) error {
	tokens, err := b.writeScaled(ctx)
	if err != nil {
		return err
	}
	// The recombiner's memory would otherwise stay beside the runs'.
	debug.FreeOSMemory()
	var runs [2]prepared
	for i, name := range scaleNames {
		if runs[i], err = b.prepare(ctx, name, b.path(name+".tsv")); err != nil {
			return err
		}
		run := &runs[i]
		fmt.Printf("%s: %d pairs, %d tokens; %.1f s, %.2f µs a token, peak %.0f MiB; %+v\n",
			name, run.Counts.Read, tokens[i], run.wall, 1e6*run.wall/float64(tokens[i]), run.peakMiB, run.Index)
		for _, stage := range run.Stages {
			fmt.Printf("  %-10s %6.1f s %5.1f%%\n", stage.Name, stage.Seconds, 100*stage.Seconds/run.wall)
		}
	}
	small, large := runs[0], runs[1]
	fmt.Printf("synthetic over real: %.2f times the time a token, with %.1f times the truncated keys and %.1f times the POS keys\n",
		large.wall/float64(tokens[1])/(small.wall/float64(tokens[0])),
		float64(large.Index.TruncatedKeys)/float64(small.Index.TruncatedKeys), float64(large.Index.POSKeys)/float64(small.Index.POSKeys))
	return nil
}

var scaleNames = [2]string{"real", "synthetic"}

func (b *bench) writeScaled(ctx context.Context) (tokens [2]int, err error) {
	build, err := b.qqpBuild(ctx)
	if err != nil {
		return tokens, err
	}
	r, err := newRecombiner(build)
	for i, editions := range [2]int{1, 10} {
		if err == nil {
			tokens[i], err = r.write(b.path(scaleNames[i]+".tsv"), editions)
		}
	}
	return tokens, err
}
