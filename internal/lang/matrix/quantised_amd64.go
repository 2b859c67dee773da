package matrix

func multiplyBytes(t *byteTile) {
	if vector {
		multiplyBytesAVX2(t)
		return
	}
	multiplyBytesPortable(t)
}

//go:noescape
func multiplyBytesAVX2(t *byteTile)
