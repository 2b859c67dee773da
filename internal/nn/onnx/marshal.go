package onnx

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/phrasemill/phrasemill/internal/nn/onnx/onnxpb"
)

// irVersion is the first version of the file format that has opset 21.
const irVersion int64 = 10

// Model is a graph in the ONNX format, with the names that a run needs.
type Model struct {
	Bytes           []byte
	Inputs, Outputs []string
	// Outside is nil unless the tensors do not fit in Bytes. It is then the content of OutsideFile, in parts
	// that share the tensors' memory.
	Outside [][]byte
}

// WeightSource gives the value of the weight with that name.
type WeightSource func(name string) (Tensor, error)

// Layout says what a model holds and what each run supplies. With neither Weights nor External, the
// weights are inputs.
type Layout struct {
	// Weights gives each weight's value, which must have the declared shape, to store in the model.
	Weights WeightSource
	// External says where each weight's value lies, for a runtime that loads the model from a file.
	External func(name string) (Location, error)
	// Given are results that become inputs, which cuts one graph into several models.
	Given []*Value
	// MaxBytes is the size above which tensors go to Model.Outside. If it is 0, it is protobuf's limit of 2 GiB.
	MaxBytes int
}

// Location is a stretch of a file in the model's folder.
type Location struct {
	File           string
	Offset, Length int64
}

// Marshal is Layout.Marshal with the weights in the model or, if weights is nil, as inputs.
func Marshal(weights WeightSource, outputs ...*Value) (*Model, error) {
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
	graph := &onnxpb.GraphProto{Name: new("phrasemill")}
	for _, v := range sorted(outputs, inputs) {
		switch {
		case inputs(v) != nil:
			graph.Node = append(graph.Node, nodeProto(v))
		case v.Constant != nil:
			graph.Initializer = append(graph.Initializer, tensorProto(v, v.Constant.Shape, v.Constant.Bytes()))
		case v.Shape != nil && (l.External != nil || l.Weights != nil):
			weight, err := l.weightProto(v)
			if err != nil {
				return nil, err
			}
			graph.Initializer = append(graph.Initializer, weight)
		default:
			graph.Input = append(graph.Input, valueInfoProto(v))
			model.Inputs = append(model.Inputs, v.Name)
		}
	}
	for _, v := range outputs {
		graph.Output = append(graph.Output, valueInfoProto(v))
		model.Outputs = append(model.Outputs, v.Name)
	}

	opsets := []*onnxpb.OperatorSetIdProto{{Version: new(int64(Opset))}}
	if slices.ContainsFunc(graph.Node, func(node *onnxpb.NodeProto) bool { return node.Domain != nil }) {
		opsets = append(opsets, &onnxpb.OperatorSetIdProto{Domain: new(microsoftDomain), Version: new(int64(1))})
	}
	file := &onnxpb.ModelProto{IrVersion: new(irVersion), ProducerName: graph.Name, Graph: graph, OpsetImport: opsets}
	if proto.Size(file) > cmp.Or(l.MaxBytes, math.MaxInt32) {
		model.Outside = moveOutside(graph.Initializer)
	}
	// The messages share the weights' memory, so this makes the only copy of them.
	var err error
	model.Bytes, err = proto.Marshal(file)
	return model, err
}

func nodeProto(v *Value) *onnxpb.NodeProto {
	op, isMicrosoft := strings.CutPrefix(v.Op, microsoftDomain+".")
	node := &onnxpb.NodeProto{Name: &v.Name, OpType: &op, Input: Names(v.Inputs), Output: []string{v.Name}}
	if isMicrosoft {
		node.Domain = new(microsoftDomain)
	}
	for _, name := range slices.Sorted(maps.Keys(v.Attrs)) {
		node.Attribute = append(node.Attribute, attributeProto(name, v.Attrs[name]))
	}
	return node
}

// Names returns the name of each value.
func Names(values []*Value) (names []string) {
	for _, v := range values {
		names = append(names, v.Name)
	}
	return names
}

func attributeProto(name string, value any) *onnxpb.AttributeProto {
	switch value := value.(type) {
	case float32:
		return &onnxpb.AttributeProto{Name: &name, Type: onnxpb.AttributeProto_FLOAT.Enum(), F: &value}
	case int:
		return &onnxpb.AttributeProto{Name: &name, Type: onnxpb.AttributeProto_INT.Enum(), I: new(int64(value))}
	case string:
		return &onnxpb.AttributeProto{Name: &name, Type: onnxpb.AttributeProto_STRING.Enum(), S: []byte(value)}
	case []int64:
		return &onnxpb.AttributeProto{Name: &name, Type: onnxpb.AttributeProto_INTS.Enum(), Ints: value}
	}
	panic("onnx: the attribute " + name + " needs an int, a float32, a string or a []int64")
}

// weightProto returns a weight with its content, or with the place of its content in another file.
func (l Layout) weightProto(v *Value) (*onnxpb.TensorProto, error) {
	if l.External != nil {
		at, err := l.External(v.Name)
		weight := tensorProto(v, v.Shape, nil)
		pointTo(weight, at)
		return weight, err
	}
	t, err := l.Weights(v.Name)
	if err != nil {
		return nil, err
	}
	if t.Type() != v.Type || !slices.Equal(t.Shape, v.Shape) {
		const message = "the weight %s has the shape %v where floats of shape %v are needed"
		return nil, fmt.Errorf(message, v.Name, t.Shape, v.Shape)
	}
	return tensorProto(v, v.Shape, t.Bytes()), nil
}

func tensorProto(v *Value, shape []int64, content []byte) *onnxpb.TensorProto {
	return &onnxpb.TensorProto{Name: &v.Name, DataType: new(int32(v.Type)), Dims: shape, RawData: content}
}

// valueInfoProto describes an input or an output. Only the axes of a weight have fixed lengths.
func valueInfoProto(v *Value) *onnxpb.ValueInfoProto {
	tensor := &onnxpb.TypeProto_Tensor{ElemType: new(int32(v.Type)), Shape: &onnxpb.TensorShapeProto{}}
	for axis := range v.Rank {
		dimension := &onnxpb.TensorShapeProto_Dimension{}
		if v.Shape != nil {
			dimension.Value = &onnxpb.TensorShapeProto_Dimension_DimValue{DimValue: v.Shape[axis]}
		}
		tensor.Shape.Dim = append(tensor.Shape.Dim, dimension)
	}
	kind := &onnxpb.TypeProto{Value: &onnxpb.TypeProto_TensorType{TensorType: tensor}}
	return &onnxpb.ValueInfoProto{Name: &v.Name, Type: kind}
}
