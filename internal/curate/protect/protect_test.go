package protect

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/lang/language"
)

func TestSpans(t *testing.T) {
	for _, c := range []struct{ text, plain, spans string }{
		{"Play [Blue Train](album) by [John Coltrane](artist)'s band", "Play Blue Train by John Coltrane's band", "[Blue Train](album)|[John Coltrane](artist)"},
		{`to [Rome]{"entity": "city"} in [7 days](time)`, "to Rome in 7 days", `[Rome]{"entity": "city"}|[7 days](time)`},
		{"Hi {name}, {{ order.id }} of ${sum} is %s or %(x)d", "Hi X1, X2 of X3 is X4 or X5", "{name}|{{ order.id }}|${sum}|%s|%(x)d"},
		{"my X1 and {x}", "my X1 and X2", "X1|{x}"},
		{"See https://a.example/b?c=1, or mail me@a.example.", "See X1, or mail X2.", "https://a.example/b?c=1|me@a.example"},
		{"Send $1,200.50 at 7:30 p.m. or 5pm, 15% off", "Send $1,200.50 at 7:30 p.m. or 5pm, 15% off", "$1,200.50|7:30 p.m.|5pm|15%"},
		{"a 20% discount for 2 amps at -5", "a 20% discount for 2 amps at -5", "20%|2|-5"},
		{`Two tickets tomorrow, and say "I am late"`, `Two tickets tomorrow, and say "I am late"`, `Two|tomorrow|"I am late"`},
		{"my acme pro plan", "my acme pro plan", "acme pro"},
	} {
		got := Read(c.text, []*regexp.Regexp{regexp.MustCompile(`acme \w+`), regexp.MustCompile(`q*`)})
		var spans []string
		for _, span := range got.Spans {
			spans = append(spans, span.Written)
		}
		if got.Plain != c.plain || strings.Join(spans, "|") != c.spans {
			t.Errorf("%q reads as %q with %q", c.text, got.Plain, spans)
		}
	}
}

func TestRestore(t *testing.T) {
	for _, c := range []struct{ source, paraphrase, want string }{
		{"Play [Blue Train](album) for {name}", "for x1, put on blue train", "for {name}, put on [Blue Train](album)"},
		{"add this [song](item) to my song list", "put this song on my song list", "put this [song](item) on my song list"},
		{"add [love song](title), a [song](item)", "a song, love song", "a [song](item), [love song](title)"},
		{"a table for [me](party)", "get me a table for me", ""},
		{"Play [Blue Train](album)", "Play Blue Trains", ""},
		{"from %s to %s", "to X2 from X1", ""},
		{"from %s to %d", "between X1 and X2", "between %s and %d"},
	} {
		if got, ok := Read(c.source, nil).Restore(c.paraphrase); got != c.want || ok != (c.want != "") {
			t.Errorf("%q into %q gives %q, %v", c.source, c.paraphrase, got, ok)
		}
	}
}

func TestAnyTextComesBackFromItsPlainForm(t *testing.T) {
	pieces := []string{"[a b](s)", "{x}", "{{y}}", "%s", " ", " ", "é", "12", "[", "](", ")", "{", `"`, "one", "a.com", "X1", "-"}
	chance := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var text string
		for range chance.IntN(8) {
			text += pieces[chance.IntN(len(pieces))]
		}
		if read := Read(text, nil); read.Written(0, len(read.Plain)) != text {
			t.Fatalf("%q comes back as %q", text, read.Written(0, len(read.Plain)))
		}
	}
}

func TestChecks(t *testing.T) {
	analyser, err := language.English.Analyser(nil)
	if err != nil {
		t.Fatal(err)
	}
	const source = "Book two seats for Anna at [7 pm](time) with {card}"
	for paraphrase, want := range map[string]bool{
		"Two seats for Anna, please, with {card} at [7 pm](time)":         true,
		"Book three seats for Anna at [7 pm](time) with {card}":           false,
		"Book two seats for Anna at 7 pm with {card}":                     false,
		"Book two seats for Anna at [7 pm](time) with {card} or {card}":   false,
		"Book two seats for Anna at [7 pm](time) with {card} in row 5":    false,
		"Book two seats for her at [7 pm](time) with {card}":              false,
		"Book two seats for Anna and Boris at [7 pm](time) with {card}":   false,
		"Can you book two seats for Anna at [7 pm](time), using {card} ?": true,
	} {
		a, b := Read(source, nil), Read(paraphrase, nil)
		sentences, err := analyser.Analyse(t.Context(), a.Plain, b.Plain)
		if err != nil || (SameSpans(a, b) && SameNames(sentences[0].Tokens, sentences[1].Tokens)) != want {
			t.Errorf("%q: want %v; %v", paraphrase, want, err)
		}
	}
}
