package safetensors

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

func file(dtype, shape string, size int, data any) []byte {
	header := fmt.Sprintf(`{"__metadata__":{"format":"pt"},"w":{"dtype":%q,"shape":%s,"data_offsets":[0,%d]}}  `, dtype, shape, size)
	b, err := binary.Append(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...), binary.LittleEndian, data)
	if err != nil {
		panic(err)
	}
	return b
}

func read(data []byte) ([]float32, error) {
	f, err := Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	tensor, err := f.Tensor("w")
	return tensor.Floats(), err
}

func TestTypes(t *testing.T) {
	long := make([]float32, blockFloats+1) // more than one block
	for i := range long {
		long[i] = float32(i) / 3
	}
	for name, c := range map[string]struct {
		file []byte
		want []float32
	}{
		"F32":    {file("F32", fmt.Sprint([]int{len(long)}), 4*len(long), long), long},
		"BF16":   {file("BF16", "[1,2]", 4, []uint16{0x3f80, 0xc049}), []float32{1, -3.140625}},
		"F16":    {file("F16", "[5]", 10, []uint16{0x3c00, 0xc100, 1, 0x7bff, 0xfc00}), []float32{1, -2.5, 0x1p-24, 65504, float32(math.Inf(-1))}},
		"scalar": {file("F32", "[]", 4, float32(2)), []float32{2}},
		"empty":  {file("F32", "[0,3]", 0, []byte{}), nil},
	} {
		if got, err := read(c.file); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %.5v, %v", name, got[:min(len(got), 5)], err)
		}
	}
}

var damaged = map[string][]byte{
	"too short":            []byte("abc"),
	"not a safetensors":    []byte("version https://git-lfs.github.com/spec/v1"),
	"header is damaged":    file("F32", `"two"`, 8, []float32{1, 2}),
	"cut short":            file("F32", "[2]", 8, []float32{1}),
	"has the type I64":     file("I64", "[1]", 8, []int64{1}),
	"shape [3] but 8":      file("F32", "[3]", 8, []float32{1, 2}),
	"shape [-1 -2] but":    file("F32", "[-1,-2]", 8, []float32{1, 2}),
	"4611686018427387906]": file("F32", "[4611686018427387906]", 8, []float32{1, 2}),
}

func TestDamagedFiles(t *testing.T) {
	for want, data := range damaged {
		if _, err := read(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, data := range damaged {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if floats, _ := read(data); 2*len(floats) > len(data) {
			t.Errorf("%d floats from %d bytes", len(floats), len(data))
		}
	})
}
