package pipeline

import (
	"context"
	"fmt"

	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/sse"
)

// openPool opens the index that exemplars are drawn from, which keeps the run on one build of it. Its
// fingerprint is of its entries alone, so to build it again from the same sentences changes nothing.
func (r *run) openPool(ctx context.Context) (err error) {
	if r.pool, err = index.Open(r.Exemplars, index.Options{}); err != nil {
		return fmt.Errorf("--exemplars: %w", err)
	}
	r.atClose(func() { _ = r.pool.Close() })
	if theirs, ours := r.pool.Info().Parser, r.analyser.Fingerprint(); theirs != ours {
		return fault.Inputf("--exemplars: the index in %s has trees from the parser %s, and this run has %s, so their keys "+
			"cannot be compared: build the index again with this run's parser", r.Exemplars, theirs, ours)
	}
	var all digest
	err = r.eachInPool(ctx, func(e sse.Entry) {
		for i, b := range digestOf(e) {
			all[i] ^= b
		}
	})
	r.manifest.Fingerprints.Exemplars = fmt.Sprintf("%d-%x", r.pool.Info().Sentences, all)
	return err
}

func (r *run) eachInPool(ctx context.Context, use func(sse.Entry)) error {
	for e, err := range r.pool.Entries() {
		if err = firstOf(ctx, err); err != nil {
			return err
		}
		use(e)
	}
	return nil
}

// drawOnPool fills the dictionary from the pool. A held-out sentence is left out whatever --leaks says, since
// as an exemplar it would be in the model's training input.
func (r *run) drawOnPool(ctx context.Context, add func(sse.Entry)) error {
	heldOut := 0
	err := r.eachInPool(ctx, func(e sse.Entry) {
		if _, ok := r.heldOut[identityOf(e.Text)]; ok {
			heldOut++
		} else {
			add(e)
		}
	})
	switch total := r.pool.Info().Sentences; {
	case err != nil:
		return err
	case heldOut == total:
		return gateError("--exemplars %s has no sentence but those of the dev and test splits", r.Exemplars)
	case heldOut > 0:
		r.warnf("%d of the %d sentences of --exemplars were left out, because the dev or test split has them", heldOut, total)
	}
	return nil
}
