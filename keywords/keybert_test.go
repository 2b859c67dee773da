package keywords_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
	"github.com/phrasemill/phrasemill/keywords"
	"github.com/phrasemill/phrasemill/parse/english"
	"github.com/phrasemill/phrasemill/syntax"
)

func ExampleKeyBERT() {
	ctx := context.Background()
	model, err := keywords.OpenKeyBERT(ctx, keywords.KeyBERTConfig{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = model.Close() }()
	analyse := func(text string) syntax.Sentence { return english.Analyse(text, english.Tokenize(text), nil) }
	ranked, err := model.Rank(ctx, []keywords.Pair{{
		Source: analyse("Why do leaves change colour?"),
		Target: analyse("What turns green leaves red in autumn?"),
	}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(keywords.Words(ranked[0]))
}

func openKeyBERT(t *testing.T, config keywords.KeyBERTConfig) *keywords.KeyBERT {
	t.Helper()
	model, err := keywords.OpenKeyBERT(t.Context(), config)
	neuraltest.Check(t, err)
	t.Cleanup(func() { neuraltest.Check(t, model.Close()) })
	return model
}

func rankByKeyBERT(t *testing.T, model *keywords.KeyBERT, pairs ...keywords.Pair) [][]keywords.Keyword {
	ranked, err := model.Rank(t.Context(), pairs)
	if err != nil {
		t.Error(err)
	}
	return ranked
}

func keyBERTPair(source, target string) keywords.Pair {
	return keywords.Pair{
		Source: english.Analyse(source, english.Tokenize(source), nil),
		Target: english.Analyse(target, english.Tokenize(target), nil),
	}
}

// recordedPairs returns pairs with the recorded candidates, and the Python package's keywords.
func recordedPairs(t *testing.T, file string, diversity float64) (pairs []keywords.Pair, want [][]keywords.Keyword) {
	for _, c := range neuraltest.Cases[struct {
		Target     string
		Candidates []string
		Diversity  float64
		Want       []keywords.Keyword
	}](t, "testdata/"+file) {
		target := syntax.Sentence{Text: c.Target}
		for _, word := range c.Candidates {
			target.Tokens = append(target.Tokens, syntax.Token{Text: word})
		}
		if c.Diversity == diversity {
			pairs, want = append(pairs, keywords.Pair{Target: target}), append(want, c.Want)
		}
	}
	return pairs, want
}

func checkRecorded(t *testing.T, pairs []keywords.Pair, got, want [][]keywords.Keyword) {
	t.Helper()
	for i := range want {
		// The package rounds to four places.
		if !slices.EqualFunc(got[i], want[i], func(a, b keywords.Keyword) bool { return a.Word == b.Word && math.Abs(a.Score-b.Score) < 1e-4 }) {
			t.Errorf("%q: got %v, want %v", pairs[i].Target.Text, got[i], want[i])
		}
	}
}

func TestKeyBERTAgreesOnChinese(t *testing.T) {
	if os.Getenv("PHRASEMILL_LARGE_MODELS") == "" {
		t.Skip("it takes gigabytes; set PHRASEMILL_LARGE_MODELS=1 to run it")
	}
	pairs, want := recordedPairs(t, "keybert_chinese.json", 0)
	checkRecorded(t, pairs, rankByKeyBERT(t, openKeyBERT(t, keywords.KeyBERTConfig{Model: keywords.MultilingualKeyBERTModel}), pairs...), want)
}

func TestKeyBERTAgreesWithThePythonPackage(t *testing.T) {
	var results [][][]keywords.Keyword
	for _, diversity := range []float64{0, 0.7} {
		pairs, want := recordedPairs(t, "keybert.json", diversity)
		got := rankByKeyBERT(t, openKeyBERT(t, keywords.KeyBERTConfig{Diversity: diversity}), pairs...)
		checkRecorded(t, pairs, got, want)
		results = append(results, got)
	}
	if reflect.DeepEqual(results[0], results[1]) {
		t.Error("no case shows an effect of diversity")
	}
}

func TestKeyBERTOnFewCandidates(t *testing.T) {
	model := openKeyBERT(t, keywords.KeyBERTConfig{Model: neuraltest.Model(t, "bert"), Diversity: 0.5})
	got := rankByKeyBERT(t, model, keyBERTPair("Tell me the subject.", "What is it about?"), keyBERTPair("Mountains?", "Volcanoes?"),
		keyBERTPair("OWLS sleep.", "The owls hunt Mice, mice!"), keywords.Pair{})
	for i, want := range [][]string{{}, {"Volcanoes"}, {"Mice", "hunt"}, {}} {
		if words := slices.Sorted(slices.Values(keywords.Words(got[i]))); !slices.Equal(words, want) {
			t.Errorf("row %d has %v, want %v", i, got[i], want)
		}
	}
	if got[1][0].Score != 1 {
		t.Errorf("an only candidate has the score %v", got[1][0].Score)
	}
}

func TestKeyBERTDependsOnTheRowsAlone(t *testing.T) {
	config := keywords.KeyBERTConfig{Model: neuraltest.Model(t, "roberta")}
	pairs, _ := recordedPairs(t, "keybert.json", 0)
	want := rankByKeyBERT(t, openKeyBERT(t, config), pairs...)
	model := openKeyBERT(t, config)
	var group sync.WaitGroup
	for first := range pairs {
		group.Go(func() {
			if got := rankByKeyBERT(t, model, pairs[first:]...); !reflect.DeepEqual(got, want[first:]) {
				t.Errorf("the rows from %d on give %v", first, got)
			}
		})
	}
	group.Wait()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := model.Rank(ctx, pairs); !errors.Is(err, context.Canceled) {
		t.Errorf("after a cancellation: %v", err)
	}
}

func TestKeyBERTSettings(t *testing.T) {
	bert, seen := neuraltest.Model(t, "bert"), map[string]bool{}
	for _, config := range []keywords.KeyBERTConfig{
		{Model: bert}, {Model: bert + "/.", Device: "cpu"}, {Model: bert, Diversity: 0.5}, {Model: neuraltest.Model(t, "roberta")},
	} {
		seen[openKeyBERT(t, config).Fingerprint()] = true
	}
	if len(seen) != 3 {
		t.Errorf("three different settings have the fingerprints %v", seen)
	}
	for _, diversity := range []float64{-0.1, 1.1, math.NaN()} {
		if _, err := keywords.OpenKeyBERT(t.Context(), keywords.KeyBERTConfig{Model: bert, Diversity: diversity}); fault.Status(err) != fault.StatusInput {
			t.Errorf("diversity %v: %v", diversity, err)
		}
	}
}
