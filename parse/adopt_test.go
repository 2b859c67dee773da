package parse_test

import (
	"fmt"
	"log"
	"os"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/lang/treefile"
	"github.com/phrasemill/phrasemill/internal/testutil/sharedtest"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/syntax"
)

func ExampleAdopt() {
	sentence, err := parse.Adopt("Owls don’t sleep.",
		"( (S (NP-SBJ (NNS Owls)) (VP (VBP do) (RB n't) (VP (VB sleep) (NP (-NONE- *)))) (. .)))")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sentence.Tree)
	// Output: (ROOT (S (NP (NNS Owls)) (VP (VBP do) (RB n’t) (VP (VB sleep))) (. .)))
}

// checkSentence checks what every adopted sentence promises.
func checkSentence(t *testing.T, s syntax.Sentence) {
	t.Helper()
	again, err := syntax.ParseTree(s.Tree.String())
	if err != nil || again.Label != syntax.Root {
		t.Fatalf("%s does not read back: %v", s.Tree, err)
	}
	leaves := again.Leaves()
	if len(leaves) != len(s.Tokens) || len(leaves) == 0 || len(leaves) > parse.MaxTokens {
		t.Fatalf("%s has %d leaves for %d tokens", s.Tree, len(leaves), len(s.Tokens))
	}
	at := 0
	for i, token := range s.Tokens {
		if strings.TrimSpace(s.Text[at:token.Start]) != "" || s.Text[token.Start:token.End] != token.Text ||
			len(strings.Fields(token.Text)) != 1 || leaves[i].Word != syntax.Escape(token.Text) || leaves[i].Label != token.Tag {
			t.Fatalf("token %+v does not fit %q and %s", token, s.Text, s.Tree)
		}
		at = token.End
	}
	if strings.TrimSpace(s.Text[at:]) != "" {
		t.Fatalf("no token covers the end of %q", s.Text)
	}
}

var adopted = []struct{ text, tree, want string }{
	{"Go home.", "(TOP\n  (S-IMP (NP-SBJ=1 (-NONE- *))\r\n\t(VP (VB Go) (NP-DIR (NN home))) (. .)))", "(S (VP (VB Go) (NP (NN home))) (. .))"},
	{"1 1/2 cups", "(NP (CD 1\u00a01\\/2) (NNS cups))", "(NP (CD 1) (CD 1/2) (NNS cups))"},
	{"(555) 0100", "(NP (CD -LRB-555-RRB-\u00a00100))", "(NP (CD -LRB-555-RRB-) (CD 0100))"},
	{`"Hi" [sic]`, "(X (`` ``) (UH Hi) ('' '') (-LRB- -LSB-) (FW sic) (-RRB- -RSB-))", "(X (`` \") (UH Hi) ('' \") (-LRB- [) (FW sic) (-RRB- ]))"},
	{"`` Hi ''", "(X (`` ``) (UH Hi) ('' ''))", "(X (`` ``) (UH Hi) ('' ''))"},
	{"f -lrb- x )", "(X (NN f) (-LRB- -LRB-) (NN x) (-RRB- -rrb-))", "(X (NN f) (-LRB- -lrb-) (NN x) (-RRB- -RRB-))"},
	{"so—well…", "(X (RB so) (: --) (UH well) (: ...))", "(X (RB so) (: —) (UH well) (: …))"},
	{"well . . .", "(X (UH well) (: ...))", "(X (UH well) (: .) (: .) (: .))"},
	{"I AGREE", "(S (PRP i) (VBP agree))", "(S (PRP I) (VBP AGREE))"},
	{"café colours", "(NP (NN cafe\u0301) (NNS colors))", "(NP (NN café) (NNS colours))"},
	{"pens etc.", "(NP (NNS pens) (FW etc.) (. .))", "(NP (NNS pens) (FW etc.))"},
	{"¿Nice 😀 day!", "(NP (JJ Nice) (NN day))", "(NP (SYM ¿) (JJ Nice) (SYM 😀) (NN day) (. !))"},
	{"well-known act", "(NP (ADJP (RB well) (HYPH -) (VBN known)) (NN act))", "(NP (JJ well-known) (NN act))"},
	{"well - known", "(ADJP (RB well) (HYPH -) (VBN known))", "(ADJP (RB well) (: -) (VBN known))"},
	{"to New York City", "(PP (IN to) (NP (NML (NNP New) (NNP York)) (NNP City)))", "(PP (TO to) (NP (NNP New) (NNP York) (NNP City)))"},
	{"Stop. Go.", "(ROOT (S (VB Stop) (. .))) (ROOT (S (VB Go) (. .)))", "(S (VB Stop) (. .)) (S (VB Go) (. .))"},
}

