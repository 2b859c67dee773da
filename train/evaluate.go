package train

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/internal/metrics"
	"github.com/phrasemill/phrasemill/internal/model/feed"
	"github.com/phrasemill/phrasemill/internal/model/seq2seq"
	"github.com/phrasemill/phrasemill/internal/nn/onnx"
	"github.com/phrasemill/phrasemill/internal/nn/optimize"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
	"github.com/phrasemill/phrasemill/shard"
)

// devSet is the development rows that evaluations use, in the order of the input.
type devSet struct {
	examples   []feed.Example
	references []string
}

func (r *run) loadDev(t feed.Task) error {
	dev, tooLong, fromReference := &devSet{}, 0, false
	for row, err := range r.build.Rows(shard.Dev) {
		if err != nil {
			return err
		}
		if len(dev.examples) == r.DevRows {
			break
		}
		e, err := t.Example(&row, nil)
		if err != nil {
			return err
		}
		if e.Longest() > r.MaxTokens {
			tooLong++
			continue
		}
		if t.Vocabulary.HasWords() {
			row.Target = strings.Join(row.TargetTokens, " ")
		}
		dev.examples, dev.references = append(dev.examples, e), append(dev.references, strings.Clone(row.Target))
		fromReference = fromReference || (!t.Predicts && t.Conditions.FromReference(&row))
	}
	if tooLong > 0 {
		r.log.Printf("warning: %d development rows are left out for having over %d tokens", tooLong, r.MaxTokens)
	}
	if fromReference {
		r.log.Printf("warning: on the dev split, %s", t.Conditions.Warning())
	}
	switch {
	case dev.examples != nil:
		r.dev = dev
	case r.BestBy == ByBLEU:
		return fault.Inputf("--best-by bleu needs development rows: prepare the build with --dev INPUT")
	case r.DevRows > 0:
		r.log.Printf("there are no development rows, so the model gets the weights of the last step")
	}
	return nil
}

// judge evaluates the present weights, and notes whether they are the best so far.
func (r *run) judge(ctx context.Context, record *Step) error {
	if err := r.evaluate(ctx, record); err != nil {
		return err
	}
	s := r.state
	if s.Stale++; s.Best == nil || r.beats(record, s.Best) {
		s.Best, s.Stale = new(*record), 0
	}
	return nil
}

func (r *run) beats(a, b *Step) bool {
	if r.BestBy == ByBLEU && *a.DevBLEU != *b.DevBLEU {
		return *a.DevBLEU > *b.DevBLEU
	}
	return *a.DevLoss < *b.DevLoss
}

// evaluate fills in a record's development scores.
func (r *run) evaluate(ctx context.Context, record *Step) error {
	loss, err := r.devLoss(ctx)
	if err != nil {
		return fmt.Errorf("evaluating: %w", err)
	}
	if math.IsNaN(loss - loss) {
		return fmt.Errorf("the development loss is %w", optimize.ErrNotFinite)
	}
	record.DevLoss = &loss
	if r.model.Architecture.Labelling {
		if record.DevLabellingF1, err = r.devLabelling(ctx); err != nil {
			return fmt.Errorf("evaluating: %w", err)
		}
	}
	if r.BLEURows == 0 || r.PredictKeywords {
		return nil
	}
	bleu, err := r.devBLEU(ctx)
	if err != nil {
		return fmt.Errorf("evaluating: %w", err)
	}
	record.DevBLEU = &bleu
	return nil
}

func (r *run) devLoss(ctx context.Context) (float64, error) {
	graph := r.model.Architecture.Training(seq2seq.Objective{})
	inputs := func(pairs []seq2seq.Pair) map[string]onnx.Tensor { return graph.Inputs(pairs, 1, 0) }
	loss, labels := 0.0, 0
	err := r.overDev(ctx, graph.Loss, inputs, func(pairs []seq2seq.Pair, sum []float32) {
		loss, labels = loss+float64(sum[0]), labels+countLabels(pairs)
	})
	return loss / float64(labels), err
}

// devLabelling returns nil if no word has a label or is given one.
func (r *run) devLabelling(ctx context.Context) (*float64, error) {
	graph := r.model.Architecture.Inspection()
	var rows []metrics.Row
	err := r.overDev(ctx, graph.Replaceable, graph.Inputs, func(pairs []seq2seq.Pair, logits []float32) {
		for _, pair := range pairs {
			row := metrics.Row{ReferenceLabels: pair.Replaceable}
			for _, logit := range logits[:len(pair.Source)] {
				row.OutputLabels = append(row.OutputLabels, logit > 0)
			}
			rows, logits = append(rows, row), logits[len(pair.Source):]
		}
	})
	if err != nil {
		return nil, err
	}
	f1, err := r.score(ctx, "labelling_f1", rows)
	if math.IsNaN(f1) {
		return nil, err
	}
	return &f1, err
}

func (r *run) score(ctx context.Context, metric string, rows []metrics.Row) (float64, error) {
	chosen, err := metrics.Named(metric)
	if err != nil {
		return 0, err
	}
	result, err := metrics.Score(ctx, rows, chosen, metrics.Config{Chinese: r.model.Recipe.Language == language.Chinese})
	if err != nil {
		return 0, err
	}
	return result.Corpus()[0], nil
}

// overDev passes use the output of a graph on each batch of development rows.
func (r *run) overDev(ctx context.Context, output *onnx.Value, inputsOf func([]seq2seq.Pair) map[string]onnx.Tensor, use func([]seq2seq.Pair, []float32)) (err error) {
	model, err := onnx.Marshal(nil, output)
	if err != nil {
		return err
	}
	// The session lasts for one evaluation, so that training does not carry its memory.
	session, err := ort.NewSession(ctx, model, r.runtime)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	for _, batch := range feed.ByLength(slices.Clone(r.dev.examples), r.BatchSize) {
		var pairs []seq2seq.Pair
		for _, e := range batch {
			pairs = append(pairs, e.Pair)
		}
		inputs := inputsOf(pairs)
		maps.Copy(inputs, r.model.Weights)
		outputs, err := session.Run(ctx, inputs)
		if err != nil {
			return err
		}
		use(pairs, outputs[0].Floats())
	}
	return nil
}
