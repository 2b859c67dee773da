package onnx

import (
	"encoding/binary"
	"fmt"
	"unsafe"
)

// Type is the type of a tensor's elements, by its number in onnx.proto.
type Type int

// The element types.
const (
	Float Type = 1
	Uint8 Type = 2
	Int8  Type = 3
	Int64 Type = 7
	Bool  Type = 9
)

// Tensor is an array in row-major order.
type Tensor struct {
	Shape []int64
	Data  any // []float32, []int64 or []bool; in a constant also []uint8 or []int8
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
		panic(err) // only for data that Type refuses too
	}
	return raw
}
