package main

import (
	"context"
	"fmt"

	"github.com/phrasemill/phrasemill/bench/internal/search"
)

// search compares the nearest-key search with rapidfuzz, on QQP-Pos's dictionary.
func (b *bench) search(ctx context.Context) error {
	python, err := b.pythonWith(ctx, "requirements.txt")
	if err != nil {
		return err
	}
	build, err := b.qqpBuild(ctx)
	if err != nil {
		return err
	}
	result, err := search.Compare(ctx, build, python, b.work)
	if err != nil {
		return err
	}
	fmt.Println(result)
	query, err := execute(ctx, nil, b.binary, "query", build, "how do owls find their way in the dark ?")
	fmt.Printf("one 'phrasemill query', from start to exit: %.0f ms\n", 1000*query.wall)
	return err
}
