// Package parallel works through a list on a bounded number of goroutines, and stops at the first error.
package parallel

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"
)

// Numbers returns the numbers from 0 up to n, without n.
func Numbers(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// Each calls work for every item, on up to workers goroutines.
func Each[T any](ctx context.Context, workers int, items []T, work func(context.Context, T) error) error {
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for _, item := range items {
		if inner.Err() == nil {
			group.Go(func() error { return work(inner, item) })
		}
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// Map is Each for work that gives a value. The values are in the order of the items.
func Map[T, V any](
	ctx context.Context, workers int, items []T, work func(context.Context, T) (V, error),
) ([]V, error) {
	values := make([]V, len(items))
	err := Each(ctx, workers, Numbers(len(items)), func(ctx context.Context, i int) (err error) {
		values[i], err = work(ctx, items[i])
		return err
	})
	return values, err
}

// InOrder is Map for values that are too large to keep. It passes them to use, one at a time and in the order of
// the items, and holds no more than workers of them.
func InOrder[T, V any](
	ctx context.Context, workers int, items []T, work func(context.Context, T) (V, error), use func(T, V) error,
) error {
	// The item with the number i may be used once turns[i] is closed.
	turns := make([]chan struct{}, len(items)+1)
	for i := range turns {
		turns[i] = make(chan struct{})
	}
	close(turns[0])
	return Each(ctx, workers, Numbers(len(items)), func(ctx context.Context, i int) error {
		value, err := work(ctx, items[i])
		if err != nil {
			return err
		}
		select {
		case <-turns[i]:
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := use(items[i], value); err != nil {
			return err
		}
		close(turns[i+1])
		return nil
	})
}
