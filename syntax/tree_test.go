package syntax

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func mustParse(t *testing.T, text string) *Tree {
	t.Helper()
	tree, err := ParseTree(text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return tree
}

func TestViewsOfATreeWithoutWords(t *testing.T) {
	full := mustParse(t, "(ROOT (SQ (VBZ Is) (NP (PRP$ my) (NN f) (-LRB- -LRB-) (SYM x) (-RRB- -RRB-)) (ADJP (JJ big)) (. ?)))")
	lct, truncated := mustParse(t, full.LCT()), mustParse(t, full.Truncated())
	if lct.POS() != full.POS() || lct.Truncated() != full.Truncated() || truncated.Truncated() != "(ROOT (SQ (NP) (ADJP)))" {
		t.Errorf("got %q, %q and %q", lct.POS(), lct.Truncated(), truncated.Truncated())
	}
	if words := full.Words(); !slices.Equal(words, strings.Fields("Is my f ( x ) big ?")) {
		t.Errorf("got the words %q", words)
	}
}

func TestParseTreeNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"":                  `starts with "("`,
		"Parsing file a":    `starts with "("`,
		"(S (NP (DT a))":    "closing bracket is missing",
		"(S (DT a)))":       "text follows",
		"(NP a book)":       "a tag of its own",
		"(NP (DT a) book)":  "a tag of its own",
		"(NP a (NN book))":  "a tag of its own",
		"(S () (NN book) )": "empty",
	} {
		if _, err := ParseTree(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestDepthLimit(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("(X ", depth) + "a" + strings.Repeat(")", depth) }
	mustParse(t, nested(MaxDepth))
	for _, depth := range []int{MaxDepth + 1, 2_000_000} {
		_, err := ParseTree(nested(depth))
		if err == nil || !strings.Contains(err.Error(), "at byte 3001 of the tree: brackets are nested deeper") {
			t.Errorf("depth %d: got %v", depth, err)
		}
	}
}

func TestNormalize(t *testing.T) {
	for _, c := range [][2]string{
		{"( (S (NP-SBJ-1 (PRP I))\n\t(VP (VBD tried) (S (NP-SBJ (-NONE- *-1)) (VP (TO to) (VP=2 (VB go)))))))",
			"(ROOT (S (NP (PRP I)) (VP (VBD tried) (S (VP (TO to) (VP (VB go)))))))"},
		{"(TOP (PP (IN To) (NP (NML (NNP New) (NNP York)) (NNP City))))", "(ROOT (PP (TO To) (NP (NNP New) (NNP York) (NNP City))))"},
		{"(NP (DT a) (ADJP (RB well) (HYPH -) (VBN known)) (NN fact))", "(ROOT (NP (DT a) (JJ well-known) (NN fact)))"},
		{"(NP (NN mother) (HYPH -) (PP (IN in) (HYPH -) (NP (NN law))))", "(ROOT (NP (PP (NP (NN mother-in-law)))))"},
		{"(FRAG (HYPH -) (NP (NN milk)))", "(ROOT (FRAG (: -) (NP (NN milk))))"},
		{"(NP (-LSB- [) (CD 1\u00a01/2) (-RSB- ]))", "(ROOT (NP (-LRB- [) (CD 1\u00a01/2) (-RRB- ])))"},
	} {
		tree := mustParse(t, c[0])
		before := tree.String()
		if got := tree.Normalize().String(); got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
		if tree.String() != before {
			t.Errorf("%s was changed in place", c[0])
		}
	}
	if got := mustParse(t, "(S (NP (-NONE- *)))").Normalize(); got != nil {
		t.Errorf("a tree of traces gave %s", got)
	}
}

func FuzzParseTree(f *testing.F) {
	for _, seed := range []string{
		"(ROOT (S (NP (PRP She)) (VP (VBZ reads))))", "( (S (NP-SBJ (-NONE- *)) (HYPH -)))", "(ROOT (S (NP) (VP)))",
		"(NP (NN a) (HYPH -) (NN b))", "((()))", "(a\nb)", "(X \u00a0)", "(ROOT)", "( (a b) (c d))",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tree, err := ParseTree(text)
		if err != nil {
			return
		}
		for _, tree := range []*Tree{tree, tree.Normalize()} {
			if tree == nil || strings.Count(text, "(") >= MaxDepth {
				continue
			}
			again := mustParse(t, tree.String())
			if again.String() != tree.String() || !reflect.DeepEqual(again.Words(), tree.Words()) || again.LCT() != tree.LCT() {
				t.Errorf("%s reads back as %s", tree, again)
			}
		}
	})
}
