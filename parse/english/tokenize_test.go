package english

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/phrasemill/phrasemill/internal/lang/treefile"
	"github.com/phrasemill/phrasemill/internal/testutil/sharedtest"
	"github.com/phrasemill/phrasemill/syntax"
)

func ExampleTokenize() {
	fmt.Printf("%q\n", syntax.Words(Tokenize("No, I don't.")))
	// Output: ["No" "," "I" "do" "n't" "."]
}

func spaced(text string) string { return strings.Join(syntax.Words(Tokenize(text)), " ") }

var tokenCases = []struct{ text, want string }{
	{"", ""},
	{" \t\u00a0", ""},
	{"No, I don't.", "No , I do n't ."},
	{"No, I don’t.", "No , I do n’t ."},
	{"I shouldn\u02bct go.", "I should n\u02bct go ."},
	{"I shouldn\uff07t go.", "I should n\uff07t go ."},
	{"It`s odd, isn‘t it?", "It `s odd , is n‘t it ?"},
	{"I'd've said O'Reilly's can't, won't or cannot.", "I 'd 've said O'Reilly 's ca n't , wo n't or can not ."},
	{"We're gonna rock 'n' roll in the '90s", "We 're gon na rock 'n' roll in the '90s"},
	{"the dogs' bowls", "the dogs ' bowls"},
	{`She said "no" and 'maybe'.`, `She said " no " and ' maybe ' .`},
	{"“Yes”—well…", "“ Yes ” — well …"},
	{"Is f(x) bigger than g(x)?", "Is f ( x ) bigger than g ( x ) ?"},
	{"Stop. Go back.", "Stop . Go back ."},
	{"I left.What now?!", "I left . What now ?!"},
	{"? Where do owls sleep", "? Where do owls sleep"},
	{"12 + 30 = ?", "12 + 30 = ?"},
	{"😀👍🏽👨‍👩‍👧🇫🇷", "😀 👍🏽 👨‍👩‍👧 🇫🇷"},
	{"great😀 :-)", "great 😀 :-)"},
	{"A well-known, U.S.-led and/or plan", "A well-known , U.S.-led and/or plan"},
	{"Dr. J. Smith of Acme Inc. left the U.S.", "Dr. J. Smith of Acme Inc. left the U.S."},
	{"Rep. Lee, D-Wash., will wash. Then dry.", "Rep. Lee , D-Wash. , will wash . Then dry ."},
	{"Say no. See no. 5.", "Say no . See no. 5 ."},
	{"$1,200.50, US$3, 5% or -0.5 at 10:30", "$ 1,200.50 , US$ 3 , 5 % or -0.5 at 10:30"},
	{"C++, C#, .NET, node.js, AT&T?", "C++ , C# , .NET , node.js , AT&T ?"},
	{"Mail a.b+c@example.org, @me #now", "Mail a.b+c@example.org , @me #now"},
	{"(see https://example.org/a_(b)?q=1).", "( see https://example.org/a_(b)?q=1 ) ."},
	{"wait... what--now", "wait ... what -- now"},
	{"naïve İstanbul, где вокзал?", "naïve İstanbul , где вокзал ?"},
	{"bad \xff byte", "bad \xff byte"},
}

