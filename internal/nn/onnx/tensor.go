package onnx

import (
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/phrasemill/phrasemill/internal/nn/onnx/onnxpb"
)

// Type is the type of a tensor's elements, by its number in onnx.proto.
type Type int

// The element types.
const (
	Float = Type(onnxpb.TensorProto_FLOAT)
	Uint8 = Type(onnxpb.TensorProto_UINT8)
	Int8  = Type(onnxpb.TensorProto_INT8)
	Int64 = Type(onnxpb.TensorProto_INT64)
	Bool  = Type(onnxpb.TensorProto_BOOL)
)

// Tensor is an array in row-major order.
type Tensor struct {
	Shape []int64
	// Data is a []float32, a []int64 or a []bool. In a constant it may also be a []uint8 or a []int8.
	Data any
}

// Vector returns a tensor of rank 1 that shares the memory of data.
func Vector[T any](data ...T) Tensor { return Tensor{Shape: []int64{int64(len(data))}, Data: data} }

// Elements returns the number of elements that a shape holds.
func Elements(shape []int64) int64 {
	count := int64(1)
	for _, n := range shape {
		count *= n
	}
	return count
}

// Floats returns the elements of a Float tensor, and nil for any other.
func (t Tensor) Floats() []float32 {
	data, _ := t.Data.([]float32)
	return data
}

// Type returns the type of the elements.
func (t Tensor) Type() Type {
	switch t.Data.(type) {
	case []float32:
		return Float
	case []int64:
		return Int64
	case []bool:
		return Bool
	case []uint8:
		return Uint8
	case []int8:
		return Int8
	}
	panic(fmt.Sprintf("onnx: a tensor of %T", t.Data))
}

// Bytes returns the elements in little-endian order. It may share the tensor's memory.
func (t Tensor) Bytes() []byte {
	if data := t.Floats(); data != nil && binary.NativeEndian.Uint16([]byte{1, 0}) == 1 {
		return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), 4*len(data))
	}
	raw, err := binary.Append(nil, binary.LittleEndian, t.Data)
	if err != nil {
		panic(err) // Type refuses such data too.
	}
	return raw
}
