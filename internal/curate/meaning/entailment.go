package meaning

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/model/encoder"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
)

// inference says whether one sentence follows from another.
type inference struct {
	entailment    float64 // These are log odds, which still tell pairs apart when all are unlikely.
	contradiction float64 // This is a probability.
}

var (
	// entailed is the best answer that counts, and about the best that the default model gives.
	entailed = inference{entailment: 5}
	// unrelated stands in for the answer where the cosine is so low that even the best would not help.
	unrelated = inference{entailment: -4, contradiction: 0.5}
)

// sure reports whether entailment or contradiction is so likely that the other direction adds little.
func (i inference) sure() bool { return max(sigmoid(i.entailment), i.contradiction) > 0.9 }

func mean(a, b inference) inference {
	return inference{(a.entailment + b.entailment) / 2, (a.contradiction + b.contradiction) / 2}
}

// entailer is a model of natural language inference, with the places of two of its labels.
type entailer struct {
	*encoder.Classifier
	entailment, contradiction int
}

func openEntailer(ctx context.Context, model string, runtime ort.Options) (*entailer, error) {
	classifier, err := encoder.OpenClassifier(ctx, encoder.Config{Model: model, Int8: true, Runtime: runtime})
	if err != nil {
		return nil, err
	}
	labels := classifier.Labels()
	e := &entailer{classifier, slices.Index(labels, "entailment"), slices.Index(labels, "contradiction")}
	if e.entailment < 0 || e.contradiction < 0 {
		err := fault.Inputf("the model %s has the labels %q: %s needs one with entailment and contradiction",
			model, labels, SettingEntailmentModel)
		return nil, errors.Join(err, classifier.Close())
	}
	return e, nil
}

// infer judges the premise and the hypothesis that texts gives for each pair.
func (e *entailer) infer(ctx context.Context, pairs []*evidence, texts func(*evidence) [2]string) ([]inference, error) {
	inputs := make([][2]string, len(pairs))
	for i, pair := range pairs {
		inputs[i] = texts(pair)
	}
	logits, err := e.Logits(ctx, inputs)
	if err != nil {
		return nil, err
	}
	inferences := make([]inference, len(pairs))
	for i := range inferences {
		inferences[i] = inference{
			entailment:    min(logOdds(logits[i], e.entailment), entailed.entailment),
			contradiction: sigmoid(logOdds(logits[i], e.contradiction)),
		}
	}
	return inferences, nil
}

// logOdds returns those of one label against all the others, under the softmax.
func logOdds(logits []float32, label int) float64 {
	others := 0.0
	for i, logit := range logits {
		if i != label {
			others += math.Exp(float64(logit - logits[label]))
		}
	}
	return -math.Log(others)
}
