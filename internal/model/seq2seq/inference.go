package seq2seq

import (
	"slices"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
)

// The inputs of the encoder, each of Int64 as [sources, length]. The mask is 1 for a token and 0 for
// the padding after them.
const (
	SourceIDs  = "input_ids"
	SourceMask = "attention_mask"
)

// The inputs of a decoder step, besides SourceMask, Inference.Memory and Inference.Past. Each is a
// vector of Int64. A source's beams lie together, and all sources have equally many.
const (
	// Tokens holds each beam's last token, which in the first step is Architecture.Start.
	Tokens = "tokens"
	// Parents holds, for each beam, the row of the past that it continues.
	Parents = "parents"
	// Position is one number, the count of the steps before.
	Position = "position"
)

// Inference is the encoder and one step of the decoder, as parts of one graph.
type Inference struct {
	// Memory is what the encoder gives and each step takes: the keys and values of the sources, as
	// [sources, heads, length, width]. Those of synonyms and of a pointer have other lengths in the last three.
	Memory []*onnx.Value
	// LogProbabilities is a step's first result, as [beams, vocabulary].
	LogProbabilities *onnx.Value
	// Present[i] is a result of one step and the input Past[i] of the next: the keys or values of the
	// tokens so far, as [beams, Heads, steps, Width]. The first step takes a past of 0 steps.
	Past, Present []*onnx.Value
	Heads, Width  int64
}

// Inference builds the graphs for generating. linear makes the products with weights; if it is nil
// they are in floats.
func (a *Architecture) Inference(linear LinearFunc) *Inference {
	n, in := newNet(), &Inference{}
	if linear != nil {
		n.product = linear
	}
	n.fromEncoder = func(name string, v *onnx.Value) *onnx.Value {
		in.Memory = append(in.Memory, v.Named("memory."+name))
		return v
	}
	mask := a.encode(n)

	position := n.Input(Position, onnx.Int64, 1)
	parents := n.Input(Parents, onnx.Int64, 1)
	step := &sequence{
		ids: n.Input(Tokens, onnx.Int64, 1), queries: position, keys: onnx.Range(onnx.Add(position, n.Int(1))),
		own: single{n, in}, bySource: beams{n, onnx.Dim(mask, 0)},
	}
	step.positions = onnx.Expand(position, step.ids)
	step.remember = func(name string, fresh *onnx.Value) *onnx.Value {
		past := n.Input("past."+name, onnx.Float, 4)
		present := onnx.Concat(2, onnx.Gather(past, parents), fresh).Named("present." + name)
		in.Past = append(in.Past, past)
		in.Present = append(in.Present, present)
		return present
	}
	in.LogProbabilities = onnx.LogSoftmax(a.family.decode(n, step)).Named("log_probabilities")
	return in
}

// Head names the weight of the output layer, whose product only a softmax reads.
func (a *Architecture) Head() string { return a.head }

// encode adds the encoder, and returns the mask of its input.
func (a *Architecture) encode(n *net) *onnx.Value {
	mask := n.Input(SourceMask, onnx.Int64, 2)
	n.sourceIDs = n.Input(SourceIDs, onnx.Int64, 2)
	n.source, _ = n.sentences(n.sourceIDs, mask, false)
	n.memory = a.family.encode(n, n.source)
	return mask
}

// Encoder returns the model whose outputs are Memory.
func (in *Inference) Encoder(layout onnx.Layout) (*onnx.Model, error) {
	return layout.Marshal(in.Memory...)
}

// Decoder returns the model whose outputs are LogProbabilities and Present.
func (in *Inference) Decoder(layout onnx.Layout) (*onnx.Model, error) {
	layout.Given = in.Memory
	return layout.Marshal(slices.Concat([]*onnx.Value{in.LogProbabilities}, in.Present)...)
}

// single makes each row a group of its own.
type single struct {
	n  *net
	in *Inference
}

func (s single) split(x *onnx.Value, heads, width int64) *onnx.Value {
	s.in.Heads, s.in.Width = heads, width
	return onnx.Reshape(x, s.n.Ints(-1), s.n.Ints(heads), s.n.Ints(1), s.n.Ints(width))
}

func (s single) join(x *onnx.Value, heads, width int64) *onnx.Value {
	return s.n.matrix(x, heads*width)
}

// beams treats a source's beams as its queries, so that they share its keys and values.
type beams struct {
	n       *net
	sources *onnx.Value
}

func (b beams) split(x *onnx.Value, heads, width int64) *onnx.Value {
	return onnx.Transpose(onnx.Reshape(x, b.sources, b.n.Ints(-1), b.n.Ints(heads), b.n.Ints(width)), 0, 2, 1, 3)
}

func (b beams) join(x *onnx.Value, heads, width int64) *onnx.Value {
	return b.n.matrix(onnx.Transpose(x, 0, 2, 1, 3), heads*width)
}

func (b beams) toRows(x *onnx.Value) *onnx.Value { return b.n.lastAxisRows(x) }
