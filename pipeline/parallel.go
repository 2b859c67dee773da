package pipeline

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"
)

// each calls work for every item, on up to workers goroutines, until one fails.
func each[T any](ctx context.Context, workers int, items []T, work func(context.Context, T) error) error {
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for _, item := range items {
		if inner.Err() == nil {
			group.Go(func() error { return work(inner, item) })
		}
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// inTurn runs stages one after another, until one fails.
func inTurn(ctx context.Context, stages ...func(context.Context) error) error {
	for _, stage := range stages {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	return nil
}

// together returns a stage that runs others side by side.
func together(workers int, stages ...func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		return each(ctx, workers, stages, func(ctx context.Context, stage func(context.Context) error) error { return stage(ctx) })
	}
}

// inOrder makes a value from each item, up to workers ahead, and passes them to use one at a time in
// the order of the items.
func inOrder[T, V any](ctx context.Context, workers int, items []T, produce func(context.Context, T) (V, error), use func(T, V) error) error {
	group, inner := errgroup.WithContext(ctx)
	pending := make(chan chan V, workers-1)
	group.Go(func() error {
		for _, item := range items {
			result := make(chan V, 1)
			select {
			case pending <- result:
			case <-inner.Done():
				return inner.Err()
			}
			group.Go(func() error {
				value, err := produce(inner, item)
				if err == nil {
					result <- value
				}
				return err
			})
		}
		return nil
	})
	group.Go(func() error {
		for _, item := range items {
			result, err := receive(inner, pending)
			if err != nil {
				return err
			}
			value, err := receive(inner, result)
			if err == nil {
				err = use(item, value)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

func receive[V any](ctx context.Context, from <-chan V) (value V, err error) {
	select {
	case value = <-from:
	case <-ctx.Done():
	}
	return value, ctx.Err()
}
