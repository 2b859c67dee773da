package matrix

import "golang.org/x/sys/cpu"

var vector = cpu.X86.HasAVX2 && cpu.X86.HasFMA

//go:noescape
func multiplyTileAVX2(t *tile, b []float32, depth, step int)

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
