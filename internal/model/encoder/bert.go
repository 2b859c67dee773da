package encoder

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
)

// architecture is a model's config.json. RoBERTa has BERT's layers, and differs only in how it
// numbers positions. DistilBERT has them under other names, and has no segments.
type architecture struct {
	Type         string  `json:"model_type"`
	Vocabulary   int64   `json:"vocab_size"`
	Hidden       int64   `json:"hidden_size"`
	Intermediate int64   `json:"intermediate_size"`
	Heads        int64   `json:"num_attention_heads"`
	Layers       int     `json:"num_hidden_layers"`
	Positions    int64   `json:"max_position_embeddings"`
	Segments     int64   `json:"type_vocab_size"`
	Pad          int64   `json:"pad_token_id"`
	Epsilon      float32 `json:"layer_norm_eps"`
	Activation   string  `json:"hidden_act"`
	PositionKind string  `json:"position_embedding_type"`
	Decoder      bool    `json:"is_decoder"`

	Labels map[int]string `json:"id2label"` // Only a classifier needs them.
}

// UnmarshalJSON reads DistilBERT's names of the fields too.
func (a *architecture) UnmarshalJSON(data []byte) error {
	type usual architecture
	distilled := struct {
		Hidden       *int64  `json:"dim"`
		Intermediate *int64  `json:"hidden_dim"`
		Heads        *int64  `json:"n_heads"`
		Layers       *int    `json:"n_layers"`
		Activation   *string `json:"activation"`
	}{&a.Hidden, &a.Intermediate, &a.Heads, &a.Layers, &a.Activation}
	if err := json.Unmarshal(data, (*usual)(a)); err != nil || a.Type != "distilbert" {
		return err
	}
	return json.Unmarshal(data, &distilled)
}

func (a *architecture) isRoBERTa() bool { return a.Type == "roberta" || a.Type == "xlm-roberta" }

// defaults holds what transformers assumes where a config.json is silent.
var defaults = architecture{Segments: 2, Pad: 1, Epsilon: 1e-12, Activation: "gelu", PositionKind: "absolute"}

var activations = map[string]func(*onnx.Value) *onnx.Value{"gelu": onnx.Gelu, "relu": onnx.Relu}

// maxLayers is far above any real encoder, and keeps a damaged file from exhausting memory.
const maxLayers = 1000

func (a *architecture) check() error {
	switch {
	case a.Type != "bert" && a.Type != "distilbert" && !a.isRoBERTa():
		return fmt.Errorf("its type is %q; the supported types are bert, distilbert, roberta and xlm-roberta", a.Type)
	case activations[a.Activation] == nil:
		return fmt.Errorf("its activation is %q; gelu and relu are supported", a.Activation)
	case a.PositionKind != "absolute" || a.Decoder:
		return fmt.Errorf("it is not an encoder with absolute positions")
	case a.Heads < 1 || a.Hidden%a.Heads != 0 || a.Layers < 1 || a.Layers > maxLayers || a.longest() < 3:
		return fmt.Errorf("the sizes in its config.json do not fit together")
	}
	return nil
}

// longest returns the number of tokens that the model has positions for.
func (a *architecture) longest() int {
	if !a.isRoBERTa() {
		return int(a.Positions)
	}
	return int(a.Positions - a.Pad - 1)
}

// appendPositions numbers a sequence's tokens. RoBERTa counts on from the id of its padding token,
// and does not count that token.
func (a *architecture) appendPositions(positions, ids []int64) []int64 {
	last := a.Pad
	for i, id := range ids {
		switch {
		case !a.isRoBERTa():
			positions = append(positions, int64(i))
		case id == a.Pad:
			positions = append(positions, a.Pad)
		default:
			last++
			positions = append(positions, last)
		}
	}
	return positions
}

// bert builds the graph of Devlin et al. (2019). The sequences of a batch have one length, so there
// is no padding and no mask. Between layers the states are a matrix with a row for each token.
type bert struct {
	onnx.Graph
	*architecture
	batch, length *onnx.Value
	product       product
}

// product returns x wᵀ + bias.
type product func(x, w, bias *onnx.Value) *onnx.Value

