// Package safetensors reads a model's weights from a file in the safetensors format:
//
//	8 bytes   N, the header's length, little-endian
//	N bytes   JSON: for each tensor its type, its shape, and where it lies in the data
//	the rest  the data
package safetensors

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/phrasemill/phrasemill/internal/onnx"
)

// maxHeader is the format's own limit.
const maxHeader = 100_000_000

// File is an open list of tensors, each of which is read when it is asked for.
type File struct {
	data    *io.SectionReader
	entries map[string]entry
}

type entry struct {
	Type    string   `json:"dtype"`
	Shape   []int64  `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

// Open reads the header of a file of the given size, and checks that every tensor lies inside it.
func Open(r io.ReaderAt, size int64) (*File, error) {
	var prefix [8]byte
	if _, err := r.ReadAt(prefix[:], 0); err != nil {
		return nil, fmt.Errorf("it is too short for a safetensors file: %w", err)
	}
	length := binary.LittleEndian.Uint64(prefix[:])
	if length > maxHeader || int64(length) > size-8 {
		return nil, errors.New("it is not a safetensors file, or is cut short")
	}
	start := 8 + int64(length)
	var header map[string]json.RawMessage
	if err := json.NewDecoder(io.NewSectionReader(r, 8, start-8)).Decode(&header); err != nil {
		return nil, fmt.Errorf("its header is damaged: %w", err)
	}
	delete(header, "__metadata__")
	f := &File{data: io.NewSectionReader(r, start, size-start), entries: map[string]entry{}}
	for name, raw := range header {
		var e entry
		if err := json.Unmarshal(raw, &e); err != nil {
			return nil, fmt.Errorf("its header is damaged: %w", err)
		}
		if e.Offsets[0] < 0 || e.Offsets[0] > e.Offsets[1] || e.Offsets[1] > f.data.Size() {
			return nil, errors.New("it is cut short: a tensor lies beyond its end")
		}
		f.entries[name] = e
	}
	return f, nil
}

// Has reports whether the file holds a tensor of that name.
func (f *File) Has(name string) bool {
	_, ok := f.entries[name]
	return ok
}

// Tensor reads a tensor of 32-bit or 16-bit floats, and returns it in 32 bits.
func (f *File) Tensor(name string) (onnx.Tensor, error) {
	e, ok := f.entries[name]
	if !ok {
		return onnx.Tensor{}, fmt.Errorf("it has no tensor %s", name)
	}
	width := map[string]int64{"F32": 4, "F16": 2, "BF16": 2}[e.Type]
	if width == 0 {
		return onnx.Tensor{}, fmt.Errorf("the tensor %s has the type %s; F32, F16 and BF16 are supported", name, e.Type)
	}
	// In floating point the product cannot wrap round, and it is exact up to any file's size.
	size := float64(width)
	for _, n := range e.Shape {
		if size *= float64(n); n < 0 {
			size = math.NaN()
		}
	}
	if size != float64(e.Offsets[1]-e.Offsets[0]) {
		return onnx.Tensor{}, fmt.Errorf("the tensor %s has the shape %v but %d bytes", name, e.Shape, e.Offsets[1]-e.Offsets[0])
	}
	data := make([]float32, int64(size)/width)
	block := make([]byte, min(1<<16, int64(size)))
	for done := int64(0); done < int64(len(data)); done += int64(len(block)) / width {
		block = block[:min(int64(len(block)), int64(size)-done*width)]
		if _, err := f.data.ReadAt(block, e.Offsets[0]+done*width); err != nil {
			return onnx.Tensor{}, fmt.Errorf("reading the tensor %s: %w", name, err)
		}
		decode(data[done:][:int64(len(block))/width], block, e.Type)
	}
	return onnx.Tensor{Shape: e.Shape, Data: data}, nil
}

func decode(dst []float32, src []byte, typ string) {
	switch typ {
	case "F32":
		for i := range dst {
			dst[i] = math.Float32frombits(binary.LittleEndian.Uint32(src[4*i:]))
		}
	case "BF16":
		for i := range dst {
			dst[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(src[2*i:])) << 16)
		}
	case "F16":
		for i := range dst {
			dst[i] = widen(binary.LittleEndian.Uint16(src[2*i:]))
		}
	}
}

// widen converts from IEEE half precision. Moving the bits and then correcting the exponent's
// bias by a product handles subnormal numbers too.
func widen(half uint16) float32 {
	bits := uint32(half&0x8000)<<16 | uint32(half&0x7fff)<<13
	if half&0x7c00 == 0x7c00 {
		return math.Float32frombits(bits | 0x7f800000)
	}
	return math.Float32frombits(bits) * 0x1p112
}
