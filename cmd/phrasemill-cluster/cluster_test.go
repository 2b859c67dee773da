//go:build cluster

package main

import (
	"bufio"
	"compress/gzip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/phrasemill/phrasemill/internal/builds/inspect"
	"github.com/phrasemill/phrasemill/internal/testutil/clustertest"
	"github.com/phrasemill/phrasemill/internal/testutil/sharedtest"
	"github.com/phrasemill/phrasemill/pipeline"
	"github.com/phrasemill/phrasemill/shard"
)

type testCluster struct {
	t *testing.T
	*clustertest.Server
}

func newCluster(t *testing.T) testCluster {
	t.Helper()
	server, err := clustertest.Temporal(t.Context(), sharedtest.Repository(t), t.TempDir())
	must(t, err)
	t.Cleanup(server.Kill)
	return testCluster{t, server}
}

func newS3(t *testing.T) *clustertest.Server {
	t.Helper()
	server, err := clustertest.S3(t.Context(), sharedtest.Repository(t), t.TempDir())
	must(t, err)
	t.Cleanup(server.Kill)
	return server
}

func (c testCluster) args(args ...string) []string {
	return append([]string{"--temporal", c.Address}, args...)
}

func (c testCluster) start(args ...string) *clustertest.Process {
	c.t.Helper()
	p, err := clustertest.Start("phrasemill-cluster", c.args(args...)...)
	must(c.t, err)
	c.t.Cleanup(func() { p.Stop(syscall.SIGKILL) })
	return p
}

func (c testCluster) worker(flags ...string) *clustertest.Process {
	c.t.Helper()
	p := c.start(append([]string{"worker", "--workers", "1", "--scratch", c.t.TempDir()}, flags...)...)
	must(c.t, p.AwaitText("taking up to"))
	return p
}

// corpus is the start of QQP-Pos's training split, with leaks, repeats and a broken row.
func corpus(t *testing.T) pipeline.Config {
	t.Helper()
	var lines []string
	for name, rows := range map[string]int{"train.tsv.gz": 9000, "train-leaks.tsv.gz": 500} {
		file, err := os.Open(sharedtest.Path(t, "qqp-pos/"+name))
		must(t, err)
		text, err := gzip.NewReader(file)
		must(t, err)
		for scanner := bufio.NewScanner(text); rows > 0 && scanner.Scan(); rows-- {
			lines = append(lines, scanner.Text())
		}
		must(t, file.Close())
	}
	slices.Sort(lines)
	lines = slices.Concat(lines, lines[:40], []string{"a source\t"})
	config := pipeline.DefaultConfig()
	config.Train, config.Dev = []string{filepath.Join(t.TempDir(), "train.tsv")}, []string{sharedtest.Path(t, "qqp-pos/dev.tsv")}
	config.Output, config.ShardRows = t.TempDir(), 2500
	must(t, os.WriteFile(config.Train[0], []byte(strings.Join(lines, "\n")+"\n"), 0o666))
	return config
}

func prepareArgs(config pipeline.Config, output string) []string {
	return []string{"prepare", config.Train[0], "--dev", config.Dev[0], "--shard-rows", "2500", "-o", output}
}

// sameBuild reads the whole of a build, and compares all its files but the index's with a manifest's.
func sameBuild(t *testing.T, dir string, want *shard.Manifest) {
	t.Helper()
	build, err := shard.Open(dir)
	must(t, err)
	defer func() { must(t, build.Close()) }()
	for _, problem := range inspect.Verify(t.Context(), build) {
		t.Error(problem)
	}
	files := func(m *shard.Manifest) []shard.File {
		return slices.DeleteFunc(inspect.Files(m), func(f shard.File) bool { return strings.HasPrefix(f.Path, "index/") })
	}
	if got := build.Manifest; !slices.Equal(files(got), files(want)) || got.Counts != want.Counts || got.Index != want.Index {
		t.Errorf("the cluster made\n%+v\nand a local run\n%+v", got, want)
	}
}

func TestAKilledWorkerAndARestartedServerChangeNoByte(t *testing.T) {
	t.Parallel()
	config := corpus(t)
	local, err := pipeline.Prepare(t.Context(), config)
	must(t, err)
	if c := local.Manifest.Counts; c.Leaked == 0 || c.Duplicate == 0 || c.Rejected == 0 {
		t.Fatalf("the corpus leaves the screening too little: %+v", c)
	}
	for _, kind := range []string{"folder", "bucket"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			c, dir := newCluster(t), t.TempDir()
			output := dir
			if kind == "bucket" {
				output = newS3(t).URL("corpora/qqp")
			}
			// It is alone at first, so that it dies with tasks in hand.
			doomed := c.worker()
			job := c.start(prepareArgs(config, output)...)
			must(t, doomed.AwaitText("parse "))
			others := []*clustertest.Process{c.worker(), c.worker()}
			doomed.Stop(syscall.SIGKILL)
			must(t, job.AwaitText("screen: "))
			c.Kill()
			if strings.Contains(job.Output(), "assemble: ") {
				t.Fatalf("the job was too quick to test anything:\n%s", job.Output())
			}
			must(t, c.Restart(t.Context()))
			if !job.Wait().Success() {
				t.Fatalf("%s\n%s\n%s", job.Output(), others[0].Output(), others[1].Output())
			}
			if kind == "bucket" {
				expect(t, 0, "Downloaded", "pull", output, "-o", dir)
			}
			sameBuild(t, dir, local.Manifest)
			expect(t, 0, "Nothing has changed", c.args(prepareArgs(config, output)...)...)
		})
	}
}

func TestACancelledJobIsResumed(t *testing.T) {
	t.Parallel()
	c, config := newCluster(t), corpus(t)
	args := append(prepareArgs(config, config.Output), "--json")
	job := c.start(args...)
	must(t, job.AwaitText("waiting for a worker"))
	must(t, c.worker().AwaitText("parse "))
	if job.Stop(syscall.SIGINT); job.Wait().ExitCode() != 1 || !strings.Contains(job.Output(), "interrupted") {
		t.Fatal(job.Output())
	}
	if _, err := shard.Open(config.Output); err == nil {
		t.Fatal("the cancelled job published a build")
	}
	// A submitter that is killed leaves its workflow running.
	job = c.start(args...)
	must(t, job.AwaitText("screen: "))
	job.Stop(syscall.SIGKILL)

	said := expect(t, 0, `"unchanged":false`, c.args(args...)...)
	if !regexp.MustCompile(`"name":"parse","seconds":[0-9.e-]+,"cached":\d+}`).MatchString(said) {
		t.Errorf("chunks were parsed again: %s", said)
	}
}

func TestAWorkerWithAnotherParserRefuses(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.worker("--parser-model", "../phrasemill/testdata/format-1/tiny.parser")
	expect(t, 1, "it refuses the work: its parser is", c.args("prepare", example, "-o", t.TempDir())...)
	expect(t, 2, `no namespace "other"`, c.args("--namespace", "other", "worker")...)
}
