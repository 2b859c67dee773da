package matrix

func multiplyBytes(t *byteTile) {
	switch {
	case avx512 && len(t.scales)%(4*Lanes) == 0:
		multiplyBytesVNNI(t)
	case vector:
		multiplyBytesAVX2(t)
	default:
		multiplyBytesPortable(t)
	}
}

//go:noescape
func multiplyBytesAVX2(t *byteTile)

// multiplyBytesVNNI takes four panels at a time.
//
//go:noescape
func multiplyBytesVNNI(t *byteTile)
