package safetensors

import (
	"bytes"
	"encoding/binary"
	"io"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
)

func written(t *testing.T, tensors map[string]onnx.Tensor, metadata map[string]string) (*File, []byte) {
	t.Helper()
	var out bytes.Buffer
	if err := Write(&out, tensors, metadata); err != nil {
		t.Fatal(err)
	}
	f, err := Open(bytes.NewReader(out.Bytes()), int64(out.Len()))
	if err != nil {
		t.Fatal(err)
	}
	return f, out.Bytes()
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	long := make([]float32, 2*blockFloats+2)
	for i := range long {
		long[i] = float32(i + 1)
	}
	tensors := map[string]onnx.Tensor{
		"long":   {Shape: []int64{2, blockFloats + 1}, Data: long},
		"scalar": {Data: []float32{-7}},
		"empty":  {Shape: []int64{0, 3}, Data: []float32{}},
	}
	metadata := map[string]string{"step": "12", "note": "a \"quoted\"\nline"}
	f, data := written(t, tensors, metadata)
	if _, again := written(t, tensors, metadata); !bytes.Equal(data, again) {
		t.Error("the same tensors gave other bytes")
	}
	if !maps.Equal(f.Metadata(), metadata) {
		t.Errorf("the metadata is %v", f.Metadata())
	}
	for name, want := range tensors {
		if got, err := f.Tensor(name); err != nil || !slices.Equal(got.Shape, want.Shape) || !slices.Equal(got.Floats(), want.Floats()) {
			t.Errorf("%s has the shape %v, or other numbers: %v", name, got.Shape, err)
		}
	}
	if at, length, _ := f.Span("scalar"); length != 4 || math.Float32frombits(binary.LittleEndian.Uint32(data[at:])) != -7 {
		t.Errorf("the scalar is not in the %d bytes at %d", length, at)
	}
	if at, _, _ := f.Span("empty"); at%alignment != 0 {
		t.Errorf("the data starts at %d", at)
	}
	if err := f.ReadInto("scalar", make([]float32, 2)); err == nil {
		t.Error("one number filled two")
	}
}

func TestWriteRefusesWhatIsNotATensorOfFloats(t *testing.T) {
	for _, tensor := range []onnx.Tensor{{Shape: []int64{3}, Data: []float32{1}}, {Shape: []int64{1}, Data: []int64{1}}} {
		if err := Write(io.Discard, map[string]onnx.Tensor{"w": tensor}, nil); err == nil {
			t.Errorf("wrote %v", tensor)
		}
	}
}
