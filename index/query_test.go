package index_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/testutil/ssetest"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/sse"
	"github.com/phrasemill/phrasemill/syntax"
)

var guarded = sse.Rule{MaxOverlap: sse.DefaultMaxOverlap, Seed: 7}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, rule sse.Rule, entries []sse.Entry) string {
	t.Helper()
	return writeContents(t, index.Contents{Dictionary: ssetest.Dictionary(rule, entries), Parser: "test"})
}

func writeContents(t *testing.T, c index.Contents) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "one")
	must(t, c.Write(t.Context(), filepath.Join(dir, index.Folder)))
	manifest, err := shard.Manifest{ID: "one"}.Encode()
	must(t, errors.Join(err, os.WriteFile(filepath.Join(dir, shard.ManifestName), manifest, 0o666)))
	return dir
}

func open(t *testing.T, dir string, opts index.Options) *index.Index {
	t.Helper()
	x, err := index.Open(dir, opts)
	must(t, err)
	t.Cleanup(func() { must(t, x.Close()) })
	return x
}

func TestQueryEqualsNaiveScan(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	// The short sentences give keys of many pages, and the others many keys.
	entries := ssetest.Entries(r, 500, 3)
	for _, e := range ssetest.Entries(r, 200, 14) {
		if len(e.Tokens) > 4 {
			entries = append(entries, e)
		}
	}
	for _, built := range []sse.Rule{guarded, {Paper: true, Seed: 3}} {
		x := open(t, write(t, built, entries), index.Options{})
		var wg sync.WaitGroup
		for i := range 80 {
			tree := ssetest.Tree(r, 1+r.IntN(1+r.IntN(10)))
			e, rule := ssetest.Entry(tree), sse.Rule{MaxOverlap: sse.DefaultMaxOverlap, Seed: built.Seed}
			q := index.Query{Tree: tree.String(), By: sse.By(i % 2), K: 1 + r.IntN(6), PerKey: []int{1, 1, 3, 100}[r.IntN(4)]}
			row := sse.Row{Key: ssetest.Key(e, q.By), Target: e.Text, Tokens: e.Tokens}
			switch r.IntN(3) {
			case 0:
				q.Tree, row = tree.LCT(), sse.Row{Key: row.Key}
			case 1:
				rule.MaxOverlap = float64(r.IntN(5)) / 4
				q.MaxOverlap = &rule.MaxOverlap
			}
			wg.Go(func() {
				var want []index.Result
				for _, m := range ssetest.Top(ssetest.Rank(rule, entries, q.By, row), q.K, q.PerKey) {
					want = append(want, index.Result{Sentence: m.Text, Key: m.Key, Distance: m.Distance()})
				}
				if got, err := x.Query(t.Context(), q); err != nil || got.Key != row.Key || !slices.Equal(got.Results, want) {
					t.Errorf("%+v, %+v:\n got %v, %v\nwant %v", rule, q, got, err, want)
				}
			})
		}
		wg.Wait()
	}
}

// flatParser calls every word a noun.
type flatParser struct{}

func (flatParser) Fingerprint() string { return "flat" }

func (flatParser) Parse(_ context.Context, sentences [][]string) (trees []*syntax.Tree, _ error) {
	for _, words := range sentences {
		tree := &syntax.Tree{Label: syntax.Root}
		for _, word := range words {
			tree.Children = append(tree.Children, &syntax.Tree{Label: "NN", Word: word})
		}
		trees = append(trees, tree)
	}
	return trees, nil
}

func TestQueryBySentenceIsGuarded(t *testing.T) {
	x := open(t, write(t, guarded, []sse.Entry{
		{Text: "Tea-time!", Tokens: []string{"Tea-time", "!"}, POS: "NN NN NN"},
		{Text: "Time, tea?", Tokens: []string{"Time", ",", "tea", "?"}, POS: "NN NN NN"},
		{Text: "Coffee break", Tokens: []string{"Coffee", "break"}, POS: "NN NN"},
	}), index.Options{Parser: flatParser{}})
	for _, c := range []struct {
		maxOverlap *float64
		want       string
	}{{nil, "Coffee break"}, {new(1.0), "Time, tea?"}} {
		got, err := x.Query(t.Context(), index.Query{Sentence: " tea \t time?", By: sse.POS, K: 1, MaxOverlap: c.maxOverlap})
		if err != nil || got.Key != "NN NN NN" || len(got.Results) != 1 || got.Results[0].Sentence != c.want {
			t.Errorf("got %v, %v; want %s", got, err, c.want)
		}
	}
	if _, err := x.Query(t.Context(), index.Query{Sentence: "tea"}); !errors.Is(err, index.ErrQuery) {
		t.Errorf("a query by tree of an index without trees gave %v", err)
	}
}

func TestUnusableQueries(t *testing.T) {
	x := open(t, "testdata/format1", index.Options{Parser: flatParser{}})
	for want, q := range map[string]index.Query{
		"no tokens":       {Sentence: " "},
		"not both":        {Sentence: "a", Tree: "(S)"},
		"UTF-8":           {Sentence: "caf\xe9"},
		"251 tokens":      {Sentence: strings.Repeat("a ", 251)},
		"closing bracket": {Tree: "(S (NP)"},
		"traces":          {Tree: "(S (-NONE- *))"},
		"no POS tags":     {Tree: "(S (NP) (VP))", By: sse.POS},
		"limit is 4000":   {Tree: "(S" + strings.Repeat("(NP)", 2000) + ")"},
		"kind of key":     {Sentence: "a", By: 2},
		"ask for 1":       {Sentence: "a", K: -1},
		"10000 results":   {Sentence: "a", PerKey: 2001},
		"not NaN":         {Sentence: "a", MaxOverlap: new(math.NaN())},
	} {
		_, err := x.Query(t.Context(), q)
		if !errors.Is(err, index.ErrQuery) || fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := x.Query(ctx, index.Query{Tree: "(S)"}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled query gave %v", err)
	}
}

func TestCloseDuringQueries(t *testing.T) {
	x := open(t, write(t, guarded, ssetest.Entries(rand.New(rand.NewPCG(1, 0)), 50, 6)), index.Options{})
	var started, done sync.WaitGroup
	for range 4 {
		started.Add(1)
		done.Go(func() {
			var err error
			for i := 0; err == nil; i++ {
				if _, err = x.Query(t.Context(), index.Query{Tree: "(S (NP))", Match: "w0"}); i == 0 {
					started.Done()
				}
			}
			if !errors.Is(err, index.ErrClosed) {
				t.Error(err)
			}
		})
	}
	started.Wait()
	must(t, x.Close())
	done.Wait()
}
