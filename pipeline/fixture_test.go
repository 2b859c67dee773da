package pipeline

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/syntax"
)

// quickParser gives each sentence a tree that is a function of its words, and counts its work.
type quickParser struct {
	name      string
	sentences atomic.Int64
	before    func(context.Context) error
}

func (p *quickParser) Fingerprint() string { return "quick" + p.name }

func (p *quickParser) Parse(ctx context.Context, sentences [][]string) ([]*syntax.Tree, error) {
	if p.before != nil {
		if err := p.before(ctx); err != nil {
			return nil, err
		}
	}
	p.sentences.Add(int64(len(sentences)))
	var trees []*syntax.Tree
	for _, words := range sentences {
		open := &syntax.Tree{Label: "S"}
		trees = append(trees, &syntax.Tree{Label: syntax.Root, Children: []*syntax.Tree{open}})
		for _, word := range words {
			h := xxh3.HashString(p.name + word)
			if h%2 == 0 {
				phrase := &syntax.Tree{Label: []string{"NP", "VP", "PP"}[h/2%3]}
				open.Children, open = append(open.Children, phrase), phrase
			}
			open.Children = append(open.Children, &syntax.Tree{Label: []string{"NN", "VB", "JJ", "DT"}[h/6%4], Word: syntax.Escape(word)})
		}
	}
	return trees, nil
}

var vocabulary = strings.Fields(`the a of in dog cat bird house river stone bread road buy see walk sing carry find
	big small red quiet old bright who why how can will never often today`)

// randomRows returns lines of a TSV whose sentences recur, as those of real corpora do.
func randomRows(seed uint64, n int) []string {
	rng := rand.New(rand.NewPCG(seed, 0))
	var pool, rows []string
	sentence := func() string {
		if len(pool) > 0 && rng.IntN(4) == 0 {
			return pool[rng.IntN(len(pool))]
		}
		words := make([]string, 3+rng.IntN(4))
		for i := range words {
			words[i] = vocabulary[rng.IntN(len(vocabulary))]
		}
		pool = append(pool, strings.Join(words, " ")+" .")
		return pool[len(pool)-1]
	}
	for range n {
		rows = append(rows, sentence()+"\t"+sentence())
	}
	return rows
}

// job is a corpus file with its output folder.
type job struct {
	Config
	t      *testing.T
	parser *quickParser
}

func newJob(t *testing.T, rows []string) *job {
	t.Helper()
	j := &job{Config: DefaultConfig(), t: t, parser: &quickParser{}}
	j.Output, j.Parser, j.ShardRows = filepath.Join(t.TempDir(), "out"), j.parser, 500
	j.Train = []string{writeFile(t, "train.tsv", "")}
	j.setRows(rows)
	return j
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t *testing.T, name string, lines ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o666))
	return path
}

func (j *job) setRows(rows []string) {
	j.t.Helper()
	if len(rows) == 0 || !strings.HasPrefix(rows[0], "source\t") {
		rows = append([]string{"source\ttarget"}, rows...)
	}
	must(j.t, os.WriteFile(j.Train[0], []byte(strings.Join(rows, "\n")+"\n"), 0o666))
}

func (j *job) prepare() *Result {
	j.t.Helper()
	j.parser.sentences.Store(0)
	result, err := Prepare(j.t.Context(), j.Config)
	must(j.t, err)
	return result
}

// sameAsClean checks a result's shards against those of a run in a new folder.
func (j *job) sameAsClean(got *Result) {
	j.t.Helper()
	clean := j.Config
	clean.Output, clean.Parser, clean.Workers = j.t.TempDir(), &quickParser{name: j.parser.name}, 1
	want, err := Prepare(j.t.Context(), clean)
	must(j.t, err)
	if !slices.Equal(got.Manifest.Shards, want.Manifest.Shards) || got.Manifest.Index != want.Manifest.Index {
		j.t.Errorf("the shards are\n%v\nand those of a clean run\n%v", got.Manifest.Shards, want.Manifest.Shards)
	}
}

func (j *job) open() *shard.Build {
	j.t.Helper()
	build, err := shard.Open(j.Output)
	must(j.t, err)
	j.t.Cleanup(func() { _ = build.Close() })
	return build
}

func (j *job) rows(split string) (rows []shard.Row) {
	j.t.Helper()
	for row, err := range j.open().Rows(split) {
		must(j.t, err)
		rows = append(rows, row)
	}
	return rows
}

// leftOut returns each row that was left out as "file:line reason".
func (j *job) leftOut() (rows []string) {
	j.t.Helper()
	for row, err := range j.open().Rejections() {
		must(j.t, err)
		if row.Text == "" || row.Detail == "" {
			j.t.Errorf("%+v lacks its text or cause", row)
		}
		rows = append(rows, fmt.Sprintf("%s:%d %s", filepath.Base(row.File), row.Line, row.Reason))
	}
	return rows
}

func stageOf(result *Result, name string) Stage {
	return result.Stages[slices.IndexFunc(result.Stages, func(s Stage) bool { return s.Name == name })]
}
