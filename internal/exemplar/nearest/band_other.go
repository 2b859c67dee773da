//go:build !amd64

package nearest

// fill runs the band over the block of a grid that starts at block[0], and reports whether a lane is alive.
func (b *band) fill(block []byte) bool { return b.fillPortable(block) }
