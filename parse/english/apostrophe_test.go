package english_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/lang/textstyle"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/parse/english"
	"github.com/phrasemill/phrasemill/syntax"
)

var otherApostrophes = []string{"’", "\u02bc", "\uff07"}

func TestEveryApostropheIsAnalysedAsThePlainOne(t *testing.T) {
	parser := embeddedParser(t)
	analysis := func(text, apostrophe string) string {
		text = strings.ReplaceAll(text, "'", apostrophe)
		tokens := english.Tokenize(text)
		trees, err := parser.Parse(t.Context(), [][]string{syntax.Words(tokens)})
		if err != nil {
			t.Fatal(err)
		}
		fitted := textstyle.Style{Tokenised: true}.Fit(text)
		all := fmt.Sprintln(trees[0].LCT(), fitted, syntax.Fold(text))
		for _, token := range english.Analyse(text, tokens, trees[0]).Tokens {
			spelling := strings.ReplaceAll(token.Text, apostrophe, "'")
			// A mark is its own lemma.
			if token.Class == syntax.Punctuation {
				token.Lemma = spelling
			}
			all += fmt.Sprintln(spelling, token.Lemma, token.Class, token.Stop)
		}
		return all
	}
	for _, text := range []string{
		"I shouldn't go.", "It's O'Neill's, and I'd've said we won't.", "Where are the dogs' bowls?",
		"They played rock 'n' roll in the '90s.", "i don ' t know",
	} {
		want := analysis(text, "'")
		for _, apostrophe := range otherApostrophes {
			if got := analysis(text, apostrophe); got != want {
				t.Errorf("with %+q:\n%s\nwant\n%s", apostrophe, got, want)
			}
		}
	}
}

func TestAnImportedTreeFitsEveryApostrophe(t *testing.T) {
	const tree = "(S (NP (PRP I)) (VP (MD should) (RB n't) (VP (VB go))) (. .))"
	for _, apostrophe := range otherApostrophes {
		sentence, err := parse.Adopt("I shouldn"+apostrophe+"t go.", tree)
		if got := strings.Join(syntax.Words(sentence.Tokens), " "); err != nil || got != "I should n"+apostrophe+"t go ." {
			t.Errorf("with %+q: got %q, %v", apostrophe, got, err)
		}
	}
}
