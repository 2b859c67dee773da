// Package safetensors reads and writes a model's weights in the safetensors format:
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
	"maps"
	"math"
	"os"
	"slices"

	"github.com/x448/float16"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
)

// maxHeader is the format's own limit.
const maxHeader = 100_000_000

const metadataKey = "__metadata__"

// blockFloats is how many elements are read at a time.
const blockFloats = 1 << 16

// widths gives the bytes in an element of each supported type.
var widths = map[string]int{"F32": 4, "F16": 2, "BF16": 2}

// File is an open list of tensors, each of which is read when it is asked for.
type File struct {
	entries  map[string]entry
	metadata map[string]string
}

type entry struct {
	Type    string   `json:"dtype"`
	Shape   []int64  `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
	data    *io.SectionReader
}

// OpenFile is Open for the whole of a file, which must stay open while tensors are read.
func OpenFile(file *os.File) (*File, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return Open(file, info.Size())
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
	f := &File{entries: map[string]entry{}}
	data := io.NewSectionReader(r, start, size-start)
	for name, raw := range header {
		if name == metadataKey {
			if err := json.Unmarshal(raw, &f.metadata); err != nil {
				return nil, fmt.Errorf("its header is damaged: %w", err)
			}
			continue
		}
		e := entry{data: data}
		if err := json.Unmarshal(raw, &e); err != nil {
			return nil, fmt.Errorf("its header is damaged: %w", err)
		}
		if e.Offsets[0] < 0 || e.Offsets[0] > e.Offsets[1] || e.Offsets[1] > data.Size() {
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

// Metadata returns the free text of the header. It is nil if there is none.
func (f *File) Metadata() map[string]string { return f.metadata }

// Join adds the tensors of another shard of the same checkpoint.
func (f *File) Join(shard *File) { maps.Copy(f.entries, shard.entries) }

// Span returns where a tensor's bytes lie, from the start of its file.
func (f *File) Span(name string) (offset, length int64, ok bool) {
	e, ok := f.entries[name]
	if !ok {
		return 0, 0, false
	}
	_, start, _ := e.data.Outer()
	return start + e.Offsets[0], e.Offsets[1] - e.Offsets[0], true
}

// Tensor reads a tensor of 32-bit or 16-bit floats, and returns it in 32 bits.
func (f *File) Tensor(name string) (onnx.Tensor, error) {
	e, count, err := f.floats(name)
	if err != nil {
		return onnx.Tensor{}, err
	}
	data := make([]float32, count)
	if err := f.ReadInto(name, data); err != nil {
		return onnx.Tensor{}, err
	}
	return onnx.Tensor{Shape: e.Shape, Data: data}, nil
}

// ReadInto reads a tensor as Tensor does, into a slice of exactly its size.
func (f *File) ReadInto(name string, dst []float32) error {
	e, count, err := f.floats(name)
	if err != nil {
		return err
	}
	if count != len(dst) {
		return fmt.Errorf("the tensor %s has %d elements where %d are needed", name, count, len(dst))
	}
	width := widths[e.Type]
	block := make([]byte, width*min(count, blockFloats))
	at := e.Offsets[0]
	for part := range slices.Chunk(dst, blockFloats) {
		n, err := e.data.ReadAt(block[:width*len(part)], at)
		if err != nil {
			return fmt.Errorf("reading the tensor %s: %w", name, err)
		}
		decode(part, block, e.Type)
		at += int64(n)
	}
	return nil
}

// floats returns the entry of a tensor of floats, and the number of its elements.
func (f *File) floats(name string) (entry, int, error) {
	e, ok := f.entries[name]
	if !ok {
		return e, 0, fmt.Errorf("it has no tensor %s", name)
	}
	width := widths[e.Type]
	if width == 0 {
		return e, 0, fmt.Errorf("the tensor %s has the type %s; F32, F16 and BF16 are supported", name, e.Type)
	}
	// In floating point the product cannot wrap round, and it is exact up to any file's size.
	size := float64(width)
	for _, n := range e.Shape {
		size *= float64(n)
		if n < 0 {
			size = math.NaN()
		}
	}
	if size != float64(e.Offsets[1]-e.Offsets[0]) {
		return e, 0, fmt.Errorf("the tensor %s has the shape %v but %d bytes", name, e.Shape, e.Offsets[1]-e.Offsets[0])
	}
	return e, int(size) / width, nil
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
			dst[i] = float16.Frombits(binary.LittleEndian.Uint16(src[2*i:])).Float32()
		}
	}
}
