package decode

import (
	"context"
	"slices"

	"github.com/phrasemill/phrasemill/internal/model/seq2seq"
	"github.com/phrasemill/phrasemill/internal/nn/onnx"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
)

// Inspector shows what a model that reads synonyms made of a pair. It goes over a finished output once
// more, which is simpler than to carry each beam's weights through the search. It is safe for
// concurrent use.
type Inspector struct {
	session *ort.Session
	inputs  func([]seq2seq.Pair) map[string]onnx.Tensor
}

// Inspection is that view of one pair.
type Inspection struct {
	// Attention has a row for each label, with a weight for each synonym.
	Attention [][]float32
	// Replaceable says for each word of the source whether the model takes it to have a synonym. It is
	// nil for a model without labelling.
	Replaceable []bool
}

// OpenInspector loads the part of a model below its output layer.
func OpenInspector(ctx context.Context, a *seq2seq.Architecture, w seq2seq.Weights, o ort.Options) (*Inspector, error) {
	graph := a.Inspection()
	outputs := []*onnx.Value{graph.Attention}
	if graph.Replaceable != nil {
		outputs = append(outputs, graph.Replaceable)
	}
	session, err := ort.Compile(ctx, o, w.Tensor, outputs...)
	if err != nil {
		return nil, err
	}
	return &Inspector{session: session, inputs: graph.Inputs}, nil
}

// Inspect takes a pair with at least one label.
func (in *Inspector) Inspect(ctx context.Context, pair seq2seq.Pair) (found Inspection, err error) {
	outputs, err := in.session.Run(ctx, in.inputs([]seq2seq.Pair{pair}))
	if err != nil {
		return found, err
	}
	for row := range slices.Chunk(outputs[0].Floats(), int(outputs[0].Shape[3])) {
		found.Attention = append(found.Attention, row[:len(pair.Synonyms)])
	}
	for _, logits := range outputs[1:] {
		for _, logit := range logits.Floats() {
			found.Replaceable = append(found.Replaceable, logit > 0)
		}
	}
	return found, nil
}

// Close frees the model.
func (in *Inspector) Close() error { return in.session.Close() }
