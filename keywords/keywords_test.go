package keywords_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/keywords"
	"github.com/phrasemill/phrasemill/parse/english"
	"github.com/phrasemill/phrasemill/syntax"
)

func tokensOf(text string) []syntax.Token {
	return english.Analyse(text, english.Tokenize(text), nil).Tokens
}

func Example() {
	var frequencies keywords.Frequencies
	for _, text := range []string{"What is a good way to learn chess?", "Is tea good?", "Which way is north?", "A good day."} {
		frequencies.Add(tokensOf(text))
	}
	source, target := tokensOf("How can I study chess?"), tokensOf("What is a good way to learn chess?")
	candidates := keywords.Candidates(target, source)
	fmt.Println(keywords.Words(frequencies.TFIDF(candidates)))
	fmt.Println(keywords.Words(keywords.TextRank(target, candidates)))
	// Output:
	// [learn way good]
	// [way learn good]
}

func TestKeywordsOfAwkwardTargets(t *testing.T) {
	var frequencies keywords.Frequencies // has seen no word
	for _, c := range []struct{ source, target, want string }{
		{"Tell me.", "What is it about?", ""},
		{"Tell me.", "Volcanoes?", "Volcanoes"},
		{"Tell me.", "Are owls wise?", "owls wise"},
		{"OWLS and Éclairs", "Owls like éclairs, LIKE them.", "like"},
		{"why ?", "why is n't it -lrb- still -rrb- here ?", ""},
		{"why ?", "I can’t, won't & cannot!!! 😀 :-D", ""},
		{"Learn C", "Learn C++ or C#", "C# C++"},
	} {
		target := tokensOf(c.target)
		candidates := keywords.Candidates(target, tokensOf(c.source))
		for _, found := range [][]keywords.Keyword{frequencies.TFIDF(candidates), keywords.TextRank(target, candidates)} {
			words := keywords.Words(found)
			if slices.Sort(words); strings.Join(words, " ") != c.want || words == nil {
				t.Errorf("%q: got %#v, want %q", c.target, words, c.want)
			}
			for _, k := range found {
				if math.IsNaN(k.Score) || math.IsInf(k.Score, 0) || k.Score <= 0 {
					t.Errorf("%q: %+v", c.target, k)
				}
			}
		}
	}
}

func TestAnInflectionOfASourceWordIsNoCandidate(t *testing.T) {
	parser, err := english.NewParser()
	if err != nil {
		t.Fatal(err)
	}
	analyse := func(text string) []syntax.Token {
		tokens := english.Tokenize(text)
		trees, err := parser.Parse(t.Context(), [][]string{syntax.Words(tokens)})
		if err != nil {
			t.Fatal(err)
		}
		return english.Analyse(text, tokens, trees[0]).Tokens
	}
	source, target := analyse("Which good book was written for a child?"), analyse("Who writes the best books for clever children?")
	if got := keywords.Candidates(target, source); len(got) != 1 || got[0].Word != "clever" {
		t.Errorf("got %v", got)
	}
}

type referenceDocument struct {
	Text            string
	TFIDF, TextRank map[string]float64
}

func readReference(t *testing.T) (documents []referenceDocument, frequencies *keywords.Frequencies) {
	t.Helper()
	data, err := os.ReadFile("testdata/reference.json")
	if err == nil {
		err = json.Unmarshal(data, &documents)
	}
	if err != nil || len(documents) == 0 {
		t.Fatal(err)
	}
	frequencies = new(keywords.Frequencies)
	for _, d := range documents {
		frequencies.Add(tokensOf(d.Text))
	}
	return documents, frequencies
}

func TestScoresAreThoseOfScikitLearnAndNetworkx(t *testing.T) {
	documents, frequencies := readReference(t)
	for _, d := range documents {
		// Stop words and punctuation must not count.
		target := tokensOf(strings.ReplaceAll(d.Text, " ", " , the "))
		candidates := keywords.Candidates(target, nil)
		check := func(method func([]keywords.Candidate) []keywords.Keyword, want map[string]float64) {
			for _, c := range candidates {
				if got := method([]keywords.Candidate{c})[0]; math.Abs(got.Score-want[c.Word]) > 2e-9 {
					t.Errorf("%s: got %+v, want %v", d.Text, got, want[c.Word])
				}
			}
			best := slices.SortedStableFunc(slices.Values(candidates), func(a, b keywords.Candidate) int {
				return int(math.Round((want[b.Word] - want[a.Word]) * 1e8))
			})[:min(len(want), keywords.Limit)]
			if got := method(candidates); !slices.EqualFunc(got, best, func(k keywords.Keyword, c keywords.Candidate) bool { return k.Word == c.Word }) {
				t.Errorf("%s: got %v, want %v of %v", d.Text, got, best, slices.Sorted(maps.Keys(want)))
			}
		}
		check(frequencies.TFIDF, d.TFIDF)
		check(func(c []keywords.Candidate) []keywords.Keyword { return keywords.TextRank(target, c) }, d.TextRank)
	}
}

func marshalled(t *testing.T, f *keywords.Frequencies) []byte {
	t.Helper()
	data, err := f.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestFrequenciesMergeInAnyOrder(t *testing.T) {
	documents, whole := readReference(t)
	var merged keywords.Frequencies
	for _, chunk := range slices.Backward(slices.Collect(slices.Chunk(documents, 7))) {
		var part, stored keywords.Frequencies
		for _, d := range chunk {
			part.Add(tokensOf(strings.ToUpper(d.Text)))
		}
		if err := stored.UnmarshalBinary(marshalled(t, &part)); err != nil {
			t.Fatal(err)
		}
		merged.Merge(&stored)
	}
	if !bytes.Equal(marshalled(t, &merged), marshalled(t, whole)) {
		t.Error("merged counts differ from those of one pass")
	}
}

func TestDamagedFrequenciesAreRefused(t *testing.T) {
	_, f := readReference(t)
	data := marshalled(t, f)
	for n := range data {
		if f.UnmarshalBinary(data[:n]) == nil {
			t.Errorf("read %d of %d bytes", n, len(data))
		}
	}
	if err := f.UnmarshalBinary(append([]byte{9}, data[1:]...)); err == nil || !strings.Contains(err.Error(), "version 9") {
		t.Errorf("a later version: %v", err)
	}
	if !bytes.Equal(marshalled(t, f), data) {
		t.Error("a failed read changed the counts")
	}
}

func BenchmarkTFIDFAndTextRank(b *testing.B) {
	source, target := tokensOf("How can I study chess at home?"), tokensOf("What is the best way to learn chess openings without a coach?")
	var frequencies keywords.Frequencies
	frequencies.Add(target)
	for b.Loop() {
		candidates := keywords.Candidates(target, source)
		frequencies.TFIDF(candidates)
		keywords.TextRank(target, candidates)
	}
}
