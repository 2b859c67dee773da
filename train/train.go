// Package train fits a paraphrase model, or a keyword predictor, to the shards of a build, and
// writes a model folder for package generate.
package train

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/nn/optimize"
)

// Step is the record of a logged step.
type Step struct {
	Step int `json:"step"`
	// Phase is set only for KEPN.
	Phase string `json:"phase,omitempty"`
	// Loss is for a token, as the mean over the steps since the last record. It includes smoothing.
	Loss         float64 `json:"loss"`
	LearningRate float64 `json:"learning_rate"`
	// GradientNorm is measured before clipping.
	GradientNorm float64 `json:"gradient_norm"`
	// Pairs counts those trained on so far.
	Pairs int64 `json:"pairs"`
	// DevLoss is plain cross-entropy for a token. It and DevBLEU are nil where they were not measured.
	DevLoss *float64 `json:"dev_loss,omitempty"`
	DevBLEU *float64 `json:"dev_bleu,omitempty"`
	// DevLabellingF1 is KEPN's, over the words of the sources, from 0 to 100.
	DevLabellingF1 *float64 `json:"dev_labelling_f1,omitempty"`
}

// Counts tells what training has read. A row counts again in each epoch.
type Counts struct {
	Pairs int64 `json:"pairs"`
	// TooLong counts the rows that were left out.
	TooLong int64 `json:"too_long"`
	// Unknown counts the symbols that the vocabulary lacks.
	Unknown map[string]int64 `json:"unknown,omitempty"`
}

// The values of Summary.Stopped.
const (
	StoppedAtEnd  = "steps"
	StoppedEarly  = "patience"
	StoppedByTime = "time"
)

// Summary tells how a run ended.
type Summary struct {
	// Steps counts those taken, with the resumed ones.
	Steps   int    `json:"steps"`
	Stopped string `json:"stopped"`
	// Kept is the step whose weights the model has: the best, or without evaluations the last.
	Kept Step `json:"kept"`
	Counts
}

// Run trains a model and writes its folder. If the folder holds a checkpoint of the same settings it
// goes on from there, and on a CPU with the same number of threads ends with the very weights of a
// run that was never stopped. When ctx is cancelled it finishes the step, saves a checkpoint and
// returns the context's error. After any error a model that was in the folder is unchanged.
func Run(ctx context.Context, config Config) (summary Summary, err error) {
	r := &run{Config: config, started: time.Now()}
	defer func() { err = errors.Join(err, r.close()) }()
	if err := r.open(ctx); err != nil {
		return summary, err
	}
	stopped, err := r.train(ctx)
	if errors.Is(err, optimize.ErrNotFinite) {
		return summary, r.diverged(err)
	} else if err != nil {
		return summary, err
	}
	return r.publish(ctx, stopped)
}

// train takes steps until there is a reason to stop, which it returns, and saves a checkpoint.
func (r *run) train(ctx context.Context) (string, error) {
	// A step or an evaluation that was cut short would leave a state that no whole run passes through.
	whole := context.WithoutCancel(ctx)
	task := r.log.Start("train", "steps", int64(r.Steps-r.state.Step))
	defer task.Done()
	saved := time.Now()
	collected := saved
	for r.stopReason() == "" {
		evaluated, err := r.step(whole)
		if err != nil {
			return "", err
		}
		task.Add(1)
		late := r.TimeLimit > 0 && time.Since(r.started) >= r.TimeLimit
		if evaluated || late || ctx.Err() != nil || r.stopReason() != "" || time.Since(saved) >= r.CheckpointEvery {
			if err := r.save(whole); err != nil {
				return "", err
			}
			saved = time.Now()
		}
		switch {
		case ctx.Err() != nil && r.savedStep == r.state.Step:
			r.log.Printf("saved a checkpoint at step %d; the same command goes on from there", r.state.Step)
			return "", ctx.Err()
		case late && r.stopReason() == "":
			return StoppedByTime, nil
		case time.Since(collected) > 2*time.Second:
			// Left alone, the collector waits until there is as much garbage as there are weights and moments.
			runtime.GC()
			collected = time.Now()
		}
	}
	return r.stopReason(), nil
}

// stopReason returns why the run needs no more steps, or "".
func (r *run) stopReason() string {
	switch {
	case r.state.Step >= r.Steps:
		return StoppedAtEnd
	case r.Patience > 0 && r.state.Stale >= r.Patience:
		return StoppedEarly
	}
	return ""
}

// diverged adds advice to the error of a loss or a gradient that is not finite.
func (r *run) diverged(cause error) error {
	kept := "No checkpoint was saved yet"
	if r.savedStep > 0 {
		kept = fmt.Sprintf("The checkpoint of step %d is kept in %s", r.savedStep, r.checkpoint)
	}
	return fault.Failedf("training stopped after step %d: %w\n%s. Try a lower %s, with %s",
		r.state.Step, cause, kept, field+"LearningRate", field+"Restart")
}

// publish writes the model folder.
func (r *run) publish(ctx context.Context, stopped string) (Summary, error) {
	s := r.state
	summary := Summary{Steps: s.Step, Stopped: stopped, Kept: r.lastRecord(), Counts: s.Counts}
	if r.dev != nil && summary.Kept.DevLoss == nil {
		// This evaluation is outside the schedule, so it stays out of the checkpoint.
		if err := r.evaluate(ctx, &summary.Kept); err != nil {
			return summary, err
		}
	}
	if s.Best != nil && s.Best.Step != s.Step && !r.beats(&summary.Kept, s.Best) {
		summary.Kept = *s.Best
		if err := r.checkpoint.restore(bestName(s.Best.Step), r.model.Weights); err != nil {
			return summary, err
		}
	}
	var err error
	r.model.Recipe.Training, err = json.Marshal(struct {
		Settings map[string]json.RawMessage `json:"settings"`
		Patience int                        `json:"patience"`
		Summary
	}{s.Settings, r.Patience, summary})
	if err != nil {
		return summary, err
	}
	r.warnOfUnseen()
	if r.phase.name == PhaseLabelling {
		r.log.Printf("warning: the run stopped among its %d steps of labelling alone, "+
			"so the model has not begun to learn to paraphrase", s.LabellingSteps)
	}
	return summary, r.model.Write(r.Output)
}
