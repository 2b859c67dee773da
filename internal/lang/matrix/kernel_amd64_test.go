package matrix

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPortableProducts(t *testing.T) {
	defer func(was, was512 bool) { vector, avx512 = was, was512 }(vector, avx512)
	vector, avx512 = false, false
	checkProducts(t)
	checkQuantisedProducts(t)
}

func TestProductsWithoutAVX512(t *testing.T) {
	defer func(was bool) { avx512 = was }(avx512)
	avx512 = false
	checkProducts(t)
	checkQuantisedProducts(t)
}

func TestPortableVectorsAgreeExactly(t *testing.T) {
	run := func() []float32 {
		m := random(rand.New(rand.NewPCG(7, 8)), 7, 128)
		Cell(m.Row(0), m.Row(1)[:32], m.Row(2)[:32], m.Row(3)[:32], m.Row(4)[:32])
		AddScaled(m.Row(5), m.Row(0), -0.7)
		AddBytes(m.Row(6)[:8], []byte{0, 1, 127, 128, 129, 255, 17, 200}, 0.013)
		Rectify(m.Row(5))
		return append(m.Data, Dot(m.Row(0), m.Row(6)))
	}
	fast := run()
	defer func(was bool) { vector = was }(vector)
	vector = false
	if !slices.Equal(fast, run()) {
		t.Error("the vector and the portable code differ")
	}
}
