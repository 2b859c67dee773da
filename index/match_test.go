package index_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/internal/testutil/ssetest"
	"github.com/phrasemill/phrasemill/parse/english"
	"github.com/phrasemill/phrasemill/sse"
	"github.com/phrasemill/phrasemill/syntax"
)

// randomMatch returns phrases, most of them from one sentence, and how a user would type them.
func randomMatch(r *rand.Rand, entries []sse.Entry) (phrases []string, typed string) {
	tokens := entries[r.IntN(len(entries))].Tokens
	for range 1 + r.IntN(3) {
		from := r.IntN(len(tokens))
		words := slices.Clone(tokens[from:min(len(tokens), from+1+r.IntN(3))])
		if r.IntN(5) == 0 {
			slices.Reverse(words)
		}
		phrase := strings.Join(words, " ")
		if phrases = append(phrases, phrase); len(words) > 1 {
			phrase = `"` + phrase + `"`
		}
		typed += " " + strings.ToUpper(phrase)
	}
	return phrases, typed
}

func having(entries []sse.Entry, phrases []string) []sse.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e sse.Entry) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool {
			return !strings.Contains(strings.ToLower(" "+e.Text+" "), strings.ToLower(" "+phrase+" "))
		})
	})
}

func TestMatchEqualsNaiveScan(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 0))
	entries := ssetest.Entries(r, 5000, 6)
	dir := write(t, guarded, entries)
	if n := len(segments(t, dir)); n < 2 {
		t.Fatalf("the word index has only %d segments", n)
	}
	x, answered := open(t, dir, index.Options{}), 0
	const queries = 120
	for i := range queries {
		tree := ssetest.Tree(r, 1+r.IntN(7))
		e, q := ssetest.Entry(tree), index.Query{Tree: tree.String(), By: sse.By(i % 2), K: 1 + r.IntN(8), PerKey: []int{1, 1, 3, 100}[r.IntN(4)]}
		row := sse.Row{Key: ssetest.Key(e, q.By), Target: e.Text, Tokens: e.Tokens}
		if r.IntN(3) == 0 {
			q.Tree, row = tree.LCT(), sse.Row{Key: row.Key}
		}
		phrases, typed := randomMatch(r, entries)
		q.Match = typed
		var want []index.Result
		for _, m := range ssetest.Top(ssetest.Rank(guarded, having(entries, phrases), q.By, row), q.K, q.PerKey) {
			want = append(want, index.Result{Sentence: m.Text, Key: m.Key, Distance: m.Distance()})
		}
		if got, err := x.Query(t.Context(), q); err != nil || !slices.Equal(got.Results, want) {
			t.Fatalf("%+v:\n got %v, %v\nwant %v", q, got, err, want)
		}
		answered += min(len(want), 1)
	}
	if answered < queries/2 || answered == queries {
		t.Errorf("%d of %d queries had an answer", answered, queries)
	}
}

func sentencesWith(t *testing.T, x *index.Index, match string) []string {
	t.Helper()
	answer, err := x.Query(t.Context(), index.Query{Tree: "(S)", K: 100, PerKey: 100, Match: match})
	must(t, err)
	var sentences []string
	for _, r := range answer.Results {
		sentences = append(sentences, r.Sentence)
	}
	return slices.Sorted(slices.Values(sentences))
}

func TestWordsAreNeverSyntax(t *testing.T) {
	texts := []string{
		"What is it about?", "Cats OR dogs", "cats and mice", "I don’t like C++.", "why is n't it -lrb- still -rrb- here ?",
		"Ask Mr. Café", "It is 5 \" long", "cat", "Use words:cat or ca* here", "well... 你好",
	}
	var entries []sse.Entry
	for _, text := range texts {
		entries = append(entries, sse.Entry{Text: text, Tokens: syntax.Words(english.Tokenize(text)), Truncated: "(S)", POS: "X"})
	}
	x := open(t, write(t, guarded, entries), index.Options{})
	for match, want := range map[string][]int{
		"what is it about": {0}, "about what": {0}, `"about what"`: nil, "“it about”": {0}, "about?": {0},
		"cats OR mice": nil, "cats OR dogs": {1}, "cats AND mice": {2}, "cats -dogs": nil, "+cats": nil, "NOT cats": nil,
		"cat": {7, 8}, "cat*": nil, "cat~1": nil, "/ca./": nil, "cat^2": nil, "_id:0": nil, "ca*": {8}, "words:cat": {8},
		"don't": {3}, "n't": {3, 4}, "isn’t": {4}, "c++": {3}, "c": nil, "(still)": {4},
		"mr.": {5}, "CAFE\u0301": {5}, "cafe": nil, `5 "`: {6}, `"is 5" "`: {6}, "你好": {9},
		`""`: {0, 1, 2, 3, 4, 5, 6, 7, 8, 9},
	} {
		var sentences []string
		for _, i := range want {
			sentences = append(sentences, texts[i])
		}
		if got := sentencesWith(t, x, match); !slices.Equal(got, slices.Sorted(slices.Values(sentences))) {
			t.Errorf("%s: got %q, want %q", match, got, sentences)
		}
	}
	for _, match := range []string{"caf\xe9", strings.Repeat("a ", 251)} {
		if err := (index.Query{Match: match}).Check(); !errors.Is(err, index.ErrQuery) {
			t.Errorf("%.20q gave %v", match, err)
		}
	}
}

func TestAnIndexWithoutWordsOrPairs(t *testing.T) {
	x := open(t, "testdata/format1", index.Options{})
	if got := sentencesWith(t, x, `"old fence" HE`); !slices.Equal(got, []string{"He paints the old fence ."}) {
		t.Errorf("got %q", got)
	}
	if _, err := x.Shapes(t.Context(), index.Query{Tree: "(S)"}); !errors.Is(err, index.ErrNoPairs) || !errors.Is(err, index.ErrQuery) {
		t.Errorf("got %v", err)
	}
}
