package matrix

import "golang.org/x/sys/cpu"

func multiplyBytes(t *byteTile) {
	if cpu.ARM64.HasASIMDDP {
		multiplyBytesNEON(t)
		return
	}
	multiplyBytesPortable(t)
}

//go:noescape
func multiplyBytesNEON(t *byteTile)
