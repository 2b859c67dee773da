package junk

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/syntax"
)

func analyse(t *testing.T, lang language.Language, texts ...string) []syntax.Sentence {
	t.Helper()
	analyser, err := lang.Analyser(nil)
	if err != nil {
		t.Fatal(err)
	}
	sentences, err := analyser.Analyse(context.Background(), texts...)
	if err != nil {
		t.Fatal(err)
	}
	for i := range sentences {
		sentences[i].Tree = nil
	}
	return sentences
}

func ExampleCheck() {
	sentence := func(text string) syntax.Sentence {
		return language.English.Annotate(text, language.English.Tokenize(text), nil)
	}
	fmt.Println(Check(language.English, sentence("Where is the station?"), sentence("Où est la gare ?")))
	// Output: the target is not in English
}

// judged returns the lines of a file in testdata, as those that are junk and those that are not.
func judged(t *testing.T, name string) (dropped, kept []string) {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(data)), "\n")[1:] {
		fields := strings.Split(line, "\t")
		lang := language.Language(fields[0])
		if flaw := flawOf(lang, analyse(t, lang, fields[2])[0]); flaw != "" {
			dropped = append(dropped, line+": "+flaw)
		} else {
			kept = append(kept, line)
		}
	}
	return dropped, kept
}

func TestOddButSoundSentencesPass(t *testing.T) {
	dropped, _ := judged(t, "sound.tsv")
	for _, line := range dropped {
		t.Error(line)
	}
}

func TestJunkIsDropped(t *testing.T) {
	for name, least := range map[string]int{"tuning.tsv": 95, "held-out.tsv": 90} {
		dropped, kept := judged(t, name)
		all := len(dropped) + len(kept)
		t.Logf("%s: %d of %d dropped", name, len(dropped), all)
		if 100*len(dropped) < least*all {
			t.Errorf("%s: under %d%% dropped", name, least)
		}
	}
}

func TestTheCauseNamesTheSideAndItsFlaw(t *testing.T) {
	const sound = "Where is the station?"
	for _, c := range [][3]string{
		{sound, "How do I get to the station from here?", ""},
		{"Go.", "It is time for you to leave.", ""},
		{`<td class="x"></td>`, sound, "the source is mostly markup"},
		{sound, "https://example.com/a", "the target is mostly URLs, e-mail addresses or paths"},
		{sound, "12 34 56", "the target is mostly digits"},
		{sound, "*** ###", "the target is mostly symbols"},
		{sound, "a[i] = f(x);", "the target is mostly code"},
		{sound, "go go go go go", "the target is one word or phrase repeated"},
		{sound, "asdfgh", "the target is random letters"},
		{sound, "NaN", "the target is placeholder text"},
		{sound, "Ð³Ð´Ðµ", "the target is garbled by a wrong character encoding"},
		{"Yes.", "We walked along the river until it grew too dark.", "the sides' lengths are far apart: 1 and 10 words"},
	} {
		s := analyse(t, language.English, c[0], c[1])
		if got := Check(language.English, s[0], s[1]); got != c[2] {
			t.Errorf("%q and %q: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func naiveRepeats(items []int, shortest int) bool {
	for start := range items {
		for end := start + shortest; end <= len(items); end++ {
			run := items[start:end]
			for period := 1; 3*period <= len(run); period++ {
				if 4*len(run) >= 3*len(items) && slices.Equal(run[period:], run[:len(run)-period]) {
					return true
				}
			}
		}
	}
	return false
}

func TestRepeatsAgreesWithTryingEveryRun(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	found := 0
	for range 5000 {
		items := make([]int, rng.IntN(14))
		for i := range items {
			items[i] = rng.IntN(2)
		}
		want := naiveRepeats(items, 4)
		if repeats(items, 4) != want {
			t.Fatalf("%v: want %v", items, want)
		}
		if want {
			found++
		}
	}
	if found < 100 {
		t.Errorf("only %d cases repeat", found)
	}
}

func TestAnyTextIsJudgedAlikeOnEitherSide(t *testing.T) {
	pieces := strings.Fields(`' 's n't t a A the < > &amp; [ { ; . ? 1 3.5 é Ã © 好 の я http:// x@y.org let do`)
	rng := rand.New(rand.NewPCG(3, 4))
	for i := range 4000 {
		lang := []language.Language{language.English, language.Chinese}[i%2]
		var sides [2]syntax.Sentence
		for side := range sides {
			text := ""
			for range rng.IntN(6) {
				text += pieces[rng.IntN(len(pieces))] + strings.Repeat(" ", rng.IntN(2))
			}
			text = syntax.Clean(text)
			sides[side] = lang.Annotate(text, lang.Tokenize(text), nil)
		}
		a, b := sides[0], sides[1]
		if (Check(lang, a, b) == "") != (Check(lang, b, a) == "") || Trivial(lang, a, b) != Trivial(lang, b, a) {
			t.Fatalf("%q and %q: the order matters", a.Text, b.Text)
		}
	}
}
