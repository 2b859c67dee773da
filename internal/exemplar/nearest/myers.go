package nearest

import "slices"

// pattern measures the Levenshtein distance from one query to one key at a time, by Myers' bit-vector
// algorithm (1999) in blocks of 64 rows, so for keys of any length.
type pattern struct {
	length int
	words  int
	row    []int32  // for each symbol of the alphabet, where it starts in equal; 0 if the query lacks it
	equal  []uint64 // for each symbol of the query, the places where it stands; zeros come first
	plus   []uint64 // where a cell of the column is one more than the cell above it
	minus  []uint64 // and where one less
}

// zeroed returns n zeros, in the memory of s if that has room.
func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// reset takes a query, which is not empty, with symbols below alphabetSize.
func (p *pattern) reset(query []uint32, alphabetSize int) {
	p.length = len(query)
	p.words = (len(query) + 63) / 64
	p.row = zeroed(p.row, alphabetSize)
	p.equal = zeroed(p.equal, p.words)
	p.plus = zeroed(p.plus, p.words)
	p.minus = zeroed(p.minus, p.words)
	for i, symbol := range query {
		if p.row[symbol] == 0 {
			p.row[symbol] = int32(len(p.equal))
			p.equal = append(p.equal, p.equal[:p.words]...)
		}
		p.equal[int(p.row[symbol])+i/64] |= 1 << (i % 64)
	}
}

// edits returns the Levenshtein distance from the query to a key. The variables have the usual names of this
// algorithm: v and h are the vertical and horizontal differences between cells, p and n are where those are +1 and
// -1, and d0 is where the diagonal difference is 0.
func (p *pattern) edits(key []uint32) int {
	for w := range p.words {
		p.plus[w], p.minus[w] = ^uint64(0), 0
	}
	edits := p.length
	last := uint(p.length-1) % 64
	for _, symbol := range key {
		var hp, hn uint64
		hpIn, hnIn := uint64(1), uint64(0)
		for w, equal := range p.equal[p.row[symbol]:][:p.words] {
			vp, vn := p.plus[w], p.minus[w]
			equal |= hnIn
			d0 := ((equal&vp + vp) ^ vp) | equal | vn
			hp, hn = vn|^(d0|vp), d0&vp
			hpDown, hnDown := hp<<1|hpIn, hn<<1|hnIn
			p.plus[w], p.minus[w] = hnDown|^(d0|hpDown), d0&hpDown
			hpIn, hnIn = hp>>63, hn>>63
		}
		edits += int(hp>>last&1) - int(hn>>last&1)
	}
	return edits
}
