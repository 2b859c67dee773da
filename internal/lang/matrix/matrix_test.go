package matrix

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func random(rng *rand.Rand, rows, cols int) Matrix {
	m := New(rows, cols)
	for i := range rows {
		for j := range cols {
			m.Row(i)[j] = float32(rng.NormFloat64())
		}
	}
	return m
}

func transpose(m Matrix) Matrix {
	t := New(m.Cols, m.Rows)
	for i := range m.Rows {
		for j, x := range m.Row(i) {
			t.Row(j)[i] = x
		}
	}
	return t
}

func checkProducts(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		rows, depth, cols := 1+rng.IntN(20), 1+rng.IntN(40), Lanes*(1+rng.IntN(10))
		a, b, start := random(rng, rows, depth), random(rng, depth, cols), random(rng, rows, cols)
		plain, turned := start, start
		plain.Data, turned.Data = slices.Clone(start.Data), slices.Clone(start.Data)
		var p Packed
		p.Pack(b)
		plain.AddProduct(a, &p)
		p.PackTransposed(transpose(b))
		turned.AddTransposedProduct(transpose(a), &p)
		if !slices.Equal(plain.Data, turned.Data) {
			t.Fatalf("%dx%dx%d: the transposed forms differ", rows, depth, cols)
		}
		for i := range rows {
			alone := New(1, cols)
			copy(alone.Row(0), start.Row(i))
			alone.AddProduct(a.Block(i, 0, 1, depth), &p)
			if !slices.Equal(alone.Row(0), plain.Row(i)) {
				t.Fatalf("%dx%dx%d: row %d differs when it is alone", rows, depth, cols, i)
			}
			for j := range cols {
				want := float64(start.Row(i)[j])
				for k := range depth {
					want += float64(a.Row(i)[k]) * float64(b.Row(k)[j])
				}
				if got := plain.Row(i)[j]; math.Abs(float64(got)-want) > 1e-4 {
					t.Fatalf("%dx%dx%d: element %d,%d is %v, want %v", rows, depth, cols, i, j, got, want)
				}
			}
		}
	}
}

func TestProducts(t *testing.T) { checkProducts(t) }

func TestTanh(t *testing.T) {
	var values []float32
	for i := range 1600 {
		values = append(values, float32(i-800)*0.0137)
	}
	got, portable := slices.Clone(values), slices.Clone(values)
	Tanh(got)
	tanhPortable(portable)
	for i, x := range values {
		if got[i] != portable[i] || math.Abs(float64(got[i])-math.Tanh(float64(x))) > 1e-4 {
			t.Fatalf("tanh(%v) = %v, and %v in portable code", x, got[i], portable[i])
		}
	}
}

func TestAddScaled(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for n := 0; n < 48; n += 8 {
		m := random(rng, 2, n)
		want := make([]float32, n)
		for i := range want {
			want[i] = m.Row(0)[i] + float32(0.3*m.Row(1)[i])
		}
		if AddScaled(m.Row(0), m.Row(1), 0.3); !slices.Equal(m.Row(0), want) {
			t.Fatalf("%d values: got %v, want %v", n, m.Row(0), want)
		}
	}
}

func BenchmarkProduct(b *testing.B) {
	rng := rand.New(rand.NewPCG(5, 6))
	x, sum := random(rng, 432, 256), New(432, 512)
	var p Packed
	p.Pack(random(rng, 256, 512))
	for b.Loop() {
		sum.AddProduct(x, &p)
	}
	b.ReportMetric(2*432*256*512*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
}
