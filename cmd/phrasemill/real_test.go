package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/phrasemill/phrasemill/internal/testutil/sharedtest"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/syntax"
)

func TestARealFileRunsWithNoFlags(t *testing.T) {
	t.Parallel()
	out := filepath.Join(t.TempDir(), "out")
	input := sharedtest.Path(t, "formats/quora/quora_duplicate_questions.first1000.tsv")
	printed, err := exec.Command("phrasemill", "prepare", input, "-o", out, "--json").Output()
	var summary struct{ Counts shard.Counts }
	if err != nil || json.Unmarshal(printed, &summary) != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	// Python's csv module finds this many rows, and this many with the label 0.
	if c := summary.Counts; c.Read != 1000 || c.NotParaphrase != 620 || c.Rejected != 0 || c.Kept+c.Identical != c.Read-c.NotParaphrase {
		t.Errorf("got %+v", c)
	}
	build, err := shard.Open(out)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = build.Close() }()
	for row, err := range build.Rows(shard.Train) {
		if err != nil {
			t.Fatal(err)
		}
		for _, exemplar := range []string{row.Exemplar, row.ExemplarByPOS} {
			if fold := syntax.Fold(exemplar); exemplar == "" || fold == syntax.Fold(row.Source) || fold == syntax.Fold(row.Target) {
				t.Errorf("%q has the exemplar %q", row.Target, exemplar)
			}
		}
	}
}
