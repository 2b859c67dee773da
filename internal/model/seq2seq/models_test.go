package seq2seq

import (
	"bytes"
	"maps"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
	"github.com/phrasemill/phrasemill/internal/nn/safetensors"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
)

// tolerance is the greatest error allowed in float32 results of the order of 1.
const tolerance = 1e-4

// recorded is what scripts/references/seq2seq_cases.py writes of a model.
type recorded struct {
	Inputs, Labels                [][]int64
	Loss, Smoothing, SmoothedLoss float64
	Synonyms                      [][]Synonym
	Replaceable                   [][]bool
	// A real model has samples of each row of logits and of each gradient.
	Logits    []sample
	Gradients map[string]sample
}

type sample struct {
	Norm   float64
	At     []int
	Values []float32 // the first is the largest of the tensor
}

func (r recorded) batch() (pairs []Pair) {
	for i := range r.Inputs {
		pairs = append(pairs, Pair{Source: r.Inputs[i], Labels: r.Labels[i]})
		if r.Synonyms != nil {
			pairs[i].Synonyms, pairs[i].Replaceable = r.Synonyms[i], r.Replaceable[i]
		}
	}
	return pairs
}

// tiny is a random model of the test data.
type tiny struct {
	*Architecture
	recorded
	weights Weights
	folder  string
}

var tinyNames = []string{"t5", "flan-t5", "mt5", "bart", "pegasus", "prophetnet", "transformer"}

func openTiny(t *testing.T, name string) tiny {
	t.Helper()
	m := tiny{folder: filepath.Join("testdata", name)}
	m.recorded = neuraltest.Cases[recorded](t, filepath.Join(m.folder, "cases.json"))[0]
	m.Architecture, m.weights = load(t, filepath.Join(m.folder, "config.json"), filepath.Join(m.folder, "model.safetensors"))
	return m
}

func forEachTiny(t *testing.T, test func(t *testing.T, m tiny)) {
	t.Helper()
	for _, name := range tinyNames {
		t.Run(name, func(t *testing.T) { test(t, openTiny(t, name)) })
	}
}

// forEachModel adds the models that transformers does not have.
func forEachModel(t *testing.T, test func(t *testing.T, m tiny)) {
	t.Helper()
	forEachTiny(t, test)
	for _, name := range kepnNames {
		t.Run(name, func(t *testing.T) { test(t, openTiny(t, name)) })
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

func tensors(t *testing.T, data []byte) *safetensors.File {
	t.Helper()
	f, err := safetensors.Open(bytes.NewReader(data), int64(len(data)))
	check(t, err)
	return f
}

func load(t *testing.T, config, checkpoint string) (*Architecture, Weights) {
	t.Helper()
	a, err := Parse(read(t, config))
	check(t, err)
	w, err := a.Load(tensors(t, read(t, checkpoint)))
	check(t, err)
	return a, w
}

// runner runs a graph on the union of some named tensors.
type runner func(inputs ...map[string]onnx.Tensor) []onnx.Tensor

func start(t *testing.T, model *onnx.Model, err error) runner {
	t.Helper()
	check(t, err)
	session, err := ort.NewSession(t.Context(), model, ort.Options{})
	neuraltest.Check(t, err)
	t.Cleanup(func() { check(t, session.Close()) })
	return func(inputs ...map[string]onnx.Tensor) []onnx.Tensor {
		all := map[string]onnx.Tensor{}
		for _, some := range inputs {
			maps.Copy(all, some)
		}
		results, err := session.Run(t.Context(), all)
		check(t, err)
		return results
	}
}

// outcome is what a pass over a batch gives. The loss is the mean over its labels.
type outcome struct {
	logits    []float32
	loss      float64
	gradients Weights
}

// passes returns a function that runs a batch forward and backward.
func passes(t *testing.T, a *Architecture, o Objective) func(w Weights, batch []Pair, seed uint64) outcome {
	t.Helper()
	training := a.Training(o)
	model, err := onnx.Marshal(nil, append(training.Gradients(), training.Logits, training.Loss)...)
	run := start(t, model, err)
	return func(w Weights, batch []Pair, seed uint64) outcome {
		labels := 0
		for _, pair := range batch {
			labels += len(pair.Labels)
		}
		results, gradients := run(w, training.Inputs(batch, 1/float64(labels), seed)), Weights{}
		for i, p := range training.Parameters {
			gradients[p.Name] = results[i]
		}
		rest := results[len(gradients):]
		return outcome{logits: rest[0].Floats(), loss: float64(rest[1].Floats()[0]), gradients: gradients}
	}
}

// distance returns the greatest difference between elements. It is infinite if the lengths differ
// or an element is not a number.
func distance(got, want []float32) (most float64) {
	if len(got) != len(want) {
		return math.Inf(1)
	}
	for i := range got {
		most = max(most, math.Abs(float64(got[i]-want[i])))
	}
	if math.IsNaN(most) {
		return math.Inf(1)
	}
	return most
}

func norm(xs []float32) (sum float64) {
	for _, x := range xs {
		sum += float64(x) * float64(x)
	}
	return math.Sqrt(sum)
}
