package matrix

// multiplyTilePortable adds to the rows t.c the product of the rows t.a, whose elements are step
// apart, and the panels b. The compiler fuses the multiply-adds on arm64 and the like.
func multiplyTilePortable(t *tile, b []float32, depth, step int) {
	for r, c := range t.c {
		if r > 0 && &c[0] == &t.c[r-1][0] {
			return
		}
		a := t.a[r]
		for j := 0; j < len(c); j += 8 {
			s := (*[8]float32)(c[j:])
			s0, s1, s2, s3, s4, s5, s6, s7 := s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]
			panel := b[j/Lanes*Lanes*depth+j%Lanes:]
			for k := range depth {
				x, w := a[k*step], (*[8]float32)(panel[k*Lanes:])
				s0, s1, s2, s3 = s0+x*w[0], s1+x*w[1], s2+x*w[2], s3+x*w[3]
				s4, s5, s6, s7 = s4+x*w[4], s5+x*w[5], s6+x*w[6], s7+x*w[7]
			}
			*s = [8]float32{s0, s1, s2, s3, s4, s5, s6, s7}
		}
	}
}

// tanhTerms holds the bounds at which Lambert's continued fraction for tanh, cut after seven
// terms, reaches ±1, and then its coefficients.
var tanhTerms = [...]float32{4.97, -4.97, 378, 17325, 135135, 28, 3150, 62370}

// tanhPortable rounds after each operation, as the vector code does: the conversions forbid fusing.
func tanhPortable(values []float32) {
	c := &tanhTerms
	for i, x := range values {
		x = max(min(x, c[0]), c[1])
		s := float32(x * x)
		above := float32((float32((s+c[2])*s)+c[3])*s) + c[4]
		below := float32((float32((float32(s*c[5])+c[6])*s)+c[7])*s) + c[4]
		values[i] = float32(x*above) / below
	}
}

// multiplyBytesPortable adds to the rows t.c the product of the rows t.a and the panels.
func multiplyBytesPortable(t *byteTile) {
	for r, c := range t.c {
		if r > 0 && &c[0] == &t.c[r-1][0] {
			return
		}
		weights := t.weights
		for col := 0; col < len(c); col += Lanes {
			sums := [Lanes]int32(t.starts[col:])
			for a := t.a[r]; len(a) > 0; a, weights = a[4:], weights[4*Lanes:] {
				x0, x1, x2, x3 := int32(a[0]), int32(a[1]), int32(a[2]), int32(a[3])
				w := (*[4 * Lanes]int8)(weights)
				for j := range sums {
					sums[j] += x0*int32(w[4*j]) + x1*int32(w[4*j+1]) + x2*int32(w[4*j+2]) + x3*int32(w[4*j+3])
				}
			}
			for j, sum := range sums {
				c[col+j] += float32(float32(sum) * t.scales[col+j])
			}
		}
	}
}
