package main

import (
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/sse"
	"github.com/phrasemill/phrasemill/syntax"
)

const (
	minQueries, maxQueries = 100, 2000

	searchRuns = 5
	// A run repeats the queries up to this many rows, since one pass is too short to time.
	searchRunRows   = 20_000
	searchChunkRows = 250
)

// workload is a dictionary's sentences, with one kind of key, and distinct queries that are not among its keys.
type workload struct {
	by      sse.By
	entries []sse.Entry // in random order
	keys    []string
	queries []sse.Row
	heldOut bool
}

// keyOf returns an entry's only key.
func keyOf(e sse.Entry) string { return e.Truncated + e.POS }

// entry returns an entry with the workload's kind of key alone.
func (w *workload) entry(text, truncated, pos string) sse.Entry {
	if w.by == sse.POS {
		return sse.Entry{Text: text, POS: pos}
	}
	return sse.Entry{Text: text, Truncated: truncated}
}

func readWorkload(build string, by sse.By) *workload {
	stored := must(index.Open(build, index.Options{}))
	defer func() { check(stored.Close()) }()
	w := &workload{by: by}
	counts := map[string]int{} // It holds the number of sentences under each key.
	for e, err := range stored.Entries() {
		check(err)
		e = w.entry(e.Text, e.Truncated, e.POS)
		if keyOf(e) != "" {
			w.entries = append(w.entries, e)
			counts[keyOf(e)]++
		}
	}
	r := rand.New(rand.NewPCG(1, 1))
	r.Shuffle(len(w.entries), func(i, j int) { w.entries[i], w.entries[j] = w.entries[j], w.entries[i] })
	queries := w.unseenKeys(build, counts)
	w.heldOut = len(queries) < minQueries
	if w.heldOut {
		queries = w.holdOut(counts)
	}
	r.Shuffle(len(queries), func(i, j int) { queries[i], queries[j] = queries[j], queries[i] })
	for _, query := range queries[:min(len(queries), maxQueries)] {
		w.queries = append(w.queries, sse.Row{Key: query})
	}
	w.keys = slices.Sorted(maps.Keys(counts))
	return w
}

// unseenKeys returns the keys of development and test sentences that the dictionary lacks.
func (w *workload) unseenKeys(build string, counts map[string]int) []string {
	unseen := map[string]bool{}
	for row := range rowsOf(build, shard.Dev, shard.Test) {
		for _, brackets := range []string{row.SourceTree, row.TargetTree} {
			tree := must(syntax.ParseTree(brackets))
			key := keyOf(w.entry("", tree.Truncated(), tree.POS()))
			if counts[key] == 0 {
				unseen[key] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(unseen))
}

// holdOut takes out some sentences that are alone under their keys, as a new sentence's unseen key would be.
func (w *workload) holdOut(counts map[string]int) (taken []string) {
	limit := min(maxQueries, len(counts)/10)
	w.entries = slices.DeleteFunc(w.entries, func(e sse.Entry) bool {
		if len(taken) == limit || counts[keyOf(e)] > 1 {
			return false
		}
		taken = append(taken, keyOf(e))
		delete(counts, keyOf(e))
		return true
	})
	return taken
}

// dictionary returns the dictionary of 1/part of the sentences. Like the peer, its rule refuses no sentence.
func (w *workload) dictionary(part int) *sse.Dictionary {
	b := sse.NewBuilder(sse.Rule{MaxOverlap: 1})
	for _, e := range w.entries[:max(1, len(w.entries)/part)] {
		b.Add(e)
	}
	return b.Build()
}

// time returns the fastest of a few runs. Each query is searched for afresh, from the key's text, and the time
// includes the choice of a sentence.
func (w *workload) time(d *sse.Dictionary, cores int) (best searchTime) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
	d.Choose(w.by, w.queries[:1])
	runtime.GC()
	passes := (searchRunRows + len(w.queries) - 1) / len(w.queries)
	chunks := slices.Repeat(slices.Collect(slices.Chunk(w.queries, searchChunkRows)), passes)
	for range searchRuns {
		var next atomic.Int64
		var wg sync.WaitGroup
		start := time.Now()
		startCPU := ownCPUSeconds()
		for range cores {
			wg.Go(func() {
				for i := next.Add(1); i <= int64(len(chunks)); i = next.Add(1) {
					d.Choose(w.by, chunks[i-1])
				}
			})
		}
		wg.Wait()
		millions := float64(passes*len(w.queries)) / 1e6
		t := searchTime{Wall: time.Since(start).Seconds() / millions, CPU: (ownCPUSeconds() - startCPU) / millions}
		if best.Wall == 0 || t.Wall < best.Wall {
			best = t
		}
	}
	return best
}
