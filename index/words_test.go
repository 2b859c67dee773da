package index_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/testutil/ssetest"
)

func segments(t *testing.T, build string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(build, index.Folder, "*.zap"))
	must(t, err)
	return paths
}

func TestADamagedWordIndexIsRefused(t *testing.T) {
	entries := ssetest.Entries(rand.New(rand.NewPCG(6, 0)), 50, 6)
	for want, damage := range map[string]func(segment, header string) error{
		"does not match its checksum": func(segment, _ string) error { return os.Truncate(segment, 100) },
		"is missing":                  func(segment, _ string) error { return os.Remove(segment) },
		"does not list": func(segment, header string) error {
			text, err := os.ReadFile(header)
			text = bytes.Replace(text, []byte(filepath.Base(segment)), []byte("copy"), 1)
			return errors.Join(err, os.WriteFile(header, text, 0o666), os.Link(segment, filepath.Join(filepath.Dir(header), "copy")))
		},
	} {
		dir := write(t, guarded, entries)
		must(t, damage(segments(t, dir)[0], filepath.Join(dir, index.Folder, "index.json")))
		if _, err := index.Open(dir, index.Options{}); fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestAChangeLeavesMostSegmentsAndMendsTheRest(t *testing.T) {
	entries := ssetest.Entries(rand.New(rand.NewPCG(7, 0)), 12000, 4)
	earlier := write(t, guarded, entries)
	old := segments(t, earlier)
	must(t, os.Truncate(old[0], 100))

	dir := t.TempDir()
	contents := index.Contents{Dictionary: ssetest.Dictionary(guarded, entries[5:]), Earlier: filepath.Join(earlier, index.Folder)}
	must(t, contents.Write(t.Context(), filepath.Join(dir, index.Folder)))
	_, err := index.Verify(t.Context(), filepath.Join(dir, index.Folder))
	must(t, err)
	changed := slices.DeleteFunc(segments(t, dir), func(path string) bool {
		return slices.Contains(old, filepath.Join(earlier, index.Folder, filepath.Base(path)))
	})
	if len(old) < 3 || len(changed) != 1 {
		t.Errorf("%d of %d segments changed", len(changed), len(old))
	}
}

func TestCloseLeavesNothingBehind(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it reads /proc")
	}
	dir := write(t, guarded, ssetest.Entries(rand.New(rand.NewPCG(8, 0)), 50, 6))
	held := func() (n int) {
		maps, err := os.ReadFile("/proc/self/maps")
		must(t, err)
		links, err := filepath.Glob("/proc/self/fd/*")
		must(t, err)
		for _, link := range links {
			target, _ := os.Readlink(link)
			n += strings.Count(target, dir)
		}
		return n + bytes.Count(maps, []byte(dir))
	}
	goroutines := runtime.NumGoroutine()
	for range 30 {
		x := open(t, dir, index.Options{})
		if len(sentencesWith(t, x, "w0")) == 0 || held() == 0 {
			t.Fatal("the open index finds nothing, or has no files")
		}
		must(t, x.Close())
		if _, err := x.Query(t.Context(), index.Query{Tree: "(S)", Match: "w0"}); !errors.Is(err, index.ErrClosed) || held() > 0 {
			t.Fatalf("after Close: %v, with %d files open or mapped", err, held())
		}
	}
	for deadline := time.Now().Add(10 * time.Second); runtime.NumGoroutine() > goroutines; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d goroutines became %d", goroutines, runtime.NumGoroutine())
		}
	}
}
