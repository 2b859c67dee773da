//go:build !amd64 && !arm64

package matrix

func multiplyBytes(t *byteTile) { multiplyBytesPortable(t) }
