package main

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/phrasemill/phrasemill/internal/builds/inspect"
	"github.com/phrasemill/phrasemill/shard"
)

// nightly is a corpus in two versions, and the shards that each must give.
type nightly struct {
	t          *testing.T
	input, out string
	versions   [2][]byte
	shards     [2][]shard.Shard
	took       time.Duration // by a clean run
}

func newNightly(t *testing.T) *nightly {
	n := &nightly{t: t, input: filepath.Join(t.TempDir(), "pairs.tsv")}
	rng := rand.New(rand.NewPCG(1, 2))
	pick := func(words string) string { list := strings.Fields(words); return list[rng.IntN(len(list))] }
	sentence := func() string {
		return pick("dogs owls people we they") + pick("_ _often_ _never_") + pick("see buy carry find sleep") + pick("_bread _stones _it _ _big_fish") + pick(". !")
	}
	corpus := []byte("source\ttarget\n")
	for version, rows := range []int{600, 60} {
		for range rows {
			corpus = append(corpus, strings.ReplaceAll(sentence()+"\t"+sentence()+"\n", "_", " ")...)
		}
		n.versions[version], n.out = bytes.Clone(corpus), t.TempDir()
		start := time.Now()
		n.finish(version)
		n.took, n.shards[version] = time.Since(start), n.current()
	}
	return n
}

func (n *nightly) must(err error) {
	n.t.Helper()
	if err != nil {
		n.t.Fatal(err)
	}
}

// command runs the real program, after the shell commands in setup.
func (n *nightly) command(version int, setup string) (*exec.Cmd, *bytes.Buffer) {
	n.must(os.WriteFile(n.input, n.versions[version], 0o666))
	cmd := exec.Command("sh", "-c", setup+`exec phrasemill prepare "$0" -o "$1" --shard-rows 200`, n.input, n.out)
	var log bytes.Buffer
	cmd.Env, cmd.Stderr = append(os.Environ(), "GORACE=atexit_sleep_ms=0"), &log
	return cmd, &log
}

func (n *nightly) finish(version int) {
	n.t.Helper()
	cmd, log := n.command(version, "")
	if err := cmd.Run(); err != nil {
		n.t.Fatalf("%v: %s", err, log)
	}
}

// current returns the shards of the published build, which must be whole.
func (n *nightly) current() []shard.Shard {
	n.t.Helper()
	build, err := shard.Open(n.out)
	n.must(err)
	n.must(errors.Join(append(inspect.Verify(n.t.Context(), build), build.Close())...))
	return build.Manifest.Shards
}

func (n *nightly) expect(version int) {
	n.t.Helper()
	if got := n.current(); !slices.Equal(got, n.shards[version]) {
		n.t.Fatalf("the published shards are not those of version %d: %v", version, got)
	}
}

func (n *nightly) leftovers() []string {
	builds, _ := filepath.Glob(filepath.Join(n.out, "builds", ".unfinished-*"))
	files, _ := filepath.Glob(filepath.Join(n.out, "cache", "*", "unfinished-*"))
	return append(builds, files...)
}

func TestKilledRunsLeaveTheLastBuildWhole(t *testing.T) {
	t.Parallel()
	n, rng, published := newNightly(t), rand.New(rand.NewPCG(3, 4)), 1
	// Only kills that find a build under way are counted.
	for kills, tries := 0, 0; kills < 50; tries++ {
		if tries == 500 {
			t.Fatalf("only %d of %d kills came during a build", kills, tries)
		}
		if rng.IntN(3) == 0 {
			n.must(os.RemoveAll(filepath.Join(n.out, "cache")))
		}
		before := n.leftovers()
		cmd, _ := n.command(1-published, "")
		n.must(cmd.Start())
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		for len(ended) == 0 && !slices.ContainsFunc(n.leftovers(), func(path string) bool { return !slices.Contains(before, path) }) {
			time.Sleep(time.Millisecond)
		}
		start := time.Now()
		timer := time.AfterFunc(time.Duration(rng.Float64()*float64(n.took)), func() { _ = cmd.Process.Kill() })
		err := <-ended
		timer.Stop()
		if err == nil {
			// The next kills aim within the time that a run really takes.
			n.took = max(time.Since(start), 10*time.Millisecond)
		} else if cmd.ProcessState.ExitCode() != -1 {
			t.Fatalf("a run after a kill failed: %v: %s", err, cmd.Stderr)
		} else {
			kills++
		}
		// A kill may come just after publishing.
		if err == nil || slices.Equal(n.current(), n.shards[1-published]) {
			published = 1 - published
		}
		n.expect(published)
	}
	n.finish(1 - published)
	if n.expect(1 - published); n.leftovers() != nil {
		t.Errorf("%q is left", n.leftovers())
	}
}

func TestAnInterruptPublishesNothing(t *testing.T) {
	t.Parallel()
	n := newNightly(t)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		// The run has the lock, and waits for its input.
		cmd := exec.Command("phrasemill", "prepare", "-", "-o", n.out)
		var log bytes.Buffer
		cmd.Stderr = &log
		_, err := cmd.StdinPipe()
		n.must(errors.Join(err, cmd.Start()))
		holder := fmt.Sprintf(`"pid":%d`, cmd.Process.Pid)
		for note := []byte{}; !bytes.Contains(note, []byte(holder)); time.Sleep(5 * time.Millisecond) {
			note, _ = os.ReadFile(filepath.Join(n.out, "lock"))
		}
		second, secondLog := n.command(0, "")
		if err := second.Run(); second.ProcessState.ExitCode() != 1 || !strings.Contains(secondLog.String(), fmt.Sprint("process ", cmd.Process.Pid)) {
			t.Errorf("a second run gave %v: %s", err, secondLog)
		}
		n.must(cmd.Process.Signal(signal))
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(log.String(), "interrupted") {
			t.Errorf("%v gave %v: %s", signal, err, &log)
		}
		n.expect(1)
	}
}

// A limit on the size of files makes writes fail as a full disk does, and needs no privileges.
func TestFailedWritesPublishNothing(t *testing.T) {
	t.Parallel()
	n, failures := newNightly(t), 0
	for blocks := 0; ; blocks = 4*blocks + 4 {
		cmd, log := n.command(0, fmt.Sprintf("ulimit -f %d; ", blocks))
		if cmd.Run() == nil {
			break
		}
		if failures++; cmd.ProcessState.ExitCode() != 1 || !strings.Contains(log.String(), "file too large") || n.leftovers() != nil {
			t.Fatalf("with %d blocks: %v, leaving %q: %s", blocks, cmd.ProcessState, n.leftovers(), log)
		}
		n.expect(1)
	}
	if n.expect(0); failures < 3 {
		t.Errorf("only %d runs failed", failures)
	}
}
