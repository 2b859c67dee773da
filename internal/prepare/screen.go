package prepare

import (
	"context"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/phrasemill/phrasemill/internal/prepare/parallel"
	"github.com/phrasemill/phrasemill/shard"
)

// screenStage decides which rows are kept, accounts for all others, and applies the gates.
var screenStage = Stage{Name: "screen", coordinate: func(ctx context.Context, r *run) error {
	w := r.workspace
	books, err := openLedger(r.draft.Path, r.inputs, r.manifest)
	if err != nil {
		return err
	}
	defer books.abandon()
	s := &screening{config: &w.Config, inputs: r.inputs, heldOut: map[xxh3.Uint128]origin{}}
	if err := screen(ctx, w, s.filters(w.Job.IndexOnly), books); err != nil {
		return err
	}
	if s.keptLeaks > 0 {
		r.warn("--leaks keep left in training pairs that share a sentence with the dev or test split: %d", s.keptLeaks)
	}
	if err := books.close(r.warn); err != nil {
		return err
	}
	if err := r.checkGates(ctx); err != nil || r.pool == nil {
		return err
	}
	w.Job.Pool, err = spoolPool(ctx, r.pool, w.Config.Exemplars, s.heldOut, r.spool, r.warn)
	return err
}}

// screen puts each row through the filters, in the order of the input. It marks the kept pairs in their chunks,
// and enters every row in the ledger.
func screen(ctx context.Context, w *Workspace, filters []filter, books *ledger) error {
	bar := StartProgress(w.Log, "screen", everyChunk(w))
	screenChunk := func(c *chunk, parsed []parsedPair) error {
		places, err := c.readPlaces(w.Spool)
		if err != nil {
			return err
		}
		pairs, err := c.readPairs(w.Spool)
		if err != nil {
			return err
		}
		c.Kept = make([]byte, c.Rows)
		next := 0
		for _, at := range places {
			// A place that has a reason already is of a row that ingest left out, which has no pair.
			if at.reason == "" {
				at.reason, at.cause = applyFilters(filters, &candidate{&parsed[next], at.origin, c.Split})
				if at.reason == "" {
					c.Kept[next] = 1
					c.KeptRows++
				} else {
					at.text = strings.TrimSuffix(pairs[next].source+"\t"+pairs[next].target, "\t")
				}
				next++
			}
			if err := books.enter(c.Split, at); err != nil {
				return err
			}
		}
		bar.Add(c.Rows)
		return nil
	}
	if err := parallel.InOrder(ctx, w.Config.workers(), w.Job.Chunks, w.parsed, screenChunk); err != nil {
		return err
	}
	bar.Done()
	return nil
}

// applyFilters returns the first reason to leave a row out and its cause in words, or "" to keep it. A development
// or test row is left out only if it cannot be parsed.
func applyFilters(filters []filter, row *candidate) (reason, cause string) {
	for _, f := range filters {
		if row.split == shard.Train || f.reason == shard.ReasonRejected {
			if cause := f.refuse(row); cause != "" {
				return f.reason, cause
			}
		}
	}
	for _, f := range filters {
		if f.remember != nil {
			f.remember(row)
		}
	}
	return "", ""
}
