package treefile

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/testutil/sharedtest"
	"github.com/phrasemill/phrasemill/syntax"
)

func readAll(r io.Reader) (trees []string, err error) {
	for entry, err := range Read("t", r) {
		if err != nil {
			return trees, err
		}
		trees = append(trees, fmt.Sprintf("%d %s", entry.Line, entry.Tree))
	}
	return trees, nil
}

func TestLayouts(t *testing.T) {
	for text, want := range map[string][]string{
		"":                                 nil,
		"(A a)\n(B b)":                     {"1 (A a)", "2 (B b)"},
		"(A a) (B\nb)\n":                   {"1 (A a)", "1 (B b)"},
		"\ufeff(S\r\n (A a))\r\n\r\n(B b)": {"1 (S (A a))", "4 (B b)"},
		"(\n(ROOT (A a\u00a0b)))":          {"1 ( (ROOT (A a\u00a0b)))"},
		"\xff\xfe(\x00A\x00)\x00":          {"1 (A)"},
		"Sentence #1 (1 tokens):\n(a)\n(ROOT\n  (A a))\n\nroot(ROOT-0, a-1)\n": {"3 (ROOT (A a))"},
	} {
		if got, err := readAll(strings.NewReader(text)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"(A a)\n[main] INFO loading (en)\n":                        `t:2: "[main] INFO loading (en)" is not a tree`,
		"(A a)\n(B b))\n":                                          "t:2: a closing bracket has no opening one",
		"(A a)\n(S (B b)\n(C c)\n":                                 "t:2: the tree lacks a closing bracket at the end",
		"(ROOT (A a)\n(ROOT (B b)))\n":                             "t:1: the tree lacks a closing bracket before the next one starts on line 2",
		"\n(A a b)":                                                "t:2: at byte",
		"(A caf\xe9)":                                              "t:1: the line is not valid UTF-8",
		strings.Repeat("(", syntax.MaxDepth+1):                     "t:1: brackets are nested deeper",
		"(A a)\n" + strings.Repeat(" ", 2<<20):                     "t:2: the line is longer",
		"(S" + strings.Repeat(strings.Repeat(" ", 999)+"\n", 2000): "t:1: the tree is larger",
	} {
		_, err := readAll(strings.NewReader(text))
		if fault.Status(err) != fault.StatusInput || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q: got %v; want %q", text, err, want)
		}
	}
	_, err := readAll(io.MultiReader(strings.NewReader("(A a)\n(B"), iotest.ErrReader(io.ErrUnexpectedEOF)))
	if err == nil || err.Error() != "t:2: unexpected EOF" {
		t.Errorf("failed read: got %v", err)
	}
}

func TestCoreNLPReport(t *testing.T) {
	text, err := os.ReadFile(sharedtest.Path(t, "formats/corenlp/sample_test_sow_reap.txt"))
	if err != nil {
		t.Fatal(err)
	}
	trees, err := readAll(strings.NewReader(string(text)))
	if want := strings.Count(string(text), "Constituency parse:"); err != nil || len(trees) != want || want == 0 {
		t.Errorf("got %d trees, %v; want %d", len(trees), err, want)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("(ROOT\r\n (S (A a) (B b)))\n\n( (C c)) (D)")
	f.Fuzz(func(t *testing.T, text string) {
		for entry, err := range Read("t", strings.NewReader(text)) {
			if err != nil {
				if fault.Status(err) != fault.StatusInput {
					t.Fatalf("unmarked error: %v", err)
				}
				return
			}
			if strings.Count(entry.Text, "(") != strings.Count(entry.Tree.String(), "(") {
				t.Fatalf("%q was read as %s", entry.Text, entry.Tree)
			}
		}
	})
}
