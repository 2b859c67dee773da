package onnx_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
)

func TestAModelOverTheLimitRunsWithItsTensorsOutside(t *testing.T) {
	neuraltest.Runtime(t)
	// With an odd number of rows the second tensor needs padding before it.
	const rows, limit = 1025, 2000
	counting := onnx.Tensor{Shape: []int64{rows, 1}, Data: make([]float32, rows)}
	for i := range rows {
		counting.Floats()[i] = float32(i)
	}
	var g onnx.Graph
	halves := g.Constant(onnx.Tensor{Shape: counting.Shape, Data: slices.Repeat([]float32{0.5}, rows)})
	at := g.Input("at", onnx.Int64, 1)
	sum := onnx.Add(onnx.Gather(g.Weight("w", rows, 1), at), onnx.Gather(halves, at))
	layout := onnx.Layout{MaxBytes: limit, Weights: func(string) (onnx.Tensor, error) { return counting, nil }}
	model, err := layout.Marshal(onnx.Reshape(sum, g.Ints(-1)))
	if err != nil || len(model.Bytes) > limit {
		t.Fatalf("the model is over its limit, or %v", err)
	}

	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	session, err := ort.NewSession(t.Context(), model, ort.Options{})
	neuraltest.Check(t, err)
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("loading left %v", left)
	}
	got, err := session.Run(t.Context(), map[string]onnx.Tensor{"at": onnx.Vector[int64](0, 7, rows-1)})
	if want := []float32{0.5, 7.5, 1024.5}; err != nil || !slices.Equal(got[0].Floats(), want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	neuraltest.Check(t, session.Close())

	t.Setenv("TMPDIR", filepath.Join(temporary, "missing"))
	if _, err := ort.NewSession(t.Context(), model, ort.Options{}); err == nil || !strings.Contains(err.Error(), "TMPDIR") {
		t.Errorf("without a folder for temporary files: %v", err)
	}
}
