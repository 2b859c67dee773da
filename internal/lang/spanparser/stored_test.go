package spanparser

import (
	"os"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/syntax"
)

// A fingerprint promises the same trees in every release and on every processor. Shuffled words leave the model unsure,
// so a small change in its arithmetic shows. The model is never made again, and its trees only with a new revision.
func TestAStoredModelGivesItsStoredTrees(t *testing.T) {
	file, err := os.ReadFile("testdata/format-2/tiny.parser")
	if err != nil {
		t.Fatal(err)
	}
	model, err := Load(file)
	if err != nil {
		t.Fatal(err)
	}
	stored, err := os.ReadFile("testdata/format-2/shuffled.trees")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(stored)) {
		want, err := syntax.ParseTree(line)
		if err != nil {
			t.Fatal(err)
		}
		got, err := model.Parse(t.Context(), [][]string{want.Words()})
		if err != nil || got[0].String() != want.String() {
			t.Errorf("got  %v, %v\nwant %s", got, err, want)
		}
	}
}
