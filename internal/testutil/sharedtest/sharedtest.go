// Package sharedtest gives tests the real corpora and treebanks, which are not part of the
// repository.
package sharedtest

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns the place of a file or folder of the data. The data is in $PHRASEMILL_DATA, or else
// in shared/data beside the repository. A bare clone has neither, so there the test is skipped. If
// only this file is absent, the test fails in CI.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	dir := os.Getenv("PHRASEMILL_DATA")
	if dir == "" {
		dir = filepath.Join(Repository(tb), "..", "shared", "data")
		if _, err := os.Stat(dir); err != nil {
			tb.Skipf("real data is absent (set PHRASEMILL_DATA to the folder that holds %s): %v", name, err)
		}
	}
	path := filepath.Join(dir, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		Missing(tb, "real data is absent (set PHRASEMILL_DATA to its folder): %v", err)
	}
	return path
}

// Missing skips a test that lacks something it needs, and in CI fails it.
func Missing(tb testing.TB, format string, args ...any) {
	tb.Helper()
	if os.Getenv("CI") != "" {
		tb.Fatalf(format, args...)
	}
	tb.Skipf(format, args...)
}

// Repository returns the folder that holds go.mod.
func Repository(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	tb.Fatalf("no go.mod at or above the working folder: %v", err)
	return ""
}
