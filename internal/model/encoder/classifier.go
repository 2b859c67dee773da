package encoder

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// Classifier is a cross-encoder: it reads two texts together, and gives each of its labels a logit.
// It is safe for concurrent use. On a CPU each result depends on its own pair alone, to the last bit.
type Classifier struct{ model *Encoder }

// OpenClassifier loads a RoBERTa model with a head for sequence classification. Of the settings it
// takes Model, Int8 and Runtime.
func OpenClassifier(ctx context.Context, config Config) (*Classifier, error) {
	config = Config{Model: config.Model, Int8: config.Int8, Runtime: config.Runtime}
	model, err := load(ctx, config, head{check: (*architecture).checkClassifier, output: (*bert).logits})
	if err != nil {
		return nil, err
	}
	return &Classifier{model}, nil
}

func (a *architecture) checkClassifier() error {
	if !a.isRoBERTa() {
		return errors.New("a classifier must be of the type roberta or xlm-roberta")
	}
	if a.Labels == nil {
		// transformers leaves its default labels out of config.json.
		a.Labels = map[int]string{0: "LABEL_0", 1: "LABEL_1"}
	}
	return a.check()
}

// Fingerprint is a SHA-256 over the content of the model's files.
func (c *Classifier) Fingerprint() string { return c.model.Fingerprint() }

// Close frees the model.
func (c *Classifier) Close() error { return c.model.Close() }

// Labels returns the name of each logit, in lower case.
func (c *Classifier) Labels() []string {
	labels := make([]string, len(c.model.architecture.Labels))
	for i := range labels {
		labels[i] = strings.ToLower(c.model.architecture.Labels[i])
	}
	return labels
}

// Logits returns the logits of each pair of texts.
func (c *Classifier) Logits(ctx context.Context, pairs [][2]string) ([][]float32, error) {
	sequences := make([][]int64, len(pairs))
	for i, pair := range pairs {
		sequences[i] = c.tokenize(pair[0], pair[1])
	}
	return c.model.States(ctx, sequences)
}

// tokenize frames a pair as RoBERTa does: <s> first </s> </s> second </s>. If that is too long for the
// model, the longer text loses its end first.
func (c *Classifier) tokenize(firstText, secondText string) []int64 {
	prefix, suffix := c.model.tokenizer.Frame()
	first := c.model.tokenizer.Append(nil, firstText)
	second := c.model.tokenizer.Append(nil, secondText)
	room := max(c.model.limit-len(prefix)-3*len(suffix), 0)
	first = first[:min(len(first), max(room/2, room-len(second)))]
	second = second[:min(len(second), room-len(first))]
	return slices.Concat(prefix, first, suffix, suffix, second, suffix)
}
