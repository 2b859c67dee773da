package onnx

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// irVersion is the first version of the file format that has opset 21.
const irVersion = 10

// Model is a graph in the ONNX format, with the names that a run needs.
type Model struct {
	Bytes           []byte
	Inputs, Outputs []string
}

// Layout says what a model holds and what each run supplies. With neither Weights nor External, the
// weights are inputs.
type Layout struct {
	// Weights gives each weight's value, which must have the declared shape, to store in the model.
	Weights func(name string) (Tensor, error)
	// External says where each weight's value lies, for a runtime that loads the model from a file.
	External func(name string) (Location, error)
	// Given are results that become inputs, which cuts one graph into several models.
	Given []*Value
}

// Location is a stretch of a file in the model's folder.
type Location struct {
	File           string
	Offset, Length int64
}

// Marshal is Layout.Marshal with the weights in the model or, if weights is nil, as inputs.
func Marshal(weights func(name string) (Tensor, error), outputs ...*Value) (*Model, error) {
	return Layout{Weights: weights}.Marshal(outputs...)
}

// Marshal writes the part of a graph that the outputs depend on. The same graph always gives the
// same bytes.
func (l Layout) Marshal(outputs ...*Value) (*Model, error) {
	inputs := func(v *Value) []*Value {
		if slices.Contains(l.Given, v) {
			return nil
		}
		return v.Inputs
	}
	model := &Model{}
	var graph message
	graph.text(2, "phrasemill")
	values := sorted(outputs, inputs)
	for _, v := range values {
		switch {
		case inputs(v) != nil:
			graph.embed(1, nodeProto(v))
		case v.Constant != nil:
			graph.embed(5, tensorProto(v.Name, *v.Constant))
		case v.Shape != nil && l.External != nil:
			at, err := l.External(v.Name)
			if err != nil {
				return nil, err
			}
			graph.embed(5, externalTensorProto(v, at))
		case v.Shape != nil && l.Weights != nil:
			t, err := l.Weights(v.Name)
			if err != nil {
				return nil, err
			}
			if t.Type() != v.Type || !slices.Equal(t.Shape, v.Shape) {
				return nil, fmt.Errorf("the weight %s has the shape %v where floats of shape %v are needed", v.Name, t.Shape, v.Shape)
			}
			graph.embed(5, tensorProto(v.Name, t))
		default:
			graph.embed(11, valueInfoProto(v))
			model.Inputs = append(model.Inputs, v.Name)
		}
	}
	for _, v := range outputs {
		graph.embed(12, valueInfoProto(v))
		model.Outputs = append(model.Outputs, v.Name)
	}

	var opset, file message
	opset.number(2, Opset)
	file.number(1, irVersion)
	file.text(2, "phrasemill")
	file.embed(7, graph)
	file.embed(8, opset)
	if slices.ContainsFunc(values, func(v *Value) bool { return strings.HasPrefix(v.Op, microsoft+".") }) {
		var own message
		own.text(1, microsoft)
		own.number(2, 1)
		file.embed(8, own)
	}
	if file.size > math.MaxInt32 {
		return nil, errors.New("the weights take over 2 GiB, the limit of an ONNX model")
	}
	model.Bytes = slices.Concat(file.parts...)
	return model, nil
}

// The functions below write the messages of onnx.proto that they are named after, by its field
// numbers.

func nodeProto(v *Value) (m message) {
	for _, input := range v.Inputs {
		m.text(1, input.Name)
	}
	m.text(2, v.Name)
	m.text(3, v.Name)
	op, own := strings.CutPrefix(v.Op, microsoft+".")
	m.text(4, op)
	if own {
		m.text(7, microsoft)
	}
	for _, name := range slices.Sorted(maps.Keys(v.Attrs)) {
		m.embed(5, attributeProto(name, v.Attrs[name]))
	}
	return m
}

func attributeProto(name string, value any) (m message) {
	const kind, kindFloat, kindInt, kindString, kindInts = 20, 1, 2, 3, 7
	m.text(1, name)
	switch value := value.(type) {
	case float32:
		m.add(protowire.AppendFixed32(protowire.AppendTag(nil, 2, protowire.Fixed32Type), math.Float32bits(value)))
		m.number(kind, kindFloat)
	case int:
		m.number(3, int64(value))
		m.number(kind, kindInt)
	case string:
		m.text(4, value)
		m.number(kind, kindString)
	case []int64:
		for _, n := range value {
			m.number(8, n)
		}
		m.number(kind, kindInts)
	default:
		require(false, "the attribute "+name, "an int, a float32, a string or a []int64")
	}
	return m
}

func externalTensorProto(v *Value, at Location) message {
	m := emptyTensorProto(v.Name, v.Type, v.Shape)
	for _, pair := range [][2]string{{"location", at.File}, {"offset", fmt.Sprint(at.Offset)}, {"length", fmt.Sprint(at.Length)}} {
		var entry message
		entry.text(1, pair[0])
		entry.text(2, pair[1])
		m.embed(13, entry)
	}
	m.number(14, 1)
	return m
}

func emptyTensorProto(name string, t Type, shape []int64) (m message) {
	for _, n := range shape {
		m.number(1, n)
	}
	m.number(2, int64(t))
	m.text(8, name)
	return m
}

func tensorProto(name string, t Tensor) message {
	m := emptyTensorProto(name, t.Type(), t.Shape)
	var raw message
	raw.add(t.Bytes())
	m.embed(9, raw)
	return m
}

func valueInfoProto(v *Value) (m message) {
	var shape, tensorType, typ message
	for axis := range v.Rank {
		var dimension message
		if v.Shape != nil {
			dimension.number(1, v.Shape[axis])
		}
		shape.embed(1, dimension)
	}
	tensorType.number(1, int64(v.Type))
	tensorType.embed(2, shape)
	typ.embed(1, tensorType)
	m.text(1, v.Name)
	m.embed(2, typ)
	return m
}

// message is a protocol buffer in pieces, so that weights are copied once however deep they lie.
type message struct {
	parts [][]byte
	size  int64
}

func (m *message) add(part []byte) {
	m.parts = append(m.parts, part)
	m.size += int64(len(part))
}

func (m *message) number(field protowire.Number, n int64) {
	m.add(protowire.AppendVarint(protowire.AppendTag(nil, field, protowire.VarintType), uint64(n)))
}

func (m *message) text(field protowire.Number, s string) {
	m.add(protowire.AppendString(protowire.AppendTag(nil, field, protowire.BytesType), s))
}

func (m *message) embed(field protowire.Number, inner message) {
	m.add(protowire.AppendVarint(protowire.AppendTag(nil, field, protowire.BytesType), uint64(inner.size)))
	m.parts = append(m.parts, inner.parts...)
	m.size += inner.size
}
