package pipeline

import (
	"context"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/internal/builds/inspect"
	"github.com/phrasemill/phrasemill/internal/cluster"
	"github.com/phrasemill/phrasemill/internal/cluster/blobstore"
	"github.com/phrasemill/phrasemill/internal/cluster/remote"
	"github.com/phrasemill/phrasemill/internal/prepare"
	"github.com/phrasemill/phrasemill/internal/prepare/parallel"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/synonyms"
)

// goroutines is a cluster of two workers in this process, which takes the tasks backwards.
type goroutines struct {
	workers [2]remote.Worker
	before  func(stage string) error
}

func (g *goroutines) Run(ctx context.Context, job remote.Job, phases [][]remote.Step, watch func([]remote.Status)) error {
	var steps []remote.Status
	for _, step := range slices.Concat(phases...) {
		if g.before != nil {
			if err := g.before(step.Stage); err != nil {
				return err
			}
		}
		status, tasks := remote.Status{Step: step, Done: step.Tasks, Over: true}, parallel.Numbers(step.Tasks)
		slices.Reverse(tasks)
		err := parallel.Each(ctx, 3, tasks, func(ctx context.Context, n int) error {
			return g.workers[n%2].Do(ctx, remote.Task{Job: job, Stage: step.Stage, Number: n})
		})
		if err != nil {
			return err
		}
		steps = append(steps, status)
		watch(steps)
	}
	return nil
}

func (j *job) submit(sizes remote.Sizes, before func(stage string) error) (*Result, error) {
	j.t.Helper()
	store, err := blobstore.Open(j.t.Context(), j.Output)
	must(j.t, err)
	g := &goroutines{before: before}
	for i := range g.workers {
		g.workers[i] = cluster.NewWorker(prepare.Config{Parser: j.parser}, remote.WorkerOptions{Open: blobstore.Open})
	}
	j.parser.sentences.Store(0)
	return resultOf(cluster.Submit(j.t.Context(), prepare.Config(j.Config), remote.Target{Store: store, Cluster: g, Sizes: sizes}))
}

// sameAsLocal compares the manifests, and so the hashes of all files but the index's, and then the indexes' answers.
func (j *job) sameAsLocal(got *Result, err error) {
	j.t.Helper()
	must(j.t, err)
	local := j.Config
	local.Output, local.Parser = j.t.TempDir(), &quickParser{}
	want, err := Prepare(j.t.Context(), local)
	must(j.t, err)
	var manifests [2]shard.Manifest
	var answers [2][]any
	for i, result := range []*Result{got, want} {
		m := *result.Manifest
		m.ID, m.Previous, m.Created = "", "", want.Manifest.Created
		m.Files = slices.DeleteFunc(slices.Clone(m.Files), func(f shard.File) bool { return strings.HasPrefix(f.Path, index.Folder) })
		manifests[i] = m
		x, err := index.Open(result.Dir, index.Options{})
		must(j.t, err)
		answer, err := x.Query(j.t.Context(), index.Query{Tree: "(ROOT (S (NP (VP))))", K: 20, Match: "dog"})
		answers[i] = []any{x.Info(), answer}
		must(j.t, errors.Join(err, x.Close()))
	}
	if !reflect.DeepEqual(manifests[0], manifests[1]) || !reflect.DeepEqual(answers[0], answers[1]) {
		j.t.Errorf("the cluster made\n%+v\n%+v\nand a local run\n%+v\n%+v", manifests[0], answers[0], manifests[1], answers[1])
	}
	must(j.t, errors.Join(inspect.Verify(j.t.Context(), j.open())...))
}

// untidyJob has rows that are repeated, leaked, identical and broken, in two training files.
func untidyJob(t *testing.T, seed uint64) *job {
	rows := randomRows(seed, 300)
	j := newJob(t, slices.Concat(rows[:150], rows[20:30], []string{"the dog .\tThe dog", "no target\t"}, rows[150:250]))
	j.Train = append(j.Train, writeFile(t, "more.tsv", slices.Concat([]string{"source\ttarget", strings.ToUpper(rows[40])}, rows[240:285])...))
	j.Dev = []string{writeFile(t, "dev.tsv", slices.Concat([]string{"source\ttarget"}, rows[280:290])...)}
	j.Test = []string{writeFile(t, "test.tsv", slices.Concat([]string{"source\ttarget"}, rows[287:])...)}
	j.ShardRows = 70
	return j
}

func TestASubmissionEqualsALocalRunHoweverItIsCut(t *testing.T) {
	t.Parallel()
	for seed := range uint64(6) {
		rng, j := rand.New(rand.NewPCG(seed, 1)), untidyJob(t, seed)
		j.Leaks, j.Rule.Paper, j.ShardRows = []string{"drop", "keep"}[seed%2], seed == 2, 20+rng.IntN(200)
		switch seed {
		case 1:
			j.Synonyms = []string{"corpus"}
		case 3:
			thesaurus, err := synonyms.Open(writeFile(t, "thesaurus.tsv", "dog\thound"))
			must(t, err)
			j.Thesaurus, j.Synonyms = thesaurus, []string{"thesaurus", "corpus"}
		case 4:
			pool := newJob(t, slices.Concat(randomRows(9, 100), randomRows(seed, 300)[280:]))
			j.Exemplars = pool.prepare().Dir
		}
		sizes := remote.Sizes{ChunkRows: 5 + rng.IntN(30), TaskRows: 1 + rng.IntN(100)}
		if seed == 5 {
			sizes = remote.Sizes{}
		}
		j.sameAsLocal(j.submit(sizes, nil))
		if left, _ := os.ReadDir(filepath.Join(j.Output, "cache", "jobs")); len(left) > 0 {
			t.Errorf("the job's folder is still there: %v", left)
		}
	}
}

