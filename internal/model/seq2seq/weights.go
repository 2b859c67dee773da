package seq2seq

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
	"github.com/phrasemill/phrasemill/internal/nn/safetensors"
)

// Weights holds a model's parameters under the names that transformers gives them, a tied one once.
type Weights map[string]onnx.Tensor

// Tensor returns a weight, as onnx.Layout asks for it.
func (w Weights) Tensor(name string) (onnx.Tensor, error) {
	t, ok := w[name]
	if !ok {
		return t, fmt.Errorf("it has no tensor %s", name)
	}
	return t, nil
}

// ownHead is the name of an output layer that is not tied to the embedding.
const ownHead = "lm_head.weight"

// outputBias is added to the logits of BART, Marian and Pegasus. Transformers saves it but never trains it, so it
// holds zeros unless it came from another toolkit, and only then is it a weight here.
const outputBias = "final_logits_bias"

// parameters returns the weights that the results depend on, by name.
func parameters(results ...*onnx.Value) []*onnx.Value {
	weights := slices.DeleteFunc(onnx.Sorted(results...), func(v *onnx.Value) bool { return v.Shape == nil })
	slices.SortFunc(weights, func(a, b *onnx.Value) int { return cmp.Compare(a.Name, b.Name) })
	return weights
}

func (a *Architecture) parameters() []*onnx.Value {
	var all Objective
	if a.Labelling {
		all.Labelling = 0.5
	}
	return a.Training(all).Parameters
}

// Load reads a checkpoint's weights and checks them. It also settles whether the output layer is
// tied to the embedding, which the config.json of transformers 5 does not tell, and whether it has a bias.
func (a *Architecture) Load(f *safetensors.File) (_ Weights, err error) {
	a.head = a.embedding
	if f.Has(ownHead) || a.Type == KEPN {
		a.head = ownHead
	}
	a.biased, err = hasOutputBias(f)
	if err != nil {
		return nil, err
	}
	w := Weights{}
	for _, p := range a.parameters() {
		t, err := f.Tensor(a.storedName(f, p.Name))
		if err != nil {
			return nil, err
		}
		if !slices.Equal(t.Shape, p.Shape) {
			const message = "its tensor %s has the shape %v, but its config.json needs %v"
			return nil, fmt.Errorf(message, p.Name, t.Shape, p.Shape)
		}
		if slices.ContainsFunc(t.Floats(), func(x float32) bool { return math.IsNaN(float64(x - x)) }) {
			return nil, fmt.Errorf("its tensor %s holds numbers that are not finite", p.Name)
		}
		w[p.Name] = t
	}
	if a.head == ownHead && a.Type != KEPN && slices.Equal(w[ownHead].Floats(), w[a.embedding].Floats()) {
		a.head = a.embedding
		delete(w, ownHead)
	}
	return w, nil
}

func hasOutputBias(f *safetensors.File) (bool, error) {
	if !f.Has(outputBias) {
		return false, nil
	}
	t, err := f.Tensor(outputBias)
	return slices.ContainsFunc(t.Floats(), func(x float32) bool { return x != 0 }), err
}

// storedName finds a weight in a file. Of tied weights a file may keep any one.
func (a *Architecture) storedName(f *safetensors.File, name string) string {
	names := []string{name}
	if name == a.embedding {
		names = slices.Concat(names, a.copies, []string{ownHead})
	}
	for _, full := range names {
		names = append(names, strings.TrimPrefix(full, a.root))
	}
	return names[max(0, slices.IndexFunc(names, f.Has))]
}

// Random returns weights to train from nothing.
func (a *Architecture) Random(seed uint64) Weights {
	r := rand.New(rand.NewPCG(seed, 1))
	w := Weights{}
	for _, p := range a.parameters() {
		data := make([]float32, onnx.Elements(p.Shape))
		for i := range data {
			data[i] = float32(a.family.initial(p, r))
		}
		w[p.Name] = onnx.Tensor{Shape: p.Shape, Data: data}
	}
	return w
}

// Grow gives new tokens their weights, and makes the vocabulary larger if they lie beyond it.
//
// An embedding is drawn with the mean and spread of the others. The mean alone, as is usual, would
// leave all tags alike for long: T5's embeddings are thousands of times a step of AdamW. A separate
// output layer gets the mean, so that the token starts out unlikely.
func (a *Architecture) Grow(w Weights, added []int64, seed uint64) {
	if len(added) == 0 {
		return
	}
	old := int64(a.Vocabulary)
	before := a.parameters()
	a.Vocabulary = max(a.Vocabulary, int(slices.Max(added))+1)
	fresh := slices.Clone(added)
	for id := old; id < int64(a.Vocabulary); id++ {
		fresh = append(fresh, id)
	}
	fresh = slices.Compact(slices.Sorted(slices.Values(fresh)))
	r := rand.New(rand.NewPCG(seed, 2))
	for i, p := range a.parameters() {
		if p.Name != a.embedding && p.Name != a.head && slices.Equal(p.Shape, before[i].Shape) {
			continue
		}
		// What is left has a row for each token: a bias has rows of one number.
		data := w[p.Name].Floats()
		width := int64(len(data)) / old
		mean, deviation := columnMoments(data, int(width))
		data = append(data, make([]float32, (int64(a.Vocabulary)-old)*width)...)
		for _, id := range fresh {
			for j, x := range mean {
				if p.Name == a.embedding {
					x += deviation[j] * r.NormFloat64()
				}
				data[id*width+int64(j)] = float32(x)
			}
		}
		w[p.Name] = onnx.Tensor{Shape: p.Shape, Data: data}
	}
}

func columnMoments(matrix []float32, width int) (mean, deviation []float64) {
	mean = make([]float64, width)
	deviation = make([]float64, width)
	rows := float64(len(matrix) / width)
	for row := range slices.Chunk(matrix, width) {
		for j, x := range row {
			mean[j] += float64(x) / rows
			deviation[j] += float64(x) * float64(x) / rows
		}
	}
	for j, m := range mean {
		deviation[j] = math.Sqrt(max(0, deviation[j]-m*m))
	}
	return mean, deviation
}