// states returns the states after the given number of layers, for the inputs "ids" and "positions".
func (b *bert) states(layers int) *onnx.Value {
	ids := b.Input("ids", onnx.Int64, 2)
	b.batch = onnx.Dim(ids, 0)
	b.length = onnx.Dim(ids, 1)
	x := b.embed(ids, b.Input("positions", onnx.Int64, 2))
	for i := range layers {
		x = b.layer(i, x, x)
	}
	return x
}

// logits returns the answer of RoBERTa's classification head. The head reads only the first token's
// state, so the last layer computes no other.
func (b *bert) logits() *onnx.Value {
	x := b.states(b.Layers - 1)
	sequences := onnx.Reshape(x, b.batch, b.length, b.Ints(b.Hidden))
	first := b.rows(onnx.Slice(sequences, 1, b.Ints(0), b.Ints(1)))
	first = b.layer(b.Layers-1, first, x)
	inner := onnx.Tanh(b.linear("classifier.dense", first, b.Hidden, b.Hidden))
	return b.linear("classifier.out_proj", inner, b.Hidden, int64(len(b.Labels)))
}

// predictions returns the states that the output layer of a masked language model reads.
func (b *bert) predictions() *onnx.Value {
	const name = "cls.predictions.transform."
	return b.norm(name, activations[b.Activation](b.linear(name+"dense", b.states(b.Layers), b.Hidden, b.Hidden)))
}

// layer returns the next states of the tokens in x, which attend to all the tokens.
func (b *bert) layer(i int, x, all *onnx.Value) *onnx.Value {
	name := fmt.Sprintf("encoder.layer.%d.", i)
	return b.feedForward(name, b.attend(name+"attention.", x, all))
}

func (b *bert) embed(ids, positions *onnx.Value) *onnx.Value {
	lookup := func(kind string, rows int64, indices *onnx.Value) *onnx.Value {
		return onnx.Gather(b.Weight("embeddings."+kind+"_embeddings.weight", rows, b.Hidden), indices)
	}
	x := lookup("word", b.Vocabulary, ids)
	if b.Type != "distilbert" {
		x = onnx.Add(x, lookup("token_type", b.Segments, b.Ints(0)))
	}
	return b.norm("embeddings.", b.rows(onnx.Add(x, lookup("position", b.Positions, positions))))
}

func (b *bert) attend(name string, x, all *onnx.Value) *onnx.Value {
	width := b.Hidden / b.Heads
	heads := func(role string, x *onnx.Value, perm ...int64) *onnx.Value {
		y := b.linear(name+"self."+role, x, b.Hidden, b.Hidden)
		return onnx.Transpose(onnx.Reshape(y, b.batch, b.Ints(-1), b.Ints(b.Heads), b.Ints(width)), perm...)
	}
	scores := onnx.MatMul(heads("query", x, 0, 2, 1, 3), heads("key", all, 0, 2, 3, 1))
	weights := onnx.Softmax(onnx.Mul(scores, b.Scalar(float32(1/math.Sqrt(float64(width))))))
	mixed := onnx.Transpose(onnx.MatMul(weights, heads("value", all, 0, 2, 1, 3)), 0, 2, 1, 3)
	return b.output(name, b.rows(mixed), b.Hidden, x)
}

func (b *bert) feedForward(name string, x *onnx.Value) *onnx.Value {
	inner := activations[b.Activation](b.linear(name+"intermediate.dense", x, b.Hidden, b.Intermediate))
	return b.output(name, inner, b.Intermediate, x)
}

// output ends a sublayer: a projection, the residual connection and a normalisation.
func (b *bert) output(name string, x *onnx.Value, width int64, residual *onnx.Value) *onnx.Value {
	return b.norm(name+"output.", onnx.Add(b.linear(name+"output.dense", x, width, b.Hidden), residual))
}

func (b *bert) linear(name string, x *onnx.Value, in, out int64) *onnx.Value {
	return b.product(x, b.Weight(name+".weight", out, in), b.Weight(name+".bias", out))
}

func (b *bert) norm(name string, x *onnx.Value) *onnx.Value {
	name += "LayerNorm."
	return onnx.LayerNorm(x, b.Weight(name+"weight", b.Hidden), b.Weight(name+"bias", b.Hidden), b.Epsilon)
}

func (b *bert) rows(x *onnx.Value) *onnx.Value {
	return onnx.Reshape(x, b.Ints(-1), b.Ints(b.Hidden))
}
