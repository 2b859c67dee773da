package seq2seq

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
)

// transformer is the model of Vaswani et al. (2017), which transformers knows as Marian.
type transformer struct {
	sublayers
	Model         int64 `json:"d_model"`
	EncoderLayers int64 `json:"encoder_layers"`
	DecoderLayers int64 `json:"decoder_layers"`
	EncoderHeads  int64 `json:"encoder_attention_heads"`
	DecoderHeads  int64 `json:"decoder_attention_heads"`
	Scaled        bool  `json:"scale_embedding"`
	Shared        bool  `json:"share_encoder_decoder_embeddings"`

	// place adds to the embeddings of the tokens of s where they stand.
	place func(n *net, in stack, s *sequence, x *onnx.Value) *onnx.Value
}

// Transformer returns a plain Transformer for a vocabulary of that size. It has half the width and
// half the layers of the paper's base model, so that a CPU can train it from nothing.
func Transformer(vocabulary int, start, end, pad int64) (*Architecture, error) {
	return Parse(fmt.Appendf(nil, `{
		"model_type": "marian", "is_encoder_decoder": true, "forced_eos_token_id": null,
		"vocab_size": %d, "decoder_start_token_id": %d, "eos_token_id": %d, "pad_token_id": %d, "dropout": 0.1,
		"d_model": 256, "max_position_embeddings": 512, "scale_embedding": true, "activation_function": "relu",
		"encoder_layers": 3, "encoder_attention_heads": 4, "encoder_ffn_dim": 1024,
		"decoder_layers": 3, "decoder_attention_heads": 4, "decoder_ffn_dim": 1024
	}`, vocabulary, start, end, pad))
}

// maxSinusoids bounds the one table that is made from config.json alone.
const maxSinusoids = 1 << 23

func newTransformer(a *Architecture, config []byte) (family, error) {
	m, err := parseTransformer(a, config, "MarianMTModel")
	if err != nil {
		return nil, err
	}
	a.TokenIDs = TokenIDs{Vocabulary: 58101, Start: 58100, End: 0, Pad: 58100}
	a.LearningRate = 5e-4
	_, err = m.placeBySinusoids(false)
	return m, err
}

// placeBySinusoids sets m.place, and returns its table.
func (m *transformer) placeBySinusoids(alternate bool) (onnx.Tensor, error) {
	if m.Positions*m.Model > maxSinusoids {
		const message = "it has %d positions where at most %d are supported at its width"
		return onnx.Tensor{}, fmt.Errorf(message, m.Positions, maxSinusoids/m.Model)
	}
	table := sinusoids(m.Positions, m.Model, alternate)
	m.place = func(n *net, _ stack, s *sequence, x *onnx.Value) *onnx.Value {
		return onnx.Add(x, onnx.Gather(n.Constant(table), s.positions))
	}
	return table, nil
}

// parseTransformer reads the fields that Marian, BART and Pegasus share, with their defaults.
func parseTransformer(a *Architecture, config []byte, class string) (*transformer, error) {
	m := &transformer{
		Model: 1024, EncoderLayers: 12, DecoderLayers: 12, EncoderHeads: 16, DecoderHeads: 16, Shared: true,
		sublayers: sublayers{
			EncoderInner: 4096, DecoderInner: 4096, Positions: 1024, Activation: "gelu", Dropout: 0.1, Tied: true, a: a,
		},
	}
	if err := json.Unmarshal(config, m); err != nil {
		return nil, err
	}
	if !m.Shared {
		return nil, unsupported("share_encoder_decoder_embeddings", false)
	}
	m.model = m.Model
	m.encoder = stack{layers: m.EncoderLayers, heads: m.EncoderHeads}
	m.decoder = stack{layers: m.DecoderLayers, heads: m.DecoderHeads}
	m.names = weightNames{
		root: "model.", embedding: "shared.weight", copies: "embed_tokens.weight",
		projections: [3]string{".q_proj", ".k_proj", ".v_proj"}, cross: "encoder_attn",
		widen: "fc1", narrow: "fc2", lastNorm: "final_layer_norm",
	}
	return m, m.complete(class)
}

func (m *transformer) encode(n *net, source *sequence) *onnx.Value {
	return m.encoderLayers(n, source, m.embed(n, m.encoder, source))
}

func (m *transformer) decode(n *net, target *sequence) *onnx.Value {
	logits := m.logits(n, m.decoderStates(n, target))
	if !m.a.biased {
		return logits
	}
	return onnx.Add(logits, n.Weight(outputBias, 1, int64(m.a.Vocabulary)))
}

func (m *transformer) decoderStates(n *net, target *sequence) *onnx.Value {
	x := m.embed(n, m.decoder, target)
	for i := range m.decoder.layers {
		x = m.selfAttention(n, m.decoder, i, target, x)
		x = m.feedForward(n, m.decoder, i, m.crossAttention(n, i, target, x))
	}
	return m.endStack(n, m.decoder, x)
}

func (m *transformer) embed(n *net, in stack, s *sequence) *onnx.Value {
	x := m.tokens(n, s)
	if m.Scaled {
		x = onnx.Scale(x, math.Sqrt(float64(m.Model)))
	}
	return n.dropout(m.place(n, in, s, x), m.Dropout)
}

// sinusoids returns the paper's encoding of each position. The paper alternates sines and cosines;
// Marian has all the sines first.
func sinusoids(positions, width int64, alternate bool) onnx.Tensor {
	table, sines := make([]float32, positions*width), (width+1)/2
	for i := range sines {
		frequency := math.Pow(10000, -2*float64(i)/float64(width))
		sinAt, cosAt := i, sines+i
		if alternate {
			sinAt, cosAt = 2*i, 2*i+1
		}
		for p := range positions {
			sin, cos := math.Sincos(float64(p) * frequency)
			table[p*width+sinAt] = float32(sin)
			if cosAt < width {
				table[p*width+cosAt] = float32(cos)
			}
		}
	}
	return onnx.Tensor{Shape: []int64{positions, width}, Data: table}
}
