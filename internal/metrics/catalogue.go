package metrics

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// Need is a set of things that a metric reads, beyond outputs and references.
type Need uint

// Model stands for Config.BERT, and each of the others for a part of a Row.
const (
	Source Need = 1 << iota
	Exemplar
	OutputTree
	ReferenceTree
	ExemplarTree
	Keywords
	Synonyms
	Model
	Labels
)

// Metric is one score.
type Metric struct {
	Name  string // in flags and JSON
	Title string // in tables
	Needs Need

	// count writes width numbers for a row, and formula makes a score of their sums over any rows.
	width   int
	count   func(row *scoredRow, counts []float64)
	formula func(sums []float64, style bleuStyle) float64
	sign    func(*Config) string // It gives the metric's part of the signature, and may be nil.
}

// All lists the metrics in the order in which they are printed.
var All = []*Metric{
	{"bleu", "BLEU", 0, bleuWidth, countReferenceBLEU, bleu, signBLEU},
	{"bleu_source", "BLEU against the source", Source, bleuWidth, countSourceBLEU, bleu, signBLEU},
	{"bleu_exemplar", "BLEU against the exemplar", Exemplar, bleuWidth, countExemplarBLEU, bleu, signBLEU},
	{"ibleu", "iBLEU", Source, 2 * bleuWidth, countIBLEU, iBLEU, signBLEU},
	mean("rouge1", "ROUGE-1", 0, highest(rougeN(1)), signROUGE),
	mean("rouge2", "ROUGE-2", 0, highest(rougeN(2)), signROUGE),
	mean("rougeL", "ROUGE-L", 0, highest(rougeL), signROUGE),
	mean("meteor", "METEOR", 0, highest(meteor), signMETEOR),
	mean("bertscore", "BERTScore", Model, rowBERTScore, signBERTScore),
	mean("ted", "TED", OutputTree|ReferenceTree, tedToReference, signTrees),
	mean("ted_exemplar", "TED to the exemplar", OutputTree|ExemplarTree, tedToExemplar, signTrees),
	mean("template_distance", "Distance to the exemplar's template",
		OutputTree|ExemplarTree, templateDistance, signTrees),
	share("keywords", "Keywords used, %", Keywords, countKeywords, nil),
	novel(1), novel(2), novel(3), novel(4),
	mean("synonyms", "Synonyms used", Source|Synonyms, synonymsUsed, signSynonyms),
	mean("unknown", "Unknown words", 0, unknownWords, signUnknown),
	share("labelling_f1", "Labelling F1", Labels, countLabels, nil),
}

func ratio(sums []float64, _ bleuStyle) float64 {
	if sums[1] == 0 {
		return math.NaN()
	}
	return sums[0] / sums[1]
}

// mean returns the metric that averages a value over rows.
func mean(name, title string, needs Need, value func(*scoredRow) float64, sign func(*Config) string) *Metric {
	count := func(row *scoredRow, counts []float64) { copy(counts, []float64{value(row), 1}) }
	return &Metric{name, title, needs, 2, count, ratio, sign}
}

// highest returns the value of a row that is its output's highest score against any of its references.
func highest(score func(row *scoredRow, reference string) float64) func(*scoredRow) float64 {
	return func(row *scoredRow) (best float64) {
		for _, reference := range row.references {
			best = max(best, score(row, reference.Text))
		}
		return best
	}
}

// share returns the metric that gives, in per cent, how many of all wanted things were found. tally returns
// how many things a row has found, and how many it wanted.
func share(name, title string, needs Need, tally func(*scoredRow) (int, int), sign func(*Config) string) *Metric {
	count := func(row *scoredRow, counts []float64) {
		found, wanted := tally(row)
		copy(counts, []float64{100 * float64(found), float64(wanted)})
	}
	return &Metric{name, title, needs, 2, count, ratio, sign}
}

// Names returns the names of the metrics.
func Names(metrics []*Metric) (names []string) {
	for _, m := range metrics {
		names = append(names, m.Name)
	}
	return names
}

// Named returns the metrics with the given names, in any letter case, in the order of All. The
// names "rouge" and "novel" stand for their families.
func Named(names ...string) ([]*Metric, error) {
	for _, name := range names {
		if !slices.ContainsFunc(All, func(m *Metric) bool { return m.answersTo(name) }) {
			return nil, fault.Inputf("unknown metric %q: choose from %s", name, strings.Join(Names(All), ", "))
		}
	}
	unnamed := func(m *Metric) bool { return !slices.ContainsFunc(names, m.answersTo) }
	return slices.DeleteFunc(slices.Clone(All), unnamed), nil
}

func (m *Metric) answersTo(name string) bool {
	family := strings.TrimRight(m.Name, "1234L")
	return strings.EqualFold(name, m.Name) || strings.EqualFold(name, family)
}

// Needs returns what any of the metrics needs.
func Needs(metrics []*Metric) (needs Need) {
	for _, m := range metrics {
		needs |= m.Needs
	}
	return needs
}

// version changes whenever the same input and settings would score otherwise.
const version = 1

// Signature names all settings that bear on the scores. Scores with equal signatures can be compared.
func (r *Result) Signature() string {
	c := &r.config
	parts := []string{
		fmt.Sprintf("phrasemill-metrics:%d", version),
		"profile:" + either(c.Standard, "standard", "paper"),
		"lang:" + either(c.Chinese, "zh", "en"),
	}
	if r.mostReferences > 1 && r.fewestReferences == r.mostReferences {
		parts = append(parts, fmt.Sprintf("nrefs:%d", r.mostReferences))
	} else if r.mostReferences > 1 {
		parts = append(parts, fmt.Sprintf("nrefs:%d-%d", r.fewestReferences, r.mostReferences))
	}
	for _, m := range r.metrics {
		if m.sign != nil && !slices.Contains(parts, m.sign(c)) {
			parts = append(parts, m.sign(c))
		}
	}
	return strings.Join(parts, "|")
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
