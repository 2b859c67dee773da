package augment

import (
	"context"
	"math"
	"slices"

	"github.com/phrasemill/phrasemill/internal/curate/meaning"
	"github.com/phrasemill/phrasemill/internal/model/encoder"
)

// maxRounds bounds the work on a row whose candidates keep failing.
const maxRounds = 5

// trial is a candidate before the neural checks.
type trial struct {
	task *task
	*candidate
	meaning  float32
	mislabel bool
}

// choose fills the tasks' paraphrases. The neural checks are the costly part, so each round gives them only the best
// candidates, and only as many as are still lacking.
func (a *Augmenter) choose(ctx context.Context, j *job, tasks []*task) error {
	tried := wordUses{}
	for range maxRounds {
		var trials []*trial
		for _, t := range tasks {
			trials = append(trials, t.nextTrials(j, tried)...)
		}
		if trials == nil {
			break
		}
		if err := a.embedExamples(ctx, &j.labels); err != nil {
			return err
		}
		err := inParallel(ctx, a.workers, trials, func(ctx context.Context, some []*trial) error {
			return a.judge(ctx, &j.labels, some)
		})
		if err != nil {
			return err
		}
		for _, t := range trials {
			t.settle(j)
		}
	}
	return nil
}

func (t *trial) settle(j *job) {
	switch key := sentenceKey(t.written); {
	case j.known[key]:
		t.task.drop(t.written, reasonSame)
	case float64(t.meaning) < j.minMeaning:
		t.task.drop(t.written, reasonMeaning)
	case t.mislabel:
		t.task.drop(t.written, reasonLabel)
	default:
		j.known[key] = true
		t.task.chosen = append(t.task.chosen, t.profile)
		t.task.Paraphrases = append(t.task.Paraphrases, Paraphrase{t.written, t.meaning})
	}
}

// nextTrials takes candidates one by one, each the best beside those taken so far. tried counts the words
// of the batch's trials.
func (t *task) nextTrials(j *job, tried wordUses) (trials []*trial) {
	taken := append([]profile{profileOf(t.sentence)}, t.chosen...)
	uses := func(word string) int { return j.uses[labelledWord{t.label, word}] + tried[labelledWord{t.label, word}] }
	for len(taken) <= t.Asked && len(t.candidates) > 0 {
		best, bestMerit := 0, math.Inf(-1)
		for i, c := range t.candidates {
			if m := merit(c.profile, taken, uses) - c.doubt; m > bestMerit {
				best, bestMerit = i, m
			}
		}
		c := t.candidates[best]
		t.candidates = slices.Delete(t.candidates, best, best+1)
		if j.known[sentenceKey(c.written)] {
			t.drop(c.written, reasonSame)
			continue
		}
		tried.add(t.label, c.written)
		taken = append(taken, c.profile)
		trials = append(trials, &trial{task: t, candidate: c})
	}
	return trials
}

// embedExamples does nothing unless there are labels to tell apart, and the examples lack their vectors.
func (a *Augmenter) embedExamples(ctx context.Context, ls *labels) error {
	if len(ls.byName) < 2 || ls.vectors != nil {
		return nil
	}
	ls.vectors = make([][]float32, len(ls.examples))
	places := make([]int, len(ls.examples))
	for i := range places {
		places[i] = i
	}
	return inParallel(ctx, a.workers, places, func(ctx context.Context, some []int) error {
		var texts []string
		for _, i := range some {
			texts = append(texts, ls.examples[i].text)
		}
		vectors, err := a.scorer.Embed(ctx, texts)
		copy(ls.vectors[some[0]:], vectors)
		return err
	})
}

// judge scores the trials' meaning, and finds those that have strayed to another label.
func (a *Augmenter) judge(ctx context.Context, ls *labels, trials []*trial) error {
	var pairs []meaning.Pair
	var texts []string
	for _, t := range trials {
		pairs = append(pairs, meaning.Pair{Source: t.task.sentence, Target: t.sentence})
		texts = append(texts, t.task.sentence.Text, t.sentence.Text)
	}
	scores, err := a.scorer.Score(ctx, pairs)
	if err != nil {
		return err
	}
	for i, t := range trials {
		t.meaning = scores[i]
	}
	if ls.vectors == nil {
		return nil
	}
	vectors, err := a.scorer.Embed(ctx, texts)
	if err != nil {
		return err
	}
	for i, t := range trials {
		source, own := vectors[2*i], vectors[2*i+1]
		t.mislabel = t.task.label != "" && ls.nearerToAnother(t.task.label, own, encoder.Dot(source, own))
	}
	return nil
}