func TestTokenize(t *testing.T) {
	for _, c := range tokenCases {
		if got := spaced(c.text); got != c.want {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
		if again := spaced(c.want); again != c.want {
			t.Errorf("%q was cut again, into %q", c.want, again)
		}
	}
}

func TestTokenizeLeavesTokenisedText(t *testing.T) {
	for _, text := range []string{
		"why is n't it -lrb- still -rrb- here ?",
		"`` well... '' , he said in calif. today .",
		"it cost us$ 5 , or 3\\/4 of that .",
		"a well - known act",
	} {
		if got := spaced(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func sharedLines(t *testing.T, name string) []string {
	t.Helper()
	data, err := os.ReadFile(sharedtest.Path(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(data)), "\n")
}

func TestTokenizeLeavesBenchmarks(t *testing.T) {
	for _, name := range []string{"qqp-pos/dev.src.txt", "qqp-pos/dev.ref.txt", "paranmt-small/dev.ref.txt"} {
		var changed []string
		lines := sharedLines(t, name)
		for _, line := range lines {
			if spaced(line) != syntax.Clean(line) {
				changed = append(changed, line)
			}
		}
		// A few lines were never tokenised in full.
		if len(changed) > len(lines)/200 {
			t.Errorf("%s: %d lines changed: %q", name, len(changed), changed)
		}
	}
}

// asWritten undoes a treebank's spacing of punctuation and clitics.
var asWritten = strings.NewReplacer(" ,", ",", " .", ".", " ?", "?", " !", "!", " ;", ";", " :", ":", "( ", "(", " )", ")",
	"[ ", "[", " ]", "]", "“ ", "“", " ”", "”", "$ ", "$", " %", "%", " n't", "n't", " n’t", "n’t", " 's ", "'s ", " ’s ", "’s ",
	" 're ", "'re ", " 've ", "'ve ", " 'm ", "'m ", " 'll ", "'ll ", " 'd ", "'d ")

func TestTokenizeAgreesWithTreebank(t *testing.T) {
	file, err := os.Open(sharedtest.Path(t, "treebanks/train/gum-interview.trees"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	same, all := 0, 0
	for entry, err := range treefile.Read(file.Name(), file) {
		if err != nil {
			t.Fatal(err)
		}
		want := strings.Join(entry.Tree.Normalize().Words(), " ")
		if all++; spaced(asWritten.Replace(want)) == want {
			same++
		}
	}
	if t.Logf("%d of %d sentences have the treebank's tokens", same, all); same < all*97/100 || all == 0 {
		t.Error("want 97%")
	}
}

// A cost that is quadratic in a field's length would take minutes here.
func TestTokenizeLongFields(t *testing.T) {
	for _, unit := range []string{"a.", "a+", "a-", "a'", "'", "(", "www.", "u.s.-", "1,", "😀", "\u0301", ". ", "no."} {
		checkCover(t, strings.Repeat(unit, 500_000/len(unit)))
	}
}

func checkCover(t *testing.T, text string) {
	t.Helper()
	at := 0
	for _, token := range Tokenize(text) {
		if token.Start < at || strings.TrimSpace(text[at:token.Start]) != "" || token.Text != text[token.Start:token.End] ||
			token.Text == "" || strings.ContainsFunc(token.Text, unicode.IsSpace) {
			t.Fatalf("token %+v does not follow byte %d of %.80q", token, at, text)
		}
		if at = token.End; !utf8.ValidString(token.Text) && utf8.ValidString(text) {
			t.Fatalf("token %q cuts a character of %.80q", token.Text, text)
		}
	}
	if strings.TrimSpace(text[at:]) != "" {
		t.Fatalf("no token covers the end of %.80q", text)
	}
}

func FuzzTokenize(f *testing.F) {
	for _, c := range tokenCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkCover(t, text)
		tokens := Tokenize(text)
		if len(tokens) == 0 {
			return
		}
		tree := &syntax.Tree{Label: syntax.Root}
		for i, token := range tokens {
			tag := []string{"NNS", "VBZ", "VBD", "VBG", "JJR"}[i%5]
			tree.Children = append(tree.Children, &syntax.Tree{Label: tag, Word: syntax.Escape(token.Text)})
		}
		again, err := syntax.ParseTree(tree.String())
		if err != nil || again.String() != tree.String() || len(again.Leaves()) != len(tokens) {
			t.Fatalf("%s reads back as %v: %v", tree, again, err)
		}
		for _, token := range Analyse(text, tokens, tree).Tokens {
			if token.Lemma == "" {
				t.Fatalf("%q has no lemma", token.Text)
			}
		}
	})
}

func BenchmarkTokenize(b *testing.B) {
	const text = "What's the best way to learn C++ (or Java) if I don't have a well-paid job in the U.S.?"
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Tokenize(text)
	}
}
