package cluster

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyTheScratchOfAKilledProcessIsSwept(t *testing.T) {
	t.Parallel()
	parent := t.TempDir()
	create := func() *scratchFolder {
		s, err := newScratchFolder(parent)
		must(t, err)
		t.Cleanup(s.remove)
		return s
	}
	live, killed, foreign := create(), create(), filepath.Join(parent, scratchPrefix+"notes")
	must(t, os.Mkdir(foreign, 0o777))
	must(t, killed.lock.Close())
	for path, want := range map[string]bool{create().path: true, live.path: true, foreign: true, killed.path: false} {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s should be there: %v; got %v", path, want, err)
		}
	}
}