// Neither the submitter nor the workers are told that the pool needs another parser than today's.
func TestWorkersTakeTheParserOfAnOldPool(t *testing.T) {
	t.Parallel()
	const old = "../cmd/phrasemill/testdata/format-1/"
	config := prepare.DefaultConfig()
	config.Train, config.Exemplars, config.Output = []string{old + "pairs.tsv"}, old+"build", t.TempDir()
	store, err := blobstore.Open(t.Context(), config.Output)
	must(t, err)
	worker := cluster.NewWorker(prepare.Config{}, remote.WorkerOptions{Open: blobstore.Open})
	target := remote.Target{Store: store, Cluster: &goroutines{workers: [2]remote.Worker{worker, worker}}}
	result, err := resultOf(cluster.Submit(t.Context(), config, target))
	must(t, err)
	if parser := result.Manifest.Fingerprints.Parser; !strings.HasPrefix(parser, "native-1-bca1b40d307c6136") {
		t.Errorf("the build's parser is %s", parser)
	}
}

var smallSizes = remote.Sizes{ChunkRows: 20, TaskRows: 60}

func TestTasksMakeAgainWhatIsLostOrDamaged(t *testing.T) {
	t.Parallel()
	j, rng, spoilt := untidyJob(t, 7), rand.New(rand.NewPCG(7, 1)), 0
	fromSubmitter := regexp.MustCompile(`/(input|job)-|\.(list|arrow)$|/index/|/frequencies`)
	j.sameAsLocal(j.submit(smallSizes, func(string) error {
		return filepath.WalkDir(filepath.Join(j.Output, "cache"), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || fromSubmitter.MatchString(strings.TrimPrefix(path, j.Output)) || rng.IntN(5) > 3 {
				return err
			}
			if spoilt++; spoilt%2 == 0 {
				return os.Remove(path)
			}
			return os.Truncate(path, 70)
		})
	}))
	if spoilt < 50 {
		t.Errorf("only %d files were spoilt", spoilt)
	}
}

func TestASecondSubmissionReusesTheFirstsWork(t *testing.T) {
	t.Parallel()
	j, stopped := untidyJob(t, 8), errors.New("stopped")
	_, err := j.submit(smallSizes, func(stage string) error { return map[string]error{"assemble": stopped}[stage] })
	if _, openErr := shard.Open(j.Output); !errors.Is(err, stopped) || openErr == nil {
		t.Fatalf("the stopped run gave %v, and its build %v", err, openErr)
	}
	result, err := j.submit(smallSizes, nil)
	must(t, err)
	if searched := stageOf(result, "exemplars"); j.parser.sentences.Load() > 0 || searched.Computed > 0 || searched.Cached == 0 {
		t.Errorf("%d sentences were parsed again, and the search was %+v", j.parser.sentences.Load(), searched)
	}
	j.sameAsLocal(result, nil)
}

func TestASubmissionRemovesLeftoversAndNoFilesOfTheUser(t *testing.T) {
	t.Parallel()
	j, stopped := newJob(t, randomRows(10, 20)), errors.New("stopped")
	jobs := filepath.Join(j.Output, "cache", "jobs")
	other, users := filepath.Join(jobs, strings.Repeat("0", 32)), filepath.Join(jobs, "mine")
	must(t, errors.Join(os.MkdirAll(other, 0o777), os.MkdirAll(users, 0o777)))
	for range 2 {
		if _, err := j.submit(smallSizes, func(stage string) error { return map[string]error{"assemble": stopped}[stage] }); !errors.Is(err, stopped) {
			t.Fatal(err)
		}
	}
	staged, _ := filepath.Glob(filepath.Join(jobs, "*", "index-0.list"))
	_, otherErr := os.Stat(other)
	if _, err := os.Stat(users); err != nil || otherErr == nil || len(staged) != 1 {
		t.Errorf("the user's folder: %v; another job's: %v; the staged indexes: %q", err, otherErr, staged)
	}
}

func TestASubmissionOfAGrownCorpusDoesOnlyTheNewWork(t *testing.T) {
	t.Parallel()
	rows := randomRows(11, 210)
	j := newJob(t, rows[:205])
	_, err := j.submit(smallSizes, nil)
	must(t, err)
	j.setRows(rows)
	result, err := j.submit(smallSizes, nil)
	must(t, err)
	if searched := stageOf(result, "exemplars"); j.parser.sentences.Load() > 10 || searched.Computed != 1 || searched.Updated != 10 {
		t.Errorf("%d sentences were parsed for five new rows, and the search was %+v", j.parser.sentences.Load(), searched)
	}
	j.sameAsLocal(result, nil)
}

func TestAWorkerRefusesAnotherVersionOrParser(t *testing.T) {
	t.Parallel()
	err := cluster.NewWorker(prepare.Config{}, remote.WorkerOptions{}).Do(t.Context(), remote.Task{Job: remote.Job{Program: "v0.0.1"}})
	if !errors.Is(err, remote.ErrRefused) || !strings.Contains(err.Error(), "the job's is v0.0.1") {
		t.Errorf("another version: %v", err)
	}
	j := untidyJob(t, 9)
	j.Parser = &quickParser{name: "-new"}
	if _, err := j.submit(smallSizes, nil); !errors.Is(err, remote.ErrRefused) || !strings.Contains(err.Error(), "parser is quick") {
		t.Errorf("another parser: %v", err)
	}
}
