package nearest

import "encoding/binary"

const (
	// groupLanes lanes of a grid, a byte of each row, are one lane of its summary.
	groupLanes = 8
	// blockGroups lanes of a summary cover one block of the grid below it.
	blockGroups = blockLanes / groupLanes
)

// grid holds keys of one length, one in each lane. For each block of lanes in turn it has a row of bits
// for each position and class.
type grid struct {
	lanes   int
	length  int
	classes int
	stride  int    // bytes in a row: blockBytes, or fewer in a grid of few lanes
	bits    []byte // blockBytes spare bytes follow the last row, since every row is read as a whole one
}

func newGrid(lanes, length, classes int) grid {
	g := grid{lanes: lanes, length: length, classes: classes, stride: min(blockBytes, (lanes+7)/8)}
	g.bits = make([]byte, g.blocks()*g.blockSize()+blockBytes)
	return g
}

func (g *grid) blocks() int    { return (g.lanes + blockLanes - 1) / blockLanes }
func (g *grid) blockSize() int { return g.length * g.classes * g.stride }

// at returns the bits from the start of a block on.
func (g *grid) at(block int) []byte { return g.bits[block*g.blockSize():] }

// put stores a key, given as classes, in a lane.
func (g *grid) put(lane int, key []byte) {
	bits, bit := g.at(lane / blockLanes)[lane%blockLanes/8:], byte(1)<<(lane%8)
	for position, class := range key {
		bits[(position*g.classes+int(class))*g.stride] |= bit
	}
}

// summary returns a grid with a lane for each group of g's lanes. At each position it has every class that
// one of the group has there, so its distance from a query is a lower bound for the whole group. g must have
// more than one block.
func (g *grid) summary() grid {
	s := newGrid((g.lanes+groupLanes-1)/groupLanes, g.length, g.classes)
	for block := range g.blocks() {
		from, to := g.at(block), s.at(block / groupLanes)[block%groupLanes*blockGroups/8:]
		for row := range g.length * g.classes {
			for w := range blockWords {
				// An empty word may lie beyond the last lane, and so beyond the summary's row.
				if word := binary.LittleEndian.Uint64(from[row*blockBytes+8*w:]); word != 0 {
					to[row*s.stride+w] = nonzeroBytes(word)
				}
			}
		}
	}
	return s
}

// nonzeroBytes returns a bit for each byte of the word that is not zero.
func nonzeroBytes(word uint64) byte {
	const low = 0x7f7f7f7f7f7f7f7f
	tops := ((word&low + low) | word) &^ low
	return byte(tops * 0x0002040810204081 >> 56)
}
