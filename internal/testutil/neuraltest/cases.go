package neuraltest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/testutil/sharedtest"
)

// Cases reads a list of results that a script of scripts/references recorded.
func Cases[Case any](tb testing.TB, path string) (cases []Case) {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) == 0 {
		tb.Fatalf("no cases in %s: %v", path, err)
	}
	return cases
}

// Model returns the folder of the tiny random model "bert" or "roberta". A Hugging Face name is
// returned as it is.
func Model(tb testing.TB, name string) string {
	tb.Helper()
	if strings.Contains(name, "/") {
		return name
	}
	return filepath.Join(sharedtest.Repository(tb), "internal", "model", "encoder", "testdata", name)
}
