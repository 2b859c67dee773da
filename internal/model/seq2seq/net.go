package seq2seq

import "github.com/phrasemill/phrasemill/internal/nn/onnx"

// LinearFunc makes the product x wᵀ + bias, where w is a weight and bias one or nil.
type LinearFunc func(x, w, bias *onnx.Value) *onnx.Value

// net is a graph under construction, with the layers that all architectures share.
type net struct {
	onnx.Graph
	product LinearFunc
	// noise is nil where nothing is dropped.
	noise *noise
	// predictions is how many times the decoder predicts each token, each from one step further back.
	predictions int64

	// The decoder attends to memory, the encoder's states for source.
	source *sequence
	memory *onnx.Value
	// sourceIDs is the input that source was made from, with its padding.
	sourceIDs *onnx.Value
	// synonymWeights is KEPN's attention over the synonyms, as [sources, 1, tokens, synonyms].
	synonymWeights *onnx.Value
	// fromEncoder marks what the decoder reads of the encoder, under a name, and returns it.
	fromEncoder func(name string, v *onnx.Value) *onnx.Value
}

func newNet() *net { return &net{product: onnx.Linear, predictions: 1, fromEncoder: unchanged} }

// unchanged serves as net.fromEncoder and sequence.remember in a graph that runs in one piece.
func unchanged(_ string, v *onnx.Value) *onnx.Value { return v }

// linear applies the layer of that name.
func (n *net) linear(name string, x *onnx.Value, in, out int64, biased bool) *onnx.Value {
	var bias *onnx.Value
	if biased {
		bias = n.Weight(name+".bias", out)
	}
	return n.product(x, n.Weight(name+".weight", out, in), bias)
}

// attention is one multi-head attention layer (Vaswani et al., 2017), without its last projection.
type attention struct {
	// name is that under which its keys and values are kept between steps.
	name         string
	heads, width int64
	// project applies the layer's projection for queries, keys or values.
	project func(role role, x *onnx.Value) *onnx.Value
	dropout float64
}

// role is what a projection is for.
type role int

const (
	query role = iota
	key
	value
)

// self lets the tokens of s, with the states x, attend to each other. bias is added to the scores:
// s.mask, with any terms of the architecture's own.
func (n *net) self(a attention, s *sequence, x, bias *onnx.Value) *onnx.Value {
	part := func(r role) *onnx.Value { return s.own.split(a.project(r, x), a.heads, a.width) }
	keys := s.remember(a.name+".key", part(key))
	values := s.remember(a.name+".value", part(value))
	return s.own.join(n.attend(a, part(query), keys, values, bias), a.heads, a.width)
}

// cross lets the tokens of s attend to their source.
func (n *net) cross(a attention, s *sequence, x *onnx.Value) *onnx.Value {
	part := func(name string, r role) *onnx.Value {
		return n.fromEncoder(a.name+name, n.source.own.split(a.project(r, n.memory), a.heads, a.width))
	}
	queries := s.bySource.split(a.project(query, x), a.heads, a.width)
	heads := n.attend(a, queries, part(".key", key), part(".value", value), n.source.mask)
	return s.bySource.join(heads, a.heads, a.width)
}

// attend takes and returns tensors of [sequences, heads, tokens, width]. bias may be nil.
func (n *net) attend(a attention, queries, keys, values, bias *onnx.Value) *onnx.Value {
	weights := onnx.Softmax(addOptional(onnx.MatMulT(queries, keys), bias))
	return onnx.MatMul(n.dropout(weights, a.dropout), values)
}

// addOptional is Add for a b that may be nil.
func addOptional(a, b *onnx.Value) *onnx.Value {
	if b == nil {
		return a
	}
	return onnx.Add(a, b)
}
