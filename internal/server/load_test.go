package server

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"weak"

	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/internal/builds/outdir"
)

type usage struct{ heap, files, goroutines int }

// idleUsage measures the process once the clients' connections are gone.
func (r *running) idleUsage(goroutines int) usage {
	eventually(r.t, "the goroutines of connections and old builds have ended", func() bool {
		r.client.CloseIdleConnections()
		return runtime.NumGoroutine() <= goroutines
	})
	// The second collection empties the pools.
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	files, err := os.ReadDir("/dev/fd")
	check(r.t, err)
	return usage{int(stats.HeapAlloc), len(files), runtime.NumGoroutine()}
}

// load is clients that query without a pause, and check that each answer is of the build that it names.
type load struct {
	*running
	numbers map[string]int // of the builds, by ID
	answers atomic.Int64
}

const clients = 64

// run publishes each build once every client has had an answer from the one before, and deletes that one.
func (l *load) run(dir string, ids []string) (replaced []weak.Pointer[index.Index]) {
	ctx, stop := context.WithCancel(l.t.Context())
	var all sync.WaitGroup
	defer all.Wait()
	defer stop()
	var seen [clients]atomic.Int64
	for c := range clients {
		all.Go(func() {
			for turn := c; ctx.Err() == nil && !l.t.Failed(); turn++ {
				if n := l.ask(turn); n < seen[c].Swap(n) {
					l.t.Errorf("a client went back to build %d", n)
				}
			}
		})
	}
	for _, id := range ids {
		b := l.builds.acquire()
		old := b.index.Build()
		replaced = append(replaced, weak.Make(b.index))
		b.users.Done()
		link(l.t, dir, id)
		eventually(l.t, "the old build is deleted", func() bool {
			removed, err := outdir.Dir(dir).Remove(old, false)
			check(l.t, err)
			return removed
		})
		for c := range clients {
			eventually(l.t, "each client has seen "+id, func() bool { return seen[c].Load() == int64(l.numbers[id]) || l.t.Failed() })
		}
	}
	return replaced
}

// ask returns the number of the build that answered.
func (l *load) ask(turn int) int64 {
	const byTree = `{"tree":"(S (NP (DT)) (VP (VBZ)))","by":"pos","k":16}`
	request := [][2]string{{"", markerQuery}, {"", byTree}, {"/batch", batchOf(byTree, markerQuery)}}[turn%3]
	a := readAnswer(l.client.Post("http://"+l.address+"/v1/exemplars"+request[0], "application/json", strings.NewReader(request[1])))
	n := l.numbers[a.header.Get(buildHeader)]
	if a.want(l.t, 200, fmt.Sprintf("shows %d today", n)); strings.Contains(a.body, `"error"`) {
		l.t.Errorf("a query of a batch failed: %s", a.body)
	}
	l.answers.Add(1)
	return int64(n)
}

func TestTwentyBuildsUnderLoad(t *testing.T) {
	const warmUp, builds = 2, 20
	dir, numbers := t.TempDir(), map[string]int{}
	var ids []string
	for n := range 1 + warmUp + builds {
		ids = append(ids, publish(t, dir, numbered(n)))
		numbers[ids[n]] = n
	}
	link(t, dir, ids[0])
	l := &load{running: start(t, Config{Dir: dir, Poll: 5 * time.Millisecond, Log: slog.New(slog.DiscardHandler)}), numbers: numbers}
	// After a first answer the goroutines of the server all run.
	l.ask(0)
	idle := runtime.NumGoroutine()

	l.run(dir, ids[1:1+warmUp])
	before := l.idleUsage(idle)
	replaced := l.run(dir, ids[1+warmUp:])
	after := l.idleUsage(idle)
	t.Logf("%d answers; before %+v, after %+v", l.answers.Load(), before, after)

	if n := l.builds.switches.Load(); n != warmUp+builds || l.builds.refusals.Load() > 0 {
		t.Errorf("%d switches and %d refusals", n, l.builds.refusals.Load())
	}
	// A look for a new build holds two files, and a connection may still be closing. A leak for each build would be 20.
	if after.files > before.files+4 || after.heap > before.heap+512<<10 {
		t.Errorf("the process grew from %+v to %+v", before, after)
	}
	// These builds are too small for one that is kept to show in the heap's size.
	for i, x := range replaced {
		if x.Value() != nil {
			t.Errorf("build %d is still in memory", warmUp+i)
		}
	}
	if runtime.GOOS == "linux" {
		if used := outdir.Dir(dir).InUse(); len(used) != 1 || !used[ids[len(ids)-1]] {
			t.Errorf("files of these builds are open or mapped: %v", used)
		}
	}
}
