package server

import (
	"context"
	"slices"
	"sync"

	"github.com/phrasemill/phrasemill/generate"
)

// batcher gathers the requests of many clients into calls of the model. It never waits for a batch to
// fill: a request that finds a lane free runs at once, and batches form from those that find none.
type batcher struct {
	run   func([]generate.Request) []generate.Result
	lanes int // the most calls at once
	size  int // the most requests in a call
	limit int // the most requests that wait

	mu      sync.Mutex
	waiting []job
	busy    int // the lanes in use
	running sync.WaitGroup
}

// job is one request of a submission.
type job struct {
	request generate.Request
	result  *generate.Result
	done    chan<- struct{} // the submission's, with room for all its jobs
}

// submit returns a result for each request. It queues all of them or none. An empty queue takes any
// number, so that no body is refused for ever.
func (b *batcher) submit(ctx context.Context, requests []generate.Request) ([]generate.Result, error) {
	if len(requests) == 0 {
		return nil, nil
	}
	results := make([]generate.Result, len(requests))
	done := make(chan struct{}, len(requests))
	b.mu.Lock()
	if len(b.waiting) > 0 && len(b.waiting)+len(requests) > b.limit {
		b.mu.Unlock()
		return nil, overloaded("the model", b.limit)
	}
	for i, r := range requests {
		r.Cancel = ctx.Done()
		b.waiting = append(b.waiting, job{r, &results[i], done})
	}
	b.dispatch()
	b.mu.Unlock()

	for range requests {
		select {
		case <-done:
		case <-ctx.Done():
			b.mu.Lock()
			defer b.mu.Unlock()
			b.waiting = slices.DeleteFunc(b.waiting, func(j job) bool { return j.done == done })
			return nil, ctx.Err()
		}
	}
	return results, nil
}

// dispatch starts a batch in each free lane. The caller holds mu.
func (b *batcher) dispatch() {
	for ; b.busy < b.lanes && len(b.waiting) > 0; b.busy++ {
		batch := slices.Clone(b.waiting[:min(len(b.waiting), b.size)])
		b.waiting = slices.Delete(b.waiting, 0, len(batch))
		b.running.Go(func() { b.complete(batch) })
	}
}

func (b *batcher) complete(batch []job) {
	requests := make([]generate.Request, len(batch))
	for i, j := range batch {
		requests[i] = j.request
	}
	for i, result := range b.run(requests) {
		*batch[i].result = result
		batch[i].done <- struct{}{}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.busy--
	b.dispatch()
}

func (b *batcher) queued() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.waiting)
}
