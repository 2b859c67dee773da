package english_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/treebank"
	"github.com/phrasemill/phrasemill/internal/testutil/sharedtest"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/parse/english"
	"github.com/phrasemill/phrasemill/syntax"
)

func ExampleNewParser() {
	parser, err := english.NewParser()
	if err != nil {
		log.Fatal(err)
	}
	words := syntax.Words(english.Tokenize("where do owls sleep?"))
	trees, err := parser.Parse(context.Background(), [][]string{words})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(trees[0])
	// Output: (ROOT (SBARQ (WHADVP (WRB where)) (SQ (VBP do) (NP (NNS owls)) (VP (VB sleep))) (. ?)))
}

func embeddedParser(tb testing.TB) parse.Parser {
	tb.Helper()
	parser, err := english.NewParser()
	if err != nil {
		tb.Fatal(err)
	}
	return parser
}

func TestAccuracyOnTheDevelopmentTreebank(t *testing.T) {
	gold, err := treebank.ReadGold(sharedtest.Path(t, "treebanks/dev"))
	if err != nil {
		t.Fatal(err)
	}
	lower, lowerErr := gold.Evaluate(t.Context(), embeddedParser(t), true)
	cased, casedErr := gold.Evaluate(t.Context(), embeddedParser(t), false)
	if err := errors.Join(lowerErr, casedErr); err != nil {
		t.Fatal(err)
	}
	if lower.Sentences != 2000 || lower.F1() < 82 || lower.TagAccuracy() < 93 || cased.F1()-lower.F1() > 1.5 {
		t.Errorf("in lower case: %v\ncased: %v", lower, cased)
	}
}

func TestParserRefusesWhatItCannotParse(t *testing.T) {
	long := slices.Repeat([]string{"fox"}, parse.MaxTokens+1)
	for _, words := range [][]string{nil, {"a", ""}, long} {
		_, err := embeddedParser(t).Parse(t.Context(), [][]string{long[1:], words})
		if fault.Status(err) != fault.StatusInput || !strings.HasPrefix(err.Error(), "sentence 2") {
			t.Errorf("%d words gave %v", len(words), err)
		}
	}
}

// The trees take two allocations a sentence, and nothing else takes any.
func TestParsingAllocatesNothingForAWord(t *testing.T) {
	parser := embeddedParser(t)
	words := strings.Fields(strings.Repeat("the old dog and ", 25))
	sentences := slices.Repeat([][]string{words}, 20)
	allocations := testing.AllocsPerRun(4, func() {
		if _, err := parser.Parse(t.Context(), sentences); err != nil {
			t.Fatal(err)
		}
	})
	// The race detector makes the parser's pool drop some of its memory.
	if limit := float64(len(sentences) * len(words) / 10); allocations > limit {
		t.Errorf("%.0f allocations for %d words", allocations, len(sentences)*len(words))
	}
}

func FuzzParsedTreesReadBack(f *testing.F) {
	for _, seed := range []string{
		"Is f(x) bigger than g(x)?", "Stop. Go back.", "? Where do owls sleep", "12 + 30 = ?", "🙂 🦉", ":-) ((", "-", "a\x00b \u200b", "-lrb- [",
	} {
		f.Add(seed)
	}
	parser := embeddedParser(f)
	f.Fuzz(func(t *testing.T, text string) {
		words := syntax.Words(english.Tokenize(syntax.Clean(text)))
		if parse.CheckLength(len(words)) != nil {
			return
		}
		trees, err := parser.Parse(t.Context(), [][]string{words})
		if err != nil {
			t.Fatal(err)
		}
		again, err := syntax.ParseTree(trees[0].String())
		if err != nil || again.Normalize().String() != trees[0].String() || len(again.Leaves()) != len(words) {
			t.Fatalf("%s reads back as %v, %v", trees[0], again, err)
		}
		for i, leaf := range again.Leaves() {
			if leaf.Word != syntax.Escape(words[i]) {
				t.Errorf("%s lacks %q", again, words[i])
			}
		}
	})
}
