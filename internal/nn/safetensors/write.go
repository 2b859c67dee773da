package safetensors

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
)

// alignment is where the data starts, so that a reader which maps the file can use it in place.
const alignment = 64

// Write writes tensors of 32-bit floats in the order of their names, so that the same input gives the
// same bytes. It holds no copy of them, and w needs no buffer.
func Write(w io.Writer, tensors map[string]onnx.Tensor, metadata map[string]string) error {
	names := slices.Sorted(maps.Keys(tensors))
	header, err := headerOf(names, tensors, metadata)
	if err != nil {
		return err
	}
	if _, err := w.Write(header); err != nil {
		return err
	}
	for _, name := range names {
		if _, err := w.Write(tensors[name].Bytes()); err != nil {
			return err
		}
	}
	return nil
}

// headerOf returns all that comes before the data.
func headerOf(names []string, tensors map[string]onnx.Tensor, metadata map[string]string) ([]byte, error) {
	entries := map[string]any{}
	if len(metadata) > 0 {
		entries[metadataKey] = metadata
	}
	var at int64
	for _, name := range names {
		t := tensors[name]
		count := onnx.Elements(t.Shape)
		if data, ok := t.Data.([]float32); !ok || count != int64(len(data)) || name == metadataKey {
			const message = "cannot write the tensor %s: it must be floats that fill the shape %v"
			return nil, fmt.Errorf(message, name, t.Shape)
		}
		// A scalar's shape must be an empty list, not null.
		entries[name] = entry{Type: "F32", Shape: append([]int64{}, t.Shape...), Offsets: [2]int64{at, at + 4*count}}
		at += 4 * count
	}
	text, err := json.Marshal(entries)
	if err != nil {
		return nil, err
	}
	for (8+len(text))%alignment != 0 {
		text = append(text, ' ')
	}
	return append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...), nil
}
