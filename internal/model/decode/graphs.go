package decode

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/phrasemill/phrasemill/internal/model/seq2seq"
	"github.com/phrasemill/phrasemill/internal/nn/onnx"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
)

// lanes is the multiple that sources are padded to. The runtime sums whole vectors in one order and a
// remainder in another, so without it the last bits of a result would depend on the longest source of
// the batch, and rounding to int8 would magnify that.
const lanes = 16

// graphs is a network on ONNX Runtime.
type graphs struct {
	encoder, decoder *ort.Session
	// Only names are kept of the graph, since it would keep the weights alive.
	memoryNames, pastNames        []string
	pad, vocabulary, heads, width int64
	readsSynonyms                 bool
	spare                         sync.Pool // of *cache
}

// Open loads a model. The decoder keeps no reference to the weights.
func Open(ctx context.Context, a *seq2seq.Architecture, w seq2seq.Weights, o Options) (*Decoder, error) {
	var linear seq2seq.LinearFunc
	if o.Int8 {
		linear = quantised(w, a.Head())
	}
	in := a.Inference(linear)
	g := &graphs{memoryNames: names(in.Memory), pastNames: names(in.Past), pad: a.Pad, vocabulary: int64(a.Vocabulary), heads: in.Heads, width: in.Width}
	g.readsSynonyms = a.Synonyms
	load := func(part func(onnx.Layout) (*onnx.Model, error)) (*ort.Session, error) {
		model, err := part(onnx.Layout{Weights: func(name string) (onnx.Tensor, error) {
			if t, ok := w[name]; ok {
				return t, nil
			}
			return onnx.Tensor{}, errors.New("the model lacks the weight " + name)
		}})
		if err != nil {
			return nil, err
		}
		return ort.NewSession(ctx, model, o.Runtime)
	}
	var err error
	if g.encoder, err = load(in.Encoder); err != nil {
		return nil, err
	}
	if g.decoder, err = load(in.Decoder); err != nil {
		return nil, errors.Join(err, g.encoder.Close())
	}
	d := newDecoder(g, a.Start, a.End, a.Vocabulary, o)
	d.longest = a.Longest
	return d, nil
}

func names(values []*onnx.Value) (list []string) {
	for _, v := range values {
		list = append(list, v.Name)
	}
	return list
}

func (g *graphs) Close() error { return errors.Join(g.encoder.Close(), g.decoder.Close()) }

// cache is the state of a batch. The runtime reads and writes its memory in place.
type cache struct {
	*graphs
	length, steps int64 // of the padded sources, and of the past
	mask          []int64
	memory        []onnx.Tensor
	past, present []onnx.Tensor
	logProbs      onnx.Tensor
}

func (g *graphs) begin(ctx context.Context, sources [][]int64, synonyms ...[]seq2seq.Synonym) (stepper, error) {
	c, _ := g.spare.Get().(*cache)
	if c == nil {
		c = &cache{graphs: g, memory: make([]onnx.Tensor, len(g.memoryNames))}
		c.past, c.present = make([]onnx.Tensor, len(g.pastNames)), make([]onnx.Tensor, len(g.pastNames))
	}
	length := 0
	for _, source := range sources {
		length = max(length, (len(source)+lanes-1)/lanes*lanes)
	}
	c.length, c.steps, c.mask = int64(length), 0, make([]int64, len(sources)*length)
	ids := slices.Repeat([]int64{g.pad}, len(c.mask))
	for i, source := range sources {
		for j, id := range source {
			ids[i*length+j], c.mask[i*length+j] = id, 1
		}
	}
	shape := []int64{int64(len(sources)), c.length}
	for i := range c.memory {
		resize(&c.memory[i], shape[0], g.heads, c.length, g.width)
	}
	for i := range c.past {
		resize(&c.past[i], shape[0], g.heads, 0, g.width)
	}
	inputs := map[string]onnx.Tensor{seq2seq.SourceIDs: {Shape: shape, Data: ids}, seq2seq.SourceMask: {Shape: shape, Data: c.mask}}
	if g.readsSynonyms {
		// Their keys and values have shapes of their own, so the runtime allocates.
		var err error
		inputs[seq2seq.SynonymIDs], inputs[seq2seq.SynonymPositions] = seq2seq.PaddedSynonyms(synonyms)
		c.memory, err = g.encoder.Run(ctx, inputs)
		return c, err
	}
	_, err := g.encoder.RunInto(ctx, inputs, c.memory)
	return c, err
}

func (c *cache) step(ctx context.Context, keep []int, parents, tokens []int64) ([]float32, error) {
	sources, rows := int64(len(keep)), int64(len(tokens))
	c.mask = compact(c.mask, keep, int(c.length))
	inputs := map[string]onnx.Tensor{
		seq2seq.SourceMask: {Shape: []int64{sources, c.length}, Data: c.mask},
		seq2seq.Tokens:     {Shape: []int64{rows}, Data: tokens},
		seq2seq.Parents:    {Shape: []int64{rows}, Data: parents},
		seq2seq.Position:   {Shape: []int64{1}, Data: []int64{c.steps}},
	}
	for i, name := range c.memoryNames {
		t := &c.memory[i]
		t.Shape[0], t.Data = sources, compact(t.Floats(), keep, int(t.Shape[1]*t.Shape[2]*t.Shape[3]))
		inputs[name] = *t
	}
	c.steps++
	for i, name := range c.pastNames {
		inputs[name] = c.past[i]
		resize(&c.present[i], rows, c.heads, c.steps, c.width)
	}
	resize(&c.logProbs, rows, c.vocabulary)
	_, err := c.decoder.RunInto(ctx, inputs, append([]onnx.Tensor{c.logProbs}, c.present...))
	c.past, c.present = c.present, c.past
	return c.logProbs.Floats(), err
}

func (c *cache) release() { c.spare.Put(c) }

// resize gives a tensor a new shape with undefined content, in its old memory if that is enough.
func resize(t *onnx.Tensor, shape ...int64) {
	size := int64(1)
	for _, n := range shape {
		size *= n
	}
	data := t.Floats()
	if size > int64(cap(data)) || data == nil {
		data = make([]float32, size, max(size, 2*int64(cap(data))))
	}
	t.Shape, t.Data = shape, data[:size]
}

// compact keeps the blocks that keep names. None moves toward the end.
func compact[T any](data []T, keep []int, block int) []T {
	for to, from := range keep {
		if to != from {
			copy(data[to*block:], data[from*block:][:block])
		}
	}
	return data[:len(keep)*block]
}
