package metrics

import (
	"flag"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
	"github.com/phrasemill/phrasemill/internal/testutil/sharedtest"
	"github.com/phrasemill/phrasemill/syntax"
)

var casesFile = flag.String("cases", "testdata/cases.json", "a file from scripts/references/metric_cases.py")

// score returns the result of the named metrics, and the place of each in its scores.
func score(tb testing.TB, config Config, rows []Row, names ...string) (*Result, map[string]int) {
	tb.Helper()
	chosen, err := Named(names...)
	if err != nil {
		tb.Fatal(err)
	}
	result, err := Score(tb.Context(), rows, chosen, config)
	if err != nil {
		tb.Fatal(err)
	}
	places := map[string]int{}
	for i, m := range chosen {
		places[m.Name] = i
	}
	return result, places
}

func tree(tb testing.TB, brackets string) *syntax.Tree {
	tb.Helper()
	t, err := syntax.ParseTree(brackets)
	if err != nil {
		tb.Fatal(err)
	}
	return t.Normalize()
}

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance }

func TestScoresEqualThoseOfTheOriginalTools(t *testing.T) {
	for _, c := range neuraltest.Cases[struct {
		Name              string
		Standard, Chinese bool
		Corpus            map[string]float64
		Rows              []struct {
			Source, Output    string
			References, Trees []string
			Want              map[string]float64
		}
	}](t, *casesFile) {
		t.Run(c.Name+either(c.Standard, ", standard", ", paper"), func(t *testing.T) {
			rows := make([]Row, len(c.Rows))
			for i, row := range c.Rows {
				rows[i] = Row{Source: row.Source, Output: row.Output, References: References(row.References...)}
				if row.Trees != nil {
					rows[i].OutputTree = tree(t, row.Trees[0])
					rows[i].References = []Reference{{Tree: tree(t, row.Trees[1])}}
				}
			}
			result, place := score(t, Config{Standard: c.Standard, Chinese: c.Chinese}, rows, "bleu", "bleu_source", "rouge", "meteor", "ted")
			for name, want := range c.Corpus {
				if got := result.Corpus()[place[name]]; !near(got, want, 1e-5) {
					t.Errorf("%s of the corpus is %v, want %v", name, got, want)
				}
			}
			for i, row := range c.Rows {
				for name, want := range row.Want {
					if got := result.Row(i)[place[name]]; !near(got, want, 1e-5) {
						t.Errorf("%s is %v, want %v\n%q\n%q %v", name, got, want, row.Output, row.References, row.Trees)
					}
				}
			}
		})
	}
}

func sharedLines(t *testing.T, name string) []string {
	data, err := os.ReadFile(sharedtest.Path(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(string(data), "\n"), "\n")
}

// The wanted values were measured with the original scoring tools.
func TestScoresOfTheBenchmarks(t *testing.T) {
	names := []string{"bleu", "ibleu", "rouge1", "rouge2", "rougeL", "meteor"}
	for _, c := range []struct {
		corpus, output, variant string
		want                    []float64
	}{
		{"qqp-pos", "src", "", []float64{17.21, -17.95, 51.91, 26.25, 52.94, 29.70}},
		{"paranmt-small", "src", ".hyphens-kept", []float64{18.46, -17.08, 50.60, 23.19, 47.68, 26.54}},
		{"qqp-pos", "aesop-output", "", []float64{47.31, 26.83, 73.31, 54.10, 75.05, 48.01}},
		{"paranmt-small", "aesop-output", "", []float64{22.89, 13.93, 54.43, 29.75, 56.38, 30.33}},
	} {
		t.Run(c.corpus+" "+c.output, func(t *testing.T) {
			read := func(part string) []string { return sharedLines(t, c.corpus+"/test."+part+c.variant+".txt") }
			outputs, references, sources := read(c.output), read("ref"), read("src")
			rows := make([]Row, len(outputs))
			for i := range rows {
				rows[i] = Row{Output: outputs[i], References: References(references[i]), Source: sources[i]}
			}
			result, place := score(t, Config{}, rows, names...)
			t.Logf("%.3f", result.Corpus())
			for i, name := range names {
				if got := result.Corpus()[place[name]]; !near(got, c.want[i], 0.05) {
					t.Errorf("%s is %.3f, want %.2f", name, got, c.want[i])
				}
			}
		})
	}
	t.Run("paranmt-small trees", func(t *testing.T) {
		var rows []Row
		for _, line := range sharedLines(t, "paranmt-small/test.trees.tsv") {
			fields := strings.Split(line, "\t")
			rows = append(rows, Row{OutputTree: tree(t, fields[2]), References: []Reference{{Tree: tree(t, fields[3])}}})
		}
		if result, _ := score(t, Config{}, rows, "ted"); !near(result.Corpus()[0], 12.08, 0.005) {
			t.Errorf("TED is %v, want 12.08", result.Corpus()[0])
		}
	})
}
