package matrix

// The functions here take slices of one length, a multiple of eight. Their portable loops convert each product to
// float32, which forbids fusing it with a sum, so that they round as the vector code does.

// Cell is one step of an LSTM of len(cell) units. It activates the gates in place: input, forget
// and output by (1+tanh)/2, then the candidate by tanh. It sets the cell from the one before,
// which is nil at the start, squashed to the cell's tanh, and output.
func Cell(gates, before, cell, squashed, output []float32) {
	n := len(cell)
	Tanh(gates)
	halfPlusHalf(gates[:3*n])
	clear(cell)
	addProducts(cell, gates[:n], gates[3*n:])
	if before != nil {
		addProducts(cell, gates[n:2*n], before)
	}
	copy(squashed, cell)
	Tanh(squashed)
	clear(output)
	addProducts(output, gates[2*n:3*n], squashed)
}

// Dot returns the sum of the products of a and b.
func Dot(a, b []float32) float32 {
	if vector {
		var sums [4]float32
		dotAVX2(&sums, a, b[:len(a)])
		return sums[0] + sums[1] + sums[2] + sums[3]
	}
	var s0, s1, s2, s3 float32
	for i := 0; i < len(a); i += 4 {
		x, y := (*[4]float32)(a[i:]), (*[4]float32)(b[i:])
		s0, s1 = s0+float32(x[0]*y[0]), s1+float32(x[1]*y[1])
		s2, s3 = s2+float32(x[2]*y[2]), s3+float32(x[3]*y[3])
	}
	return s0 + s1 + s2 + s3
}

// Tanh replaces each value by its hyperbolic tangent, to within 1e-4.
func Tanh(values []float32) {
	if vector {
		tanhAVX2(values, &tanhTerms)
		return
	}
	tanhPortable(values)
}

// AddScaled adds scale times src to dst.
func AddScaled(dst, src []float32, scale float32) {
	if vector {
		addScaledAVX2(dst, src[:len(dst)], scale)
		return
	}
	for i := range dst {
		dst[i] += float32(scale * src[i])
	}
}

// AddBytes adds scale times the signed bytes of src to dst.
func AddBytes(dst []float32, src []byte, scale float32) {
	if vector {
		addBytesAVX2(dst, src[:len(dst)], scale)
		return
	}
	for i := range dst {
		dst[i] += float32(scale * float32(int8(src[i])))
	}
}

// Rectify sets negative values to zero.
func Rectify(values []float32) {
	if vector {
		rectifyAVX2(values)
		return
	}
	for i, x := range values {
		if x <= 0 {
			values[i] = 0
		}
	}
}

func addProducts(dst, a, b []float32) {
	if vector {
		addProductsAVX2(dst, a[:len(dst)], b[:len(dst)])
		return
	}
	for i := range dst {
		dst[i] += float32(a[i] * b[i])
	}
}

func halfPlusHalf(values []float32) {
	if vector {
		halfPlusHalfAVX2(values, 0.5)
		return
	}
	for i, x := range values {
		values[i] = float32(0.5*x) + 0.5
	}
}
