package meaning

import (
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/lang/language"
)

// The rules need no model, so these tests run without cgo too. The pairs are model-written.
func TestEachRuleFindsItsChange(t *testing.T) {
	for _, c := range []struct{ rule, source, target string }{
		{"number", "It starts at 9 am.", "It starts at 9 pm."},
		{"number", "It is 12 miles long.", "It is 12 km long."},
		{"name", "How do I visit Spain?", "How do I visit Portugal?"},
		{"negation", "I know the answer.", "I don ' t know the answer."},
		{"roles", "The teacher praised the student.", "The teacher was praised by the student."},
		{"direction", "I need a taxi to the airport.", "I need a taxi from the airport."},
		{"order", "The cat is on the box.", "The box is on the cat."},
		{"order", "It was made by Lee in May, and features Kim.", "It was made by Kim in May, and has Lee on drums."},
		{"", "I am here at 9 pm.", "We are here at 9."},
		{"", "Is it open or not?", "Is it open?"},
	} {
		pair := analyse(t, language.English, c.source, c.target)
		// A change may break several rules.
		var broken []string
		for _, rule := range rules {
			if rule.broken(sideOf(pair.Source), sideOf(pair.Target)) {
				broken = append(broken, rule.name)
			}
		}
		if slices.Contains(broken, c.rule) != (c.rule != "") || (Flaw(pair) == "") != (c.rule == "") {
			t.Errorf("%q and %q break the rules %q, want %q", c.source, c.target, broken, c.rule)
		}
	}
}

func TestRulesAreSymmetricAndSpareParaphrases(t *testing.T) {
	for _, e := range examples(t, language.English, "testdata/english.tsv") {
		a, b := sideOf(e.Source), sideOf(e.Target)
		rule := brokenRule(a, b)
		if rule != brokenRule(b, a) || turnedRound(a, b) != turnedRound(b, a) {
			t.Errorf("the order of %q and %q matters", e.Source.Text, e.Target.Text)
		}
		if rule != "" && strings.HasPrefix(e.kind, "same") {
			t.Errorf("%q and %q break the rule %q", e.Source.Text, e.Target.Text, rule)
		}
	}
}

func TestNumbers(t *testing.T) {
	for text, want := range map[string][]float64{
		"one thousand two hundred and five": {1205},
		"twenty-first, 22nd and zero":       {21, 22, 0},
		"two three 4 5":                     {2, 3, 4, 5},
		"$2.5 million or 10k":               {2.5e6, 1e4},
		"1,20,000 at -5":                    {120000, -5},
		"a dozen and a half":                {12},
		"15:30":                             {3, 30, pm.value},
		"I am not nan or infinity":          nil,
		"三万五千二百":                            {35200},
	} {
		var got []float64
		for _, q := range read(analyse(t, language.Guess(text), text, text).Source.Tokens).quantities {
			got = append(got, q.value)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q has the numbers %v, want %v", text, got, want)
		}
	}
}

// A pair that only seems to be the same would get the score 1 without a look from the models.
func TestShortcutsTakeNoChange(t *testing.T) {
	for _, c := range [][2]string{
		{"Good afternoon.", "Good evening."},
		{"It is 1/2.", "It is 1+2."},
		{"Three cats ate fish.", "Cats ate three fish."},
		{"It takes 5 days.", "It takes 5."},
		{"He sings and dances.", "He danced and sang."},
		{"He was born in Rome and died in Oslo.", "He was born in Oslo and died in Rome."},
	} {
		pair := analyse(t, language.English, c[0], c[1])
		a, b := sideOf(pair.Source), sideOf(pair.Target)
		if sameWording(a.reading, b.reading) || turnedRound(a, b) {
			t.Errorf("%q passes as the same", c)
		}
	}
}
