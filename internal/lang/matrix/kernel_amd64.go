package matrix

import "golang.org/x/sys/cpu"

var (
	vector = cpu.X86.HasAVX2 && cpu.X86.HasFMA
	avx512 = vector && cpu.X86.HasAVX512 && cpu.X86.HasAVX512VNNI
)

func multiplyTile(t *tile, b []float32, depth, step int) {
	switch {
	case avx512 && len(t.c[0])%(2*Lanes) == 0:
		multiplyTileAVX512(t, b, depth, step)
	case vector:
		multiplyTileAVX2(t, b, depth, step)
	default:
		multiplyTilePortable(t, b, depth, step)
	}
}

//go:noescape
func multiplyTileAVX2(t *tile, b []float32, depth, step int)

// multiplyTileAVX512 takes two panels at a time.
//
//go:noescape
func multiplyTileAVX512(t *tile, b []float32, depth, step int)

//go:noescape
func tanhAVX2(values []float32, terms *[8]float32)

//go:noescape
func addScaledAVX2(dst, src []float32, scale float32)

//go:noescape
func addBytesAVX2(dst []float32, src []byte, scale float32)

//go:noescape
func rectifyAVX2(values []float32)

//go:noescape
func addProductsAVX2(dst, a, b []float32)

//go:noescape
func halfPlusHalfAVX2(values []float32, half float32)

//go:noescape
func quantiseAVX2(dst []byte, values []float32, scale, offset float32)

//go:noescape
func dotAVX2(sums *[4]float32, a, b []float32)
