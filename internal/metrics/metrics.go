// Package metrics scores paraphrases against references, as the papers on controllable
// paraphrasing do or as sacrebleu and rouge-score do.
//
// Every metric is a few counts for each row and a formula over their sums. So one pass over the
// text gives the score of the corpus, of any group of rows, and of each bootstrap sample.
package metrics

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/phrasemill/phrasemill/internal/progress"
	"github.com/phrasemill/phrasemill/syntax"
)

// Row is a model's output with all that it is compared to. A metric reads only what it Needs.
type Row struct {
	Output, Source, Exemplar string

	// BLEU counts against all references together, and each other metric takes the one that scores best.
	// An empty reference is passed over if the row has another.
	References []Reference

	// The trees are normalised. The tree of an empty line may be nil.
	OutputTree, ExemplarTree *syntax.Tree

	Keywords []string // the words that the output was asked to use
	Synonyms []string // the synonyms of the source's words

	// These say for each word of the source whether it has a synonym: the model's answer, and the right one.
	OutputLabels, ReferenceLabels []bool
}

// Reference is one right answer of a row. Its tree is as the row's other trees are.
type Reference struct {
	Text string
	Tree *syntax.Tree
}

// References returns references without trees.
func References(texts ...string) (references []Reference) {
	for _, text := range texts {
		references = append(references, Reference{Text: text})
	}
	return references
}

// HasReference reports whether one of the row's references is not empty.
func (r *Row) HasReference() bool {
	return slices.ContainsFunc(r.References, func(reference Reference) bool { return reference.Text != "" })
}

// usableReferences returns the references that are not empty, or else a single empty one.
func (r *Row) usableReferences() []Reference {
	if r.HasReference() {
		return slices.DeleteFunc(slices.Clone(r.References),
			func(reference Reference) bool { return reference.Text == "" })
	}
	if len(r.References) == 0 {
		return References("")
	}
	return r.References[:1]
}

// Config holds the settings of a scoring. The zero value is the papers' recipe for English.
type Config struct {
	Standard  bool     // Standard chooses the defaults of sacrebleu and rouge-score.
	Chinese   bool     // Chinese makes a token of each Chinese punctuation mark too.
	TreeDepth int      // Trees are cut to this many levels, unless it is 0.
	Unknown   []string // Unknown lists the spellings of the unknown-word token.

	BERT *BERTScorer

	// Trees and Thesaurus tell the signature where the rows' trees and synonyms came from.
	Trees, Thesaurus string

	Workers int // The default is one for each core.
	Log     *progress.Log
}

// Scores holds a value for each metric that was asked for. It is NaN where there was nothing to
// measure, such as the share of keywords where none was requested.
type Scores []float64

// Result holds the counts of each row.
type Result struct {
	metrics []*Metric
	config  Config
	rows    int
	width   int       // the number of counts in a row
	counts  []float64 // ordered by row, then by metric

	// These are the fewest and the most references that a row is scored against.
	fewestReferences, mostReferences int
}

// A block of rows is the unit of parallel work. blockReferences bounds the memory that its BERTScore states take.
const blockReferences = 128

// Score counts what the metrics need in each row. The result is the same at any number of workers.
func Score(ctx context.Context, rows []Row, metrics []*Metric, config Config) (*Result, error) {
	r := &Result{metrics: metrics, config: config, rows: len(rows), mostReferences: 1}
	for i := range rows {
		count := len(rows[i].usableReferences())
		r.fewestReferences = min(cmp.Or(r.fewestReferences, count), count)
		r.mostReferences = max(r.mostReferences, count)
	}
	for _, m := range metrics {
		r.width += m.width
	}
	r.counts = make([]float64, r.rows*r.width)
	withBERT := Needs(metrics)&Model != 0
	var task *progress.Task
	if withBERT {
		task = config.Log.Start("scoring", "rows", int64(len(rows)))
		defer task.Done()
	}
	blockRows := max(1, blockReferences/r.mostReferences)
	blocks := (len(rows) + blockRows - 1) / blockRows
	err := config.parallel(ctx, blocks, func(ctx context.Context, n int) error {
		first := n * blockRows
		block := make([]*scoredRow, min(blockRows, len(rows)-first))
		for i := range block {
			block[i] = newScoredRow(&rows[first+i], &r.config)
		}
		if withBERT {
			if err := config.BERT.score(ctx, block); err != nil {
				return err
			}
		}
		for i := 0; i < len(block) && ctx.Err() == nil; i++ {
			counts := r.row(first + i)
			for _, m := range metrics {
				m.count(block[i], counts[:m.width])
				counts = counts[m.width:]
			}
		}
		task.Add(len(block))
		return nil
	})
	return r, err
}

// parallel calls do for each number below jobs, on the configured number of workers.
func (c *Config) parallel(ctx context.Context, jobs int, do func(ctx context.Context, job int) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(c.Workers, runtime.GOMAXPROCS(0)))
	for job := 0; job < jobs && groupCtx.Err() == nil; job++ {
		group.Go(func() error { return do(groupCtx, job) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

func (r *Result) row(i int) []float64 { return r.counts[i*r.width:][:r.width] }

func (r *Result) add(sums []float64, row int) {
	for j, count := range r.row(row) {
		sums[j] += count
	}
}

// scores applies each metric's formula to its part of the sums, which are those of one sentence or of a corpus.
func (r *Result) scores(sums []float64, sentence bool) Scores {
	scores := make(Scores, len(r.metrics))
	style := bleuStyle{smooth: r.config.Standard || sentence, effectiveOrder: sentence}
	for i, m := range r.metrics {
		scores[i] = m.formula(sums[:m.width], style)
		sums = sums[m.width:]
	}
	return scores
}

// Corpus returns the scores of all rows together.
func (r *Result) Corpus() Scores {
	return r.Group(func(int) bool { return true })
}

// Group returns the scores of the chosen rows, taken as a corpus.
func (r *Result) Group(chosen func(row int) bool) Scores {
	sums := make([]float64, r.width)
	for i := range r.rows {
		if chosen(i) {
			r.add(sums, i)
		}
	}
	return r.scores(sums, false)
}

// Row returns the scores of one row. Its BLEU is smoothed as sacrebleu's sentence BLEU is, in both
// profiles, since most single sentences would otherwise score 0.
func (r *Result) Row(i int) Scores { return r.scores(r.row(i), true) }
