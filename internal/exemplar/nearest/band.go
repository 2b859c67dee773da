package nearest

import "encoding/binary"

const (
	blockLanes = 256
	blockBytes = blockLanes / 8
	blockWords = blockLanes / 64

	// A lane counts its edits in narrowBits bits where they suffice, and else in wideBits.
	narrowBits = 3
	wideBits   = 8
	maxSlack   = 1<<wideBits - 1
)

// lanes has a bit for each key of a block.
type lanes [blockWords]uint64

// firstLanes returns the bits of the first n lanes, or of all if n is more than a block has.
func firstLanes(n int) (l lanes) {
	for w := range l {
		l[w] = 1<<uint(min(max(n-64*w, 0), 64)) - 1
	}
	return l
}

// band fills the edit matrices of one query and a block of keys of one length, one key in each lane.
//
// A row is a token of the query, and a column a token of the key. No alignment has fewer edits than the
// lengths differ by, and the edits allowed beyond those are the slack. An alignment within it strays at
// most slack/2 from the diagonals between the matrix's corners (Ukkonen 1985), so only that band is filled.
// Cells are kept as differences from their neighbours, as in Myers' algorithm. Values never fall along a
// diagonal, so a lane is dead once the diagonal of the last corner has risen by more than the slack.
//
// Rows beyond either end of the query may hold any class: those before it cannot lower a cell, and no
// cell of the matrix depends on those after it.
type band struct {
	rows    []uint32 // from the band's first row on: the offset of that row's class within a position
	columns int
	step    int // bytes from one position to the next
	width   int // diagonals
	above   int // diagonals above that of the last corner
	rising  int // diagonals at or above the main one
	slack   int
	ahead   int // bytes to the block that comes next, whose same rows are fetched into the cache meanwhile

	cells [][2]lanes // for each diagonal and one more: where a cell is one more, and one less, than that above

	alive lanes           // on entry the lanes in use, and on return those within the slack
	count [wideBits]lanes // on return, bit by bit: each live lane's rise, less the slack, less 1
}

// aim sets the band for a query, given as classes, and the blocks of a grid.
func (b *band) aim(query []byte, g *grid, slack int) {
	stray := slack / 2
	surplus := len(query) - g.length
	b.columns = g.length
	b.step = g.classes * g.stride
	b.slack = slack
	b.above = stray + max(surplus, 0)
	b.rising = stray + max(-surplus, 0) + 1
	b.width = b.above + b.rising
	b.rows = zeroed(b.rows, b.columns+b.width)
	for i, class := range query {
		b.rows[b.rising-1+i] = uint32(int(class) * g.stride)
	}
	if len(b.cells) <= b.width {
		b.cells = make([][2]lanes, max(64, 2*b.width))
	}
}

// countBits returns how many of count's bits are in use.
func (b *band) countBits() int {
	if b.slack < 1<<narrowBits {
		return narrowBits
	}
	return wideBits
}

// least returns the least rise of some live lanes of one word, and those of them that have it. A lane's
// rise is its distance less the difference of the lengths.
func (b *band) least(word int, among uint64) (rise int, which uint64) {
	n := b.countBits()
	rise = b.slack + 1 - 1<<n
	for i := n - 1; i >= 0; i-- {
		if low := among &^ b.count[i][word]; low != 0 {
			among = low
		} else {
			rise += 1 << i
		}
	}
	return rise, among
}

// fillPortable is fill in plain Go, 64 lanes at a time.
func (b *band) fillPortable(block []byte) bool {
	n, cells := b.countBits(), b.cells[:b.width+1]
	for w := range blockWords {
		var count [wideBits]uint64
		for i := range n {
			count[i] = uint64(b.slack>>i&1) - 1
		}
		for i := range cells {
			cells[i][0][0], cells[i][1][0] = ^uint64(0), 0
			if i < b.rising {
				cells[i][0][0], cells[i][1][0] = 0, ^uint64(0)
			}
		}
		alive := b.alive[w]
		for column := 0; column < b.columns && alive != 0; column++ {
			position := block[column*b.step+8*w:]
			// hn is where the cell above is one less than that to its left, and hz where it is not one more.
			var hn, hz, carry uint64
			for i, offset := range b.rows[column:][:b.width] {
				vp, vn := cells[i+1][0][0], cells[i+1][1][0]
				d0 := binary.LittleEndian.Uint64(position[offset:]) | vn | hn
				cells[i][0][0], cells[i][1][0] = hn|hz&^d0, d0&^hz
				hn, hz = d0&vp, (d0|vp)&^vn
				if i == b.above {
					carry = ^d0
				}
			}
			for i := range n {
				count[i], carry = count[i]^carry, count[i]&carry
			}
			alive &^= carry
		}
		b.alive[w] = alive
		for i := range n {
			b.count[i][w] = count[i]
		}
	}
	return b.alive != lanes{}
}
