package decode

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/phrasemill/phrasemill/internal/model/seq2seq"
	"github.com/phrasemill/phrasemill/internal/nn/onnx"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
)

// stateless is a network with no cache: the logits of the token after an output so far.
type stateless func(source, output []int64) []float32

func (f stateless) Close() error { return nil }

func (f stateless) begin(_ context.Context, sources [][]int64, _ ...[]seq2seq.Synonym) (stepper, error) {
	return &histories{f: f, sources: sources}, nil
}

func (f stateless) logProbs(source, output []int64) []float32 {
	row, sum := slices.Clone(f(source, output)), 0.0
	for _, x := range row {
		sum += math.Exp(float64(x))
	}
	for i := range row {
		row[i] -= float32(math.Log(sum))
	}
	return row
}

type histories struct {
	f             stateless
	sources, rows [][]int64
}

func (h *histories) release() {}

func (h *histories) step(ctx context.Context, keep []int, parents, tokens []int64) (all []float32, _ error) {
	var sources, rows [][]int64
	for _, place := range keep {
		sources = append(sources, h.sources[place])
	}
	for i, token := range tokens {
		var output []int64
		if h.rows != nil {
			output = append(slices.Clone(h.rows[parents[i]]), token)
		}
		rows, all = append(rows, output), append(all, h.f.logProbs(sources[i*len(keep)/len(tokens)], output)...)
	}
	h.sources, h.rows = sources, rows
	return all, ctx.Err()
}

const end = 0 // of the made-up networks

func (f stateless) decoder(size int) *Decoder {
	return newDecoder(f, end, end, size, Options{Workers: 1})
}

// chaotic gives each source and output a distribution of its own.
func chaotic(size int) stateless {
	return func(source, output []int64) []float32 {
		var hash uint64
		for _, id := range slices.Concat(source, []int64{-1}, output) {
			hash = hash*1099511628211 + uint64(id) + 7
		}
		r, logits := rand.New(rand.NewPCG(hash, 1)), make([]float32, size)
		for i := range logits {
			logits[i] = float32(2 * r.NormFloat64())
		}
		return logits
	}
}

// fixed always gives the same chances.
func fixed(chances ...float64) stateless {
	var logits []float32
	for _, p := range chances {
		logits = append(logits, float32(math.Log(p)))
	}
	return func(_, _ []int64) []float32 { return logits }
}

// uncached runs the graph of training on the whole output so far.
func (m tiny) uncached(t *testing.T) stateless {
	training := m.Training(seq2seq.Objective{})
	model, err := onnx.Marshal(func(name string) (onnx.Tensor, error) { return m.weights[name], nil }, training.Logits)
	check(t, err)
	session, err := ort.NewSession(t.Context(), model, ort.Options{})
	check(t, err)
	t.Cleanup(func() { check(t, session.Close()) })
	return func(source, output []int64) []float32 {
		pair := seq2seq.Pair{Source: source, Labels: append(slices.Clone(output), m.End)}
		results, err := session.Run(t.Context(), training.Inputs([]seq2seq.Pair{pair}, 1, 0))
		if err != nil {
			t.Error(err)
			return make([]float32, m.Vocabulary)
		}
		return results[0].Floats()[len(output)*m.Vocabulary:][:m.Vocabulary]
	}
}

// exhaustive returns the likeliest acceptable output that has at most limit tokens with its end.
func (f stateless) exhaustive(source []int64, end int64, limit int, acceptable func([]int64) bool) Output {
	best := Output{Score: math.Inf(-1)}
	var visit func(output []int64, sum float64)
	visit = func(output []int64, sum float64) {
		for token, p := range f.logProbs(source, output) {
			whole := Output{Tokens: output, Score: sum + float64(p), Truncated: int64(token) != end}
			if whole.Truncated {
				whole.Tokens = append(slices.Clone(output), int64(token))
			}
			if whole.Truncated && len(whole.Tokens) < limit {
				visit(whole.Tokens, whole.Score)
			} else if whole.Score > best.Score && acceptable(whole.Tokens) {
				best = whole
			}
		}
	}
	visit(nil, 0)
	return best
}

func alike(a, b Output) bool {
	return slices.Equal(a.Tokens, b.Tokens) && a.Truncated == b.Truncated && math.Abs(a.Score-b.Score) < 1e-4
}
