package nearest

import "golang.org/x/sys/cpu"

// vector says whether the processor can run the kernel in assembly.
var vector = cpu.X86.HasAVX2

//go:noescape
func fillAVX2(b *band, block *byte) bool

// fill runs the band over the block of a grid that starts at block[0], and reports whether a lane is alive.
func (b *band) fill(block []byte) bool {
	if vector {
		return fillAVX2(b, &block[0])
	}
	return b.fillPortable(block)
}
