//go:build !amd64

package matrix

func multiplyTile(t *tile, b []float32, depth, step int) { multiplyTilePortable(t, b, depth, step) }

// With this false, the functions below are never called.
const vector = false

var (
	tanhAVX2         func(values []float32, terms *[8]float32)
	addScaledAVX2    func(dst, src []float32, scale float32)
	addBytesAVX2     func(dst []float32, src []byte, scale float32)
	rectifyAVX2      func(values []float32)
	addProductsAVX2  func(dst, a, b []float32)
	halfPlusHalfAVX2 func(values []float32, half float32)
	dotAVX2          func(sums *[4]float32, a, b []float32)
	quantiseAVX2     func(dst []byte, values []float32, scale, offset float32)
)