func TestAdopt(t *testing.T) {
	for _, c := range adopted {
		s, err := parse.Adopt(c.text, c.tree)
		if err != nil {
			t.Errorf("%q: %v", c.text, err)
			continue
		}
		checkSentence(t, s)
		if got, want := s.Tree.String(), "(ROOT "+c.want+")"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAdoptRefuses(t *testing.T) {
	for _, c := range []struct{ text, tree, want string }{
		{"cats purr", "(S (NNS cats) (VBP hum))", `the tree has "hum" where the text has "purr"`},
		{"cats purr", "(S (NNS cats))", `the tree ends before the text does, at "purr"`},
		{"cats", "(S (NN cat))", `the tree ends before the text does, at "s"`},
		{"cats", "(S (NNS cats) (VBP purr))", `the text ends before the tree does, at "purr"`},
		{"cats", "(S (NNS cats)", "a closing bracket is missing"},
		{"cats", "", "the tree cannot be read"},
		{"cats", "(ROOT (NP (NNS)))", `no word under "NNS"`},
		{"cats", "(S (-NONE- *))", "the tree has no words"},
		{strings.Repeat("a ", 251), "(S" + strings.Repeat("(DT a)", 251) + ")", "the limit of 250"},
		{"a" + strings.Repeat("!", 1000), "(S (DT a))", "the limit of 250"},
	} {
		if _, err := parse.Adopt(c.text, c.tree); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestAdoptParaNMT(t *testing.T) {
	data, err := os.ReadFile(sharedtest.Path(t, "paranmt-small/dev.trees.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	changed, previous := 0, ""
	for line := range strings.Lines(string(data)) {
		cells := strings.Split(strings.TrimSpace(line), "\t")
		for side := range 2 {
			s, err := parse.Adopt(cells[side], cells[side+2])
			if err != nil {
				t.Fatalf("%q: %v", cells[side], err)
			}
			if checkSentence(t, s); s.Tree.String() != cells[side+2] {
				changed++
				if !strings.Contains(cells[side], ". . .") {
					t.Errorf("%s became %s", cells[side+2], s.Tree)
				}
			}
		}
		if _, err := parse.Adopt(previous, cells[2]); err == nil && previous != cells[0] {
			t.Errorf("%q adopted the next row's tree", previous)
		}
		previous = cells[0]
	}
	if changed == 0 {
		t.Error("the file has no tree whose leaves differ from its text")
	}
}

func TestAdoptTreebank(t *testing.T) {
	file, err := os.Open(sharedtest.Path(t, "treebanks/train/gum-news.trees"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	for entry, err := range treefile.Read(file.Name(), file) {
		if err != nil {
			t.Fatal(err)
		}
		want := entry.Tree.Normalize()
		s, err := parse.Adopt(strings.Join(want.Words(), " "), entry.Text)
		if err != nil || s.Tree.String() != want.String() {
			t.Fatalf("line %d: got %s (%v), want %s", entry.Line, s.Tree, err, want)
		}
	}
}

func FuzzAdopt(f *testing.F) {
	for _, c := range adopted {
		f.Add(c.text, c.tree)
	}
	f.Fuzz(func(t *testing.T, text, tree string) {
		if s, err := parse.Adopt(text, tree); err == nil {
			checkSentence(t, s)
		}
	})
}
