package metrics

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestSingleRows(t *testing.T) {
	clause := tree(t, "(ROOT (S (NP (PRP She)) (VP (VBZ reads) (NP (DT a) (NN book))) (. .)))")
	short := tree(t, "(ROOT (S (NP (PRP He)) (VP (VBZ sleeps)) (. .)))")
	fragment := tree(t, "(ROOT (NP (PRP He)) (VP (VBZ sleeps)) (. .))")
	unknown := Config{Unknown: []string{"<unk>", "UNK"}}
	for _, c := range []struct {
		metric string
		config Config
		row    Row
		want   float64
	}{
		{"rouge1", Config{}, Row{Output: "где вокзал", References: References("Где вокзал?")}, 100},
		{"rouge2", Config{Standard: true}, Row{Output: "где вокзал", References: References("где вокзал")}, 100},
		{"rougeL", Config{}, Row{Output: "车站在哪里", References: References("车站 在 哪里？")}, 100},
		{"rouge1", Config{Standard: true}, Row{Output: "车站在哪", References: References("车库在这")}, 50},
		{"rouge1", Config{}, Row{Output: "कहाँ", References: References("कहीं")}, 0},
		{"bleu", Config{}, Row{Output: "车站在哪里", References: References("车站 在 哪里")}, 100},
		{"meteor", Config{}, Row{Output: "车站在哪里", References: References("车站 在 哪里")}, 100},
		{"ibleu", Config{}, Row{Output: "a b c d", References: References("a b c d"), Source: "a b c d"}, 40},
		{"bleu_exemplar", Config{}, Row{Output: "a b c d", Exemplar: "a b c d e"}, 100 * math.Exp(-0.25)},

		{"ted", Config{}, Row{OutputTree: clause, References: []Reference{{Tree: short}}}, 3},
		{"ted", Config{}, Row{OutputTree: short, References: []Reference{{Tree: fragment}}}, 0},
		{"ted", Config{Standard: true}, Row{OutputTree: short, References: []Reference{{Tree: fragment}}}, 1},
		{"ted", Config{}, Row{References: []Reference{{Tree: short}}}, 5},
		{"ted_exemplar", Config{TreeDepth: 4}, Row{OutputTree: clause, ExemplarTree: short}, 1},
		{"template_distance", Config{}, Row{OutputTree: clause, ExemplarTree: short}, 20},
		{"template_distance", Config{}, Row{OutputTree: clause, ExemplarTree: tree(t, clause.Truncated())}, 0},

		{"keywords", Config{}, Row{Output: "Owls, in C++ and the U.S.", Keywords: []string{"owls", "owl", "C", "c++", "U.S."}}, 60},
		{"keywords", Config{}, Row{Output: "请问车站在哪", Keywords: []string{"车站", "车库"}}, 50},
		{"keywords", Config{}, Row{Output: "in New York", Keywords: []string{"new york"}}, 100},
		{"keywords", Config{}, Row{Output: "a"}, math.NaN()},
		{"novel1", Config{}, Row{Source: "a b c", References: References("a x y x"), Output: "a x x z"}, 50},
		{"novel2", Config{}, Row{Source: "a b c", References: References("a b x y z"), Output: "a b x"}, 100.0 / 3},
		{"synonyms", Config{}, Row{
			Source: "She buys large, big dogs.", Synonyms: []string{"purchases", "big", "picks up", "picks", "hounds"},
			Output: "She Purchases and picks up big cats, purchases.",
		}, 3},
		{"unknown", unknown, Row{Output: "我们的<unk><unk>, UNK. SKUNK unk"}, 3},

		// The nearest tree counts, though not the bare root of an empty reference.
		{"ted", Config{}, Row{OutputTree: clause, References: []Reference{{"a", short}, {"b", clause}}}, 0},
		{"ted", Config{}, Row{References: []Reference{{}, {"a", short}, {"b", clause}}}, 5},
		// An empty reference does not lift the penalty for brevity.
		{"bleu", Config{}, Row{Output: "a b c d", References: References("", "a b c d e f g h i j k l")}, 100 * math.Exp(-2)},
		{"novel1", Config{}, Row{Source: "a b", Output: "x y", References: References("a", "x p q r", "x z", "b")}, 50},
	} {
		result, _ := score(t, c.config, []Row{c.row}, c.metric)
		if got := result.Corpus()[0]; !near(got, c.want, 1e-9) && (!math.IsNaN(got) || !math.IsNaN(c.want)) {
			t.Errorf("%s of %+v is %v, want %v", c.metric, c.row, got, c.want)
		}
	}
}

