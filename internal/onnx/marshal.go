package onnx

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// irVersion is the first version of the file format that has opset 21.
const irVersion = 10

// Model is a graph in the ONNX format, with the names that a run needs.
type Model struct {
	Bytes           []byte
	Inputs, Outputs []string
}

// Marshal writes the part of a graph that the outputs depend on. It asks weights for each weight's
// value, which must have the declared shape, and stores it in the model. If weights is nil, they
// become inputs instead. The same graph always gives the same bytes.
func Marshal(weights func(name string) (Tensor, error), outputs ...*Value) (*Model, error) {
	model := &Model{}
	var graph message
	graph.text(2, "phrasemill")
	for _, v := range Sorted(outputs...) {
		switch {
		case v.Op != "":
			graph.embed(1, nodeProto(v))
		case v.Constant != nil:
			graph.embed(5, tensorProto(v.Name, *v.Constant))
		case v.Shape != nil && weights != nil:
			t, err := weights(v.Name)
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
	m.text(4, v.Op)
	for _, name := range slices.Sorted(maps.Keys(v.Attrs)) {
		m.embed(5, attributeProto(name, v.Attrs[name]))
	}
	return m
}

func attributeProto(name string, value any) (m message) {
	const kind, kindFloat, kindInt, kindInts = 20, 1, 2, 7
	m.text(1, name)
	switch value := value.(type) {
	case float32:
		m.add(protowire.AppendFixed32(protowire.AppendTag(nil, 2, protowire.Fixed32Type), math.Float32bits(value)))
		m.number(kind, kindFloat)
	case int:
		m.number(3, int64(value))
		m.number(kind, kindInt)
	case []int64:
		for _, n := range value {
			m.number(8, n)
		}
		m.number(kind, kindInts)
	default:
		require(false, "the attribute "+name, "an int, a float32 or a []int64")
	}
	return m
}

func tensorProto(name string, t Tensor) (m message) {
	for _, n := range t.Shape {
		m.number(1, n)
	}
	m.number(2, int64(t.Type()))
	m.text(8, name)
	var raw message
	raw.add(t.raw())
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
