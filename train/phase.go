package train

import (
	"cmp"
	"context"
	"maps"
	"runtime/debug"

	"github.com/phrasemill/phrasemill/internal/model/seq2seq"
	"github.com/phrasemill/phrasemill/internal/nn/onnx"
	"github.com/phrasemill/phrasemill/internal/nn/optimize"
)

// The values of Step.Phase.
const (
	PhaseLabelling = "labelling"
	PhaseJoint     = "joint"
)

// phase is a stretch of steps with one objective, and with its own moments and schedule. Only KEPN has
// more than one.
type phase struct {
	name        string
	first, last int
	graph       *seq2seq.Training
	learner     *optimize.Learner
}

// labellingSteps returns the length of a new run's first phase. At least one step is left after it.
func (r *run) labellingSteps() int {
	if !r.model.Architecture.Labelling || r.KEPN.LabellingSteps < 0 {
		return 0
	}
	return min(cmp.Or(r.KEPN.LabellingSteps, max(r.Steps/20, 1)), r.Steps-1)
}

// enterPhase makes the phase that holds a step the present one, if it is not already.
func (r *run) enterPhase(ctx context.Context, step int) (err error) {
	if r.phase != nil && step <= r.phase.last {
		return nil
	}
	a := r.model.Architecture
	p := &phase{first: r.state.LabellingSteps + 1, last: r.Steps}
	objective := seq2seq.Objective{Smoothing: r.LabelSmoothing, Dropout: r.Dropout}
	if a.Type == seq2seq.KEPN {
		p.name = PhaseJoint
	}
	if step < p.first {
		p = &phase{name: PhaseLabelling, first: 1, last: r.state.LabellingSteps}
		objective.Labelling = 1
	} else if a.Labelling {
		objective.Labelling = 1 - cmp.Or(r.KEPN.Alpha, 0.9)
	}
	if err := r.closePhase(); err != nil {
		return err
	}
	p.graph = a.Training(objective)
	debug.FreeOSMemory() // What loading left goes before the moments take their room.
	p.learner, err = optimize.New(ctx, p.graph.Loss, p.graph.Parameters, p.graph.Gradients(), r.model.Weights,
		optimize.Options{WeightDecay: r.WeightDecay, Clip: r.Clip, Runtime: r.runtime})
	if err != nil {
		return err
	}
	r.phase = p
	return nil
}

func (r *run) closePhase() error {
	if r.phase == nil {
		return nil
	}
	err := r.phase.learner.Close()
	r.phase = nil
	return err
}

// tensors returns what a checkpoint holds: all weights, and the moments of those that the phase trains.
func (r *run) tensors() map[string]onnx.Tensor {
	tensors := r.phase.learner.State()
	maps.Copy(tensors, r.model.Weights)
	return tensors
}

// learningRate returns the rate of a step of the present phase.
func (r *run) learningRate(step int) float64 {
	peak := cmp.Or(r.LearningRate, r.model.Architecture.LearningRate)
	steps := r.phase.last - r.phase.first + 1
	warmup := r.Warmup
	if warmup < 0 {
		warmup = min(steps/20, 1000)
	}
	step -= r.phase.first - 1
	if step <= warmup {
		return peak * (float64(step) / float64(warmup))
	}
	return peak * (float64(steps-step+1) / float64(steps-warmup))
}

// tokens returns what the phase's loss is averaged over.
func (p *phase) tokens(pairs []seq2seq.Pair) (n int) {
	for _, pair := range pairs {
		if p.name == PhaseLabelling {
			n += len(pair.Source)
		} else {
			n += len(pair.Labels)
		}
	}
	return n
}
