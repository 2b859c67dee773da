package search

import (
	"errors"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/sse"
	"github.com/phrasemill/phrasemill/syntax"
)

const (
	minQueries, maxQueries = 100, 2000

	runs      = 5
	runRows   = 20_000 // a run repeats the queries, since one pass is too short to time
	chunkRows = 250
)

// workload is a dictionary's sentences, with one kind of key, and distinct queries that are not among its keys.
type workload struct {
	by      sse.By
	entries []sse.Entry // in random order
	keys    []string
	queries []sse.Row
	heldOut bool
}

// key returns an entry's only key.
func key(e sse.Entry) string { return e.Truncated + e.POS }

func (w *workload) entry(text, truncated, pos string) sse.Entry {
	if w.by == sse.POS {
		return sse.Entry{Text: text, POS: pos}
	}
	return sse.Entry{Text: text, Truncated: truncated}
}

func readWorkload(dir string, by sse.By) (_ *workload, err error) {
	build, err := shard.Open(dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, build.Close()) }()
	x, err := index.Open(build.Dir, index.Options{})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, x.Close()) }()

	w, counts := &workload{by: by}, map[string]int{}
	for e, err := range x.Entries() {
		if err != nil {
			return nil, err
		}
		if e = w.entry(e.Text, e.Truncated, e.POS); key(e) != "" {
			w.entries = append(w.entries, e)
			counts[key(e)]++
		}
	}
	r := rand.New(rand.NewPCG(1, 1))
	r.Shuffle(len(w.entries), func(i, j int) { w.entries[i], w.entries[j] = w.entries[j], w.entries[i] })
	queries, err := w.unseenKeys(build, counts)
	if err != nil {
		return nil, err
	}
	if w.heldOut = len(queries) < minQueries; w.heldOut {
		queries = w.holdOut(counts)
	}
	r.Shuffle(len(queries), func(i, j int) { queries[i], queries[j] = queries[j], queries[i] })
	for _, query := range queries[:min(len(queries), maxQueries)] {
		w.queries = append(w.queries, sse.Row{Key: query})
	}
	w.keys = slices.Sorted(maps.Keys(counts))
	return w, nil
}

// unseenKeys returns the keys of development and test sentences that the dictionary lacks.
func (w *workload) unseenKeys(build *shard.Build, counts map[string]int) ([]string, error) {
	unseen := map[string]bool{}
	for _, split := range []string{shard.Dev, shard.Test} {
		for row, err := range build.Rows(split) {
			if err != nil {
				return nil, err
			}
			for _, text := range []string{row.SourceTree, row.TargetTree} {
				if text == "" {
					continue
				}
				tree, err := syntax.ParseTree(text)
				if err != nil {
					return nil, err
				}
				if k := key(w.entry("", tree.Truncated(), tree.POS())); counts[k] == 0 {
					unseen[k] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(unseen)), nil
}

// holdOut takes out some sentences that are alone under their keys, as a new sentence's unseen key would be.
func (w *workload) holdOut(counts map[string]int) (taken []string) {
	limit := min(maxQueries, len(counts)/10)
	w.entries = slices.DeleteFunc(w.entries, func(e sse.Entry) bool {
		if len(taken) == limit || counts[key(e)] > 1 {
			return false
		}
		taken = append(taken, key(e))
		delete(counts, key(e))
		return true
	})
	return taken
}

// dictionary returns that of one sentence in part. Its rule refuses nothing, as the peer does not.
func (w *workload) dictionary(part int) *sse.Dictionary {
	b := sse.NewBuilder(sse.Rule{MaxOverlap: 1})
	for _, e := range w.entries[:max(1, len(w.entries)/part)] {
		b.Add(e)
	}
	return b.Build()
}

// time returns the fastest of a few runs. Each query is searched for afresh, from the key's text, and the time
// includes the choice of a sentence.
func (w *workload) time(d *sse.Dictionary, cores int) (best Times) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
	d.Choose(w.by, w.queries[:1])
	runtime.GC()
	passes := (runRows + len(w.queries) - 1) / len(w.queries)
	chunks := slices.Repeat(slices.Collect(slices.Chunk(w.queries, chunkRows)), passes)
	for range runs {
		var next atomic.Int64
		var wg sync.WaitGroup
		start, startCPU := time.Now(), cpuTime()
		for range cores {
			wg.Go(func() {
				for i := next.Add(1); i <= int64(len(chunks)); i = next.Add(1) {
					d.Choose(w.by, chunks[i-1])
				}
			})
		}
		wg.Wait()
		each := func(total time.Duration) float64 { return 1e6 * total.Seconds() / float64(passes*len(w.queries)) }
		if t := (Times{each(time.Since(start)), each(cpuTime() - startCPU)}); best.Wall == 0 || t.Wall < best.Wall {
			best = t
		}
	}
	return best
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	// It cannot fail for the calling process.
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
