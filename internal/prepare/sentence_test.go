package prepare

import (
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/parse/english"
	"github.com/phrasemill/phrasemill/syntax"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSentencesSurviveEncoding(t *testing.T) {
	parser, err := english.NewParser()
	must(t, err)
	for _, text := range []string{"She won't buy Mr. O’Reilly's (bigger) mice.", "🙂", strings.Repeat("élan vital, ", 60) + "end"} {
		tokens := english.Tokenize(text)
		trees, err := parser.Parse(t.Context(), [][]string{syntax.Words(tokens)})
		must(t, err)
		want := english.Analyse(text, tokens, trees[0])
		got := decodeSentence(encodeSentence(want, false))
		if got.text != text || got.tree != want.Tree.String() || !slices.Equal(got.tokens(make([]syntax.Token, 3)), want.Tokens) {
			t.Errorf("got %+v\nwant %+v", got.tokens(nil), want.Tokens)
		}
	}
}