var textMetrics = []string{"bleu", "rouge", "meteor"}

func TestEmptyLinesScoreZero(t *testing.T) {
	for _, config := range []Config{{}, {Standard: true}} {
		result, _ := score(t, config, []Row{{References: References("a b")}, {Output: "a b"}, {}}, textMetrics...)
		for _, scores := range []Scores{result.Row(0), result.Row(1), result.Row(2), result.Corpus()} {
			if !slices.Equal(scores, make(Scores, len(scores))) {
				t.Errorf("got %v", scores)
			}
		}
	}
}

func FuzzScoresStayInRange(f *testing.F) {
	f.Add("The U.S.'s dogs -- ran...", "a dog's run .", false)
	f.Add("\xff 车 \u0301.", "'. ,1 -", true)
	f.Add(strings.Repeat("and a fox ", 20), strings.Repeat("a fox and foxes ", 20), false)
	f.Fuzz(func(t *testing.T, a, b string, standard bool) {
		rows := []Row{{Output: a, References: References(b), Keywords: []string{b}}}
		result, _ := score(t, Config{Standard: standard}, rows, append(textMetrics, "keywords")...)
		for _, got := range append(result.Row(0), result.Corpus()...) {
			if !near(got, 50, 50+1e-9) {
				t.Errorf("%q and %q score %v", a, b, got)
			}
		}
	})
}

// coinRows have a ROUGE-1 of 100 or 0, each with the probability of a half.
func coinRows(n int) []Row {
	random, rows := rand.New(rand.NewPCG(1, 2)), make([]Row, n)
	for i := range rows {
		rows[i] = Row{Output: either(random.IntN(2) == 0, "a b c d", "w x y z"), References: References("a b c d")}
	}
	return rows
}

func TestIntervalAgreesWithTheNormalApproximation(t *testing.T) {
	const n = 900
	var lows []Scores
	for _, workers := range []int{1, 5} {
		result, place := score(t, Config{Workers: workers}, coinRows(n), "bleu", "rouge1", "keywords")
		low, high, err := result.Intervals(t.Context(), 1000, 7)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range []int{place["bleu"], place["rouge1"]} {
			mean := result.Corpus()[m]
			if margin := 1.96 * math.Sqrt(mean*(100-mean)/n); !near(low[m], mean-margin, 0.35) || !near(high[m], mean+margin, 0.35) {
				t.Errorf("got %v to %v, want %v ± %v", low[m], high[m], mean, margin)
			}
		}
		if !math.IsNaN(low[place["keywords"]]) {
			t.Errorf("no keywords have an interval from %v", low[place["keywords"]])
		}
		lows = append(lows, low[:2])
	}
	if !slices.Equal(lows[0], lows[1]) {
		t.Errorf("the workers changed the intervals: %v", lows)
	}
}

func TestGroupScoresAsItsOwnCorpus(t *testing.T) {
	rows := coinRows(300)
	all, _ := score(t, Config{}, rows, textMetrics...)
	part, _ := score(t, Config{}, rows[200:], textMetrics...)
	if got := all.Group(func(row int) bool { return row >= 200 }); !slices.Equal(got, part.Corpus()) {
		t.Errorf("got %v, want %v", got, part.Corpus())
	}
}

func TestSignatureFollowsTheSettings(t *testing.T) {
	seen := map[string]bool{}
	for _, config := range []Config{{}, {Standard: true}, {Chinese: true}, {TreeDepth: 5}, {Trees: "x"}, {Thesaurus: "x"}, {Unknown: []string{"x"}}} {
		result, _ := score(t, config, nil, "bleu", "meteor", "ted", "synonyms", "unknown")
		if signature := result.Signature(); seen[signature] || !strings.Contains(signature, "no-paraphrase-table") {
			t.Errorf("%+v has the signature %s", config, signature)
		}
		seen[result.Signature()] = true
	}
}

func TestSignatureCountsReferences(t *testing.T) {
	for want, rows := range map[string][]Row{
		"lang:en|bleu":           {{References: References("a", "")}, {}},
		"lang:en|nrefs:2|bleu":   {{References: References("a", "b")}, {References: References("a", "", "b")}},
		"lang:en|nrefs:1-3|bleu": {{References: References("a", "b", "c")}, {References: References("a")}},
	} {
		if result, _ := score(t, Config{}, rows, "bleu"); !strings.Contains(result.Signature(), want) {
			t.Errorf("%v has the signature %s, want %s in it", rows, result.Signature(), want)
		}
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Score(ctx, coinRows(1), All[:1], Config{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
