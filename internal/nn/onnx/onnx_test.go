package onnx_test

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
)

var weights = map[string]onnx.Tensor{
	"w": {Shape: []int64{2, 2}, Data: []float32{1, 2, 0, -1}},
	"b": {Shape: []int64{2}, Data: []float32{0.5, 0}},
}

func stored(name string) (onnx.Tensor, error) { return weights[name], nil }

// twice applies one layer two times, with tied weights.
func twice() *onnx.Value {
	var g onnx.Graph
	x := g.Input("x", onnx.Float, 2)
	for range 2 {
		x = onnx.Relu(onnx.Linear(x, g.Weight("w", 2, 2), g.Weight("b", 2)))
	}
	return onnx.Reshape(onnx.Mul(x, g.Scalar(2)), g.Ints(-1)).Named("y")
}

func marshal(t *testing.T, weights func(string) (onnx.Tensor, error)) *onnx.Model {
	model, err := onnx.Marshal(weights, twice())
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestGraphRunsWithStoredOrSuppliedWeights(t *testing.T) {
	for _, model := range []*onnx.Model{marshal(t, stored), marshal(t, nil)} {
		session, err := ort.NewSession(t.Context(), model, ort.Options{})
		neuraltest.Check(t, err)
		inputs := map[string]onnx.Tensor{"w": weights["w"], "b": weights["b"]}
		if _, err := session.Run(t.Context(), inputs); err == nil || !strings.Contains(err.Error(), "input x") {
			t.Errorf("without x: %v", err)
		}
		inputs["x"] = onnx.Tensor{Shape: []int64{1, 3}, Data: []float32{1, 1, 1}}
		if _, err := session.Run(t.Context(), inputs); err == nil {
			t.Error("a wrong shape was taken")
		}
		inputs["x"] = onnx.Tensor{Shape: []int64{2, 2}, Data: []float32{1, 1, 1, -3}}
		got, err := session.Run(t.Context(), inputs)
		if want := []float32{8, 0, 13, 0}; err != nil || !slices.Equal(got[0].Floats(), want) {
			t.Errorf("with the inputs %v: got %v, %v; want %v", model.Inputs, got, err, want)
		}
		neuraltest.Check(t, session.Close())
	}
	if os.Getenv("ORT_DISABLE_TELEMETRY") != "1" {
		t.Error("the runtime's telemetry is not turned off")
	}
}

func TestMarshal(t *testing.T) {
	if a, b := marshal(t, stored), marshal(t, stored); !bytes.Equal(a.Bytes, b.Bytes) {
		t.Error("one graph gave two files")
	}
	if got := marshal(t, nil).Inputs; !slices.Equal(got, []string{"x", "w", "b"}) {
		t.Errorf("the inputs are %v", got)
	}
	_, err := onnx.Marshal(func(string) (onnx.Tensor, error) { return weights["b"], nil }, twice())
	if err == nil || !strings.Contains(err.Error(), "the weight w has the shape [2]") {
		t.Errorf("a weight of the wrong shape: %v", err)
	}
}

func TestWrongOperandsPanic(t *testing.T) {
	for name, build := range map[string]func(g *onnx.Graph){
		"types":     func(g *onnx.Graph) { onnx.Add(g.Scalar(1), g.Ints(1)) },
		"graphs":    func(g *onnx.Graph) { onnx.Add(g.Scalar(1), new(onnx.Graph).Scalar(1)) },
		"rank":      func(g *onnx.Graph) { onnx.MatMul(g.Weight("a", 2), g.Weight("b", 2)) },
		"tied size": func(g *onnx.Graph) { onnx.Add(g.Weight("a", 2), g.Weight("a", 3)) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if message, _ := recover().(string); !strings.HasPrefix(message, "onnx: ") {
					t.Errorf("the panic is %q", message)
				}
			}()
			build(new(onnx.Graph))
		})
	}
}
