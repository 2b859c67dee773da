package treebank

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/syntax"
)

func normalised(t *testing.T, text string) *syntax.Tree {
	t.Helper()
	tree, err := syntax.ParseTree(text)
	if err != nil {
		t.Fatal(err)
	}
	return tree.Normalize()
}

func TestScoreCountsAsEvalb(t *testing.T) {
	const gold = "(S (NP-SBJ (PRP He)) (VP (VBD gave) (PRT (RP up)) (NP (NML (NN ice) (NN cream)) (NNS cones))) (. .))"
	for guess, want := range map[string]Score{
		// The place of punctuation, NML and PRT against ADVP do not count.
		"(S (NP (PRP He)) (VP (VBD gave) (ADVP (RB up)) (NP (NN ice) (NN cream) (NNS cones) (. .))))": {1, 1, 5, 5, 5, 7, 6},
		"(S (NP (PRP He)) (VP (VBD gave) (PP (IN up) (NP (NN ice) (NN cream) (NNS cones)))) (. .))":   {1, 0, 5, 5, 4, 7, 6},
		// A repeated bracket is matched once.
		"(S (NP (NP (PRP He))) (VBD gave) (RP up) (NN ice) (NN cream) (NNS cones) (X (. .)))": {1, 0, 5, 3, 2, 7, 7},
	} {
		var got Score
		if err := got.Add(normalised(t, gold), normalised(t, guess)); err != nil || got != want {
			t.Errorf("%s: got %#v, %v; want %#v", guess, got, err, want)
		}
	}
	if s := (Score{Gold: 5, Guessed: 3, Matched: 2}); s.F1() != 50 || s.Recall() != 40 {
		t.Errorf("got %v", s)
	}
	if err := new(Score).Add(normalised(t, gold), normalised(t, "(NP (NN cones))")); err == nil {
		t.Error("trees of different lengths were compared")
	}
}

func TestTidy(t *testing.T) {
	tree := normalised(t, "( (CODE (SYM A:)) (S (EDITED (NP (PRP I))) (NP (NP (PRP I)) (SBAR (-NONE- *))) (VP (VBP agree)) (SU /)) (NFP ...))")
	if want := "(ROOT (FRAG (S (NP (PRP I)) (VP (VBP agree))) (: ...)))"; !Tidy(tree) || tree.String() != want {
		t.Errorf("got %s", tree)
	}
	if Tidy(normalised(t, "(CODE (SYM A:))")) {
		t.Error("a tree of markup has words left")
	}
}

func TestReadFoldersAndGzip(t *testing.T) {
	dir := t.TempDir()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write([]byte("(S (-NONE- *))\n(NP\n (NN b))\n")); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	for name, content := range map[string][]byte{"a.trees": []byte("(NP (NN a))"), "b.gz": packed.Bytes(), ".hidden": []byte("junk")} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	gold, err := ReadGold(dir)
	var got []string
	for _, entry := range gold {
		got = append(got, filepath.Base(entry.Place)+" "+entry.Tree.String())
	}
	if want := []string{"a.trees:1 (ROOT (NP (NN a)))", "b.gz:2 (ROOT (NP (NN b)))"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}

	if err := os.WriteFile(filepath.Join(dir, "b.gz"), packed.Bytes()[:packed.Len()-6], 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadGold(dir); fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), "b.gz") {
		t.Errorf("a cut file gave %v", err)
	}
}
