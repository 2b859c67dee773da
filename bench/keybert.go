package main

import (
	"context"
	"fmt"

	"github.com/phrasemill/phrasemill/bench/internal/keybert"
)

// keyBERT compares our KeyBERT with the Python package, on the same candidates.
func (b *bench) keyBERT(ctx context.Context) error {
	python, err := b.pythonWith(ctx, "requirements-keybert.txt")
	if err != nil {
		return err
	}
	build, err := b.qqpBuild(ctx)
	if err != nil {
		return err
	}
	r, err := keybert.Compare(ctx, build, python, b.work)
	if err != nil {
		return err
	}
	fmt.Printf("%d rows on %d cores: phrasemill %.1f s, Python KeyBERT %.1f s: %.1f times\n", r.Rows, r.Cores, r.Ours.Wall, r.Python.Wall, r.Ratio)
	fmt.Printf("the same keywords in the same order in %.2f%% of the %d rows with two candidates or more\n", 100*r.Agreement, r.Ranked)
	return nil
}
