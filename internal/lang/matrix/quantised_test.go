package matrix

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func quantiseAll(m Matrix) Bytes {
	var b Bytes
	b.Resize(m.Rows, m.Cols)
	for i := range m.Rows {
		Quantise(b.Row(i), m.Row(i))
	}
	return b
}

// The reference rounds and multiplies the plain way, and must be met to the last bit. Every third case has only the
// greatest inputs and weights, which would overflow a sum that is too narrow.
func checkQuantisedProducts(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	for trial := range 60 {
		rows, depth, cols := 1+rng.IntN(8), Lanes*(1+rng.IntN(20)), Lanes*(1+rng.IntN(10))
		a, b, sum := random(rng, rows, depth), random(rng, depth, cols), random(rng, rows, cols)
		Tanh(a.Data)
		if trial%3 == 0 {
			a.Data = slices.Repeat([]float32{1}, len(a.Data))
			b.Data = slices.Repeat([]float32{1, -1}, len(b.Data)/2)
		}
		before, columns := sum, transpose(b)
		before.Data = slices.Clone(sum.Data)
		sum.AddQuantisedProduct(quantiseAll(a), NewWeights(b))
		for j := range cols {
			largest := max(slices.Max(columns.Row(j)), -slices.Min(columns.Row(j)))
			for i := range rows {
				var whole, exact float64
				for k, weight := range columns.Row(j) {
					input := math.Floor(float64(float32(a.Row(i)[k]*63)+64.5)) - 64
					whole += input * math.RoundToEven(float64(weight/largest*32))
					exact += float64(a.Row(i)[k] * weight)
				}
				product := float32(float32(whole) * (largest / (63 * 32)))
				if got, want := sum.Row(i)[j], before.Row(i)[j]+product; got != want {
					t.Fatalf("%dx%dx%d: element %d,%d is %v, want %v", rows, depth, cols, i, j, got, want)
				}
				if math.Abs(float64(product)-exact) > 0.12*math.Sqrt(float64(depth)) {
					t.Fatalf("%dx%dx%d: rounding made %v of %v", rows, depth, cols, product, exact)
				}
			}
		}
	}
}

func TestQuantisedProducts(t *testing.T) { checkQuantisedProducts(t) }

func BenchmarkQuantisedProduct(b *testing.B) {
	rng := rand.New(rand.NewPCG(5, 6))
	x, sum := random(rng, 36, 256), New(36, 512)
	Tanh(x.Data)
	inputs, weights := quantiseAll(x), NewWeights(random(rng, 256, 512))
	for b.Loop() {
		sum.AddQuantisedProduct(inputs, weights)
	}
	b.ReportMetric(2*36*256*512*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GOP/s")
}
