package shard_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/gofrs/flock"

	"github.com/phrasemill/phrasemill/internal/testutil/shardtest"
	"github.com/phrasemill/phrasemill/shard"
)

func deletionLock(dir string) *flock.Flock {
	return flock.New(filepath.Join(dir, shard.ManifestName), flock.SetFlag(os.O_RDONLY))
}

// tryLock reports whether the build in dir could be deleted now.
func tryLock(t *testing.T, dir string) bool {
	lock := deletionLock(dir)
	locked, err := lock.TryLock()
	must(t, err)
	must(t, lock.Close())
	return locked
}

func TestRowsOfEachSplitComeInOrder(t *testing.T) {
	rows := shardtest.Rows(t, 9)
	build := shardtest.Build{Train: rows[:7], Dev: rows[7:], ShardRows: 3}.Open(t)
	for split, want := range map[string][]shard.Row{shard.Train: rows[:7], shard.Dev: rows[7:], shard.Test: nil} {
		if got, err := collect(build.Rows(split)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %d rows, %v", split, len(got), err)
		}
	}
	// The runtime panics if a sequence goes on after a break.
	for row, err := range build.Rows(shard.Train) {
		must(t, err)
		if row.ID == rows[4].ID {
			break
		}
	}

	second := build.Shards(shard.Train)[1]
	must(t, build.Check(second.File))
	must(t, os.Truncate(filepath.Join(build.Dir, second.Path), 10))
	wantInputError(t, build.Check(second.File), second.Path, "it has 10 bytes")
	var failed []bool
	for _, err := range build.Rows(shard.Train) {
		failed = append(failed, err != nil)
	}
	if want := []bool{false, false, false, true}; !reflect.DeepEqual(failed, want) {
		t.Errorf("errors came at %v, want %v", failed, want)
	}
}

func TestRejections(t *testing.T) {
	want := []shard.Rejection{
		{File: "a.tsv", Line: 2, Split: shard.Train, Reason: shard.ReasonRejected, Detail: "long", Text: string(bytes.Repeat([]byte("ab\n"), 1<<16))},
		{File: "b.tsv", Line: 9, Split: shard.Dev, Reason: shard.ReasonNotParaphrase},
	}
	build := shardtest.Build{Rejections: want}.Open(t)
	if got, err := collect(build.Rejections()); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%d rejections, %v", len(got), err)
	}
	must(t, os.Truncate(filepath.Join(build.Dir, shard.RejectedName), 0))
	_, err := collect(build.Rejections())
	wantInputError(t, err, shard.RejectedName, "is damaged")
}

func TestOpenSaysWhyThereIsNoBuild(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "pairs.tsv"), nil, 0o644))
	must(t, os.Mkdir(filepath.Join(dir, "dangling"), 0o755))
	must(t, os.Symlink("builds/gone", filepath.Join(dir, "dangling", "current")))
	for name, cause := range map[string]string{
		"absent": "does not exist", "pairs.tsv": "it is a file", ".": "neither current nor manifest.json", "dangling": "points to builds/gone",
	} {
		_, err := shard.Open(filepath.Join(dir, name))
		wantInputError(t, err, "there is no build in "+filepath.Join(dir, name), cause)
	}
}

func TestAnOpenBuildIsLockedAndOutlastsTheNext(t *testing.T) {
	out, rows := t.TempDir(), shardtest.Rows(t, 2)
	dir := shardtest.Build{Train: rows[:1]}.Publish(t, out)
	var builds []*shard.Build
	for _, name := range []string{out, filepath.Join(out, "current"), dir} {
		build, err := shard.Open(name)
		must(t, err)
		builds = append(builds, build)
	}
	shardtest.Build{ID: "two", Train: rows[1:]}.Publish(t, out)
	for i, build := range builds {
		if got, err := collect(build.Rows(shard.Train)); err != nil || !reflect.DeepEqual(got, rows[:1]) {
			t.Errorf("reader %d got %+v, %v", i, got, err)
		}
		if tryLock(t, dir) {
			t.Errorf("the build could be deleted under %d readers", len(builds)-i)
		}
		must(t, build.Close())
	}
	if !tryLock(t, dir) {
		t.Error("the lock outlasted its readers")
	}
}

func TestOpenWaitsForADeletionButNotForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out := t.TempDir()
		lock := deletionLock(shardtest.Build{}.Publish(t, out))
		must(t, lock.Lock())
		defer func() { must(t, lock.Close()) }()
		if _, err := shard.Open(out); err == nil {
			t.Fatal("opened a build that is being deleted")
		}

		var opened sync.WaitGroup
		opened.Go(func() {
			build, err := shard.Open(out)
			if err != nil || build.Manifest.ID != "two" || build.Close() != nil {
				t.Errorf("%+v, %v", build, err)
			}
		})
		synctest.Wait()
		shardtest.Build{ID: "two"}.Publish(t, out)
		opened.Wait()
	})
}

func TestReadersRaceWithPublishingAndDeleting(t *testing.T) {
	out, rows := t.TempDir(), shardtest.Rows(t, 2)
	last := shardtest.Build{Train: rows}.Publish(t, out)
	var done atomic.Bool
	var readers sync.WaitGroup
	defer readers.Wait()
	defer done.Store(true)
	for range 2 {
		readers.Go(func() {
			for !done.Load() {
				build, err := shard.Open(out)
				if err != nil {
					t.Error(err)
					return
				}
				if got, err := collect(build.Rows(shard.Train)); len(got) != len(rows) || build.Close() != nil {
					t.Errorf("%d rows, %v", len(got), err)
				}
			}
		})
	}
	for i := range 60 {
		next := shardtest.Build{ID: fmt.Sprint(i), Train: rows}.Publish(t, out)
		lock := deletionLock(last)
		must(t, lock.Lock())
		must(t, os.RemoveAll(last))
		must(t, lock.Close())
		last = next
	}
}

// No mode stops root, so as root the test runs again in a process of another user.
func TestReadOnlyFolder(t *testing.T) {
	out, rows := t.TempDir(), shardtest.Rows(t, 2)
	if os.Geteuid() == 0 {
		// The test binary's own folder is closed to others.
		self, err := os.Executable()
		must(t, err)
		program, err := os.ReadFile(self)
		must(t, err)
		must(t, os.WriteFile(filepath.Join(out, "test"), program, 0o755))
		must(t, os.Chmod(filepath.Dir(out), 0o755))
		must(t, os.Chmod(out, 0o777))
		const nobody = 65534
		child := exec.Command(filepath.Join(out, "test"), "-test.run=^TestReadOnlyFolder$")
		child.Dir, child.Env = out, []string{"TMPDIR=" + out, "GORACE=atexit_sleep_ms=0"}
		child.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		if output, err := child.CombinedOutput(); child.ProcessState == nil {
			t.Skipf("cannot run as another user: %v", err)
		} else if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	dir := shardtest.Build{Train: rows}.Publish(t, out)
	setModes := func(mode fs.FileMode) {
		must(t, filepath.WalkDir(out, func(path string, _ fs.DirEntry, _ error) error { return os.Chmod(path, mode) }))
	}
	setModes(0o555)
	defer setModes(0o755)
	build, err := shard.Open(out)
	must(t, err)
	defer func() { must(t, build.Close()) }()
	if got, err := collect(build.Rows(shard.Train)); err != nil || !reflect.DeepEqual(got, rows) {
		t.Errorf("%d rows, %v", len(got), err)
	}
	if tryLock(t, dir) {
		t.Error("a reader who may not write took no lock")
	}
	must(t, os.Chmod(filepath.Join(dir, build.Manifest.Shards[0].Path), 0))
	_, err = collect(build.Rows(shard.Train))
	wantInputError(t, err, "permission denied")
}
