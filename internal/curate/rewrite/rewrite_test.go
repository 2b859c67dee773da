package rewrite

import (
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/curate/protect"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/internal/lang/thesaurus"
	"github.com/phrasemill/phrasemill/syntax"
)

func rewrites(t *testing.T, text string, draws int) (texts []string) {
	t.Helper()
	analyser, err := language.English.Analyser(nil)
	source := protect.Read(text, nil)
	parsed := []syntax.Sentence{{Text: source.Plain, Tokens: analyser.Tokenize(source.Plain)}}
	if err == nil {
		err = analyser.Complete(t.Context(), parsed)
	}
	if err != nil {
		t.Fatal(err)
	}
	none := make([][]thesaurus.Candidate, len(parsed[0].Tokens))
	for _, c := range Candidates(source, parsed[0], none, draws, rand.New(rand.NewPCG(1, 1))) {
		texts = append(texts, c.Text)
	}
	return texts
}

func TestRewrites(t *testing.T) {
	for _, c := range []struct{ source, want, never string }{
		{"Why did my transfer fail?", "Can you tell me why my transfer failed?", `why did|did fail`},
		{"Why hasn't my card arrived?", "I'd like to know why my card hasn't arrived.", `know why hasn't|Why has not|came`},
		{"Is there a fee?", "Do you know if there is a fee?", `if is`},
		{"How do I cancel my order?", "How do I go about canceling my order?", `how do I`},
		{"Can you help me?", "Please help.", `if you can`},
		{"whats the weather like in paris", "tell me what the weather is like in paris", `[A-Z?.]|whats the.*mind`},
		{"I can't log in.", "I'm unable to sign in.", `\bca |n't able to n`},
		{"Turn it off.", "Switch it off.", `off it`},
		{"Book a table for [two](size) at {place}.", "Could you reserve a table for [two](size) at {place}?", `you Book`},
		{"Anna lost her card.", "It seems Anna misplaced her card.", `anna`},
		{"The machine swallowed my card.", "My card was swallowed by the machine.", `by The`},
		{"If I lose my card, can I get a refund?", "Can I get a refund if I lose my card?", ` If`},
		{"I was charged an extra fee.", "I was charged a surcharge.", `an sur|I has|a additional`},
		{"My money is gone.", "My cash is gone.", `funds is`},
		{"What's the weather like?", "Tell me what the weather is like.", `the weather like`},
		{"Can you eat raw eggs?", "", `.`},
		{"Is it open or is it closed?", "", `wondering|know|tell`},
		{"I want to take Friday off.", "I'd like to take Friday off.", `from`},
		{"Can you wake me at 7 a.m.?", "Please wake me at 7 a.m.", `\.\.`},
		{"What does expensive mean?", "What's the meaning of expensive?", `pricey|costly`},
		{"Tell me if the price drops.", "Please tell me if the price drops.", `wondering|idea`},
		{"Send %s to me if %s fails.", "Please send %s to me if %s fails.", `^If`},
	} {
		got := rewrites(t, c.source, 3000)
		if c.want != "" && !slices.Contains(got, c.want) {
			t.Errorf("%q never becomes %q, but %.600q", c.source, c.want, strings.Join(got, " | "))
		}
		if bad := slices.IndexFunc(got, regexp.MustCompile(c.never).MatchString); bad >= 0 {
			t.Errorf("%q becomes %q", c.source, got[bad])
		}
	}
}

func TestAnyWordsKeepTheirSpans(t *testing.T) {
	words := strings.Fields(`how do I can't why is my card not , . ? if you please play [a b](s) {x} %s 12 it's off turn the what " ( İ dont`)
	chance := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		var some []string
		for range 1 + chance.IntN(8) {
			some = append(some, words[chance.IntN(len(words))])
		}
		source := strings.Join(some, " ")
		for _, text := range rewrites(t, source, 8) {
			for _, span := range []string{"[a b](s)", "{x}", "%s", "12"} {
				if strings.Count(text, span) != strings.Count(source, span) {
					t.Errorf("%q becomes %q", source, text)
				}
			}
		}
	}
}

// A wording that lacked one of a match's variables would drop the user's words.
func TestTheWordingsOfARuleHaveTheSameVariables(t *testing.T) {
	names := func(w *wording) (all []string) {
		for _, p := range w.parts {
			if _, known := variables[p.kind]; p.variable != "" && !known {
				t.Fatalf("%s is no variable", p.variable)
			} else if known {
				all = append(all, p.valueName())
			}
		}
		return slices.Sorted(slices.Values(all))
	}
	all := slices.Concat(append(slices.Collect(maps.Values(phraseWordings())), frameWordings())...)
	for _, w := range all {
		for _, other := range w.rule.written {
			if !slices.Equal(names(w), names(other)) {
				t.Errorf("the rule that starts with %q has %q and %q", w.parts[0].text+" "+w.parts[len(w.parts)-1].text, names(w), names(other))
			}
		}
	}
}
