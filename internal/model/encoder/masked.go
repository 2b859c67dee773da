package encoder

import (
	"context"
	"errors"
	"slices"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
)

// MaskedModel is a masked language model: it says how well each token of its vocabulary would stand in each place of a
// text. It is safe for concurrent use. On a CPU each result depends on its own text alone, to the last bit.
type MaskedModel struct {
	model *Encoder
	// The output layer stays out of the graph, since callers ask about few of its tokens.
	embeddings, biases []float32
}

// OpenMaskedModel loads a BERT or DistilBERT model with its head for masked words. Of the settings it takes Model, Int8
// and Runtime.
func OpenMaskedModel(ctx context.Context, config Config) (*MaskedModel, error) {
	m := &MaskedModel{}
	var err error
	config = Config{Model: config.Model, Int8: config.Int8, Runtime: config.Runtime}
	m.model, err = load(ctx, config,
		head{check: (*architecture).checkMasked, output: (*bert).predictions, keep: m.keepOutputLayer})
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (a *architecture) checkMasked() error {
	if a.isRoBERTa() {
		return errors.New("a masked language model must be of the type bert or distilbert")
	}
	return a.check()
}

func (m *MaskedModel) keepOutputLayer(a *architecture, stored onnx.WeightSource) error {
	embeddings, err := stored("embeddings.word_embeddings.weight")
	if err != nil {
		return err
	}
	biases, err := stored("cls.predictions.bias")
	if err != nil {
		return err
	}
	if biases.Type() != onnx.Float || !slices.Equal(biases.Shape, []int64{a.Vocabulary}) || !finite(biases) {
		return errors.New("the bias of its output layer is damaged")
	}
	m.embeddings, m.biases = embeddings.Floats(), biases.Floats()
	return nil
}

// Fingerprint is a SHA-256 over the content of the model's files.
func (m *MaskedModel) Fingerprint() string { return m.model.Fingerprint() }

// Close frees the model.
func (m *MaskedModel) Close() error { return m.model.Close() }

// Pieces returns the ids of a word or phrase, without a frame.
func (m *MaskedModel) Pieces(word string) []int64 { return m.model.tokenizer.Append(nil, word) }

// Prediction is what the model expects in one place.
type Prediction []float32

// Predict returns a prediction for each piece of each text, as far as the model can read. Nothing is masked.
func (m *MaskedModel) Predict(ctx context.Context, texts [][]int64) ([][]Prediction, error) {
	prefix, suffix := m.model.tokenizer.Frame()
	room := m.model.limit - len(prefix) - len(suffix)
	sequences := make([][]int64, len(texts))
	for i, pieces := range texts {
		sequences[i] = slices.Concat(prefix, pieces[:min(len(pieces), room)], suffix)
	}
	predictions := make([][]Prediction, len(texts))
	return predictions, m.model.each(ctx, sequences, func(i int, states []float32) {
		all := slices.Collect(slices.Chunk(Prediction(states), m.model.Width()))
		predictions[i] = all[len(prefix) : len(all)-len(suffix)]
	})
}

// Logit returns a piece's logit under a prediction. A piece that the model lacks has 0.
func (m *MaskedModel) Logit(p Prediction, piece int64) float64 {
	if piece >= int64(len(m.biases)) {
		return 0
	}
	return Dot(p, m.embeddings[int(piece)*len(p):][:len(p)]) + float64(m.biases[piece])
}
