// Package matrix is the arithmetic of the embedded parser's network: float32 for training, and
// quantised products for parsing.
//
// Each element of a float32 product is one chain of fused multiply-adds in a fixed order. So a row's
// result does not depend on the rows beside it, and the vector and portable code agree wherever
// the processor has a fused multiply-add. All else gives the same bits on every processor.
package matrix

import "slices"

// Lanes is the number of columns that a kernel computes at once. The right-hand side of a product
// has a multiple of it.
const Lanes = 16

// Matrix is a view of rows of numbers.
type Matrix struct {
	Rows, Cols int
	Stride     int
	Data       []float32
}

// New returns a matrix of zeros.
func New(rows, cols int) Matrix {
	var m Matrix
	m.Resize(rows, cols)
	return m
}

// Resize gives m a new shape with undefined content, in its old memory if that is enough.
func (m *Matrix) Resize(rows, cols int) {
	// The gap keeps the rows of a power-of-two width out of each other's cache sets.
	m.Rows, m.Cols, m.Stride = rows, cols, cols+Lanes
	m.Data = resize(m.Data, rows*m.Stride)
}

func resize[T any](data []T, size int) []T {
	if size > cap(data) {
		return make([]T, size, size+cap(data)/2)
	}
	return data[:size]
}

// Zero gives m a new shape, filled with zeros.
func (m *Matrix) Zero(rows, cols int) {
	m.Resize(rows, cols)
	clear(m.Data)
}

// Row returns row i.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Stride:][:m.Cols] }

// Block returns a view of rows by cols elements from (row, col).
func (m Matrix) Block(row, col, rows, cols int) Matrix {
	return Matrix{rows, cols, m.Stride, m.Data[row*m.Stride+col:]}
}

// Packed is the right-hand side of a product, stored as panels of Lanes columns.
type Packed struct {
	rows, cols int
	data       []float32
}

func (p *Packed) resize(rows, cols int) {
	if cols%Lanes != 0 {
		panic("matrix: the columns of a packed matrix are not a multiple of Lanes")
	}
	p.rows, p.cols = rows, cols
	p.data = slices.Grow(p.data[:0], rows*cols)[:rows*cols]
}

// Pack sets p to m.
func (p *Packed) Pack(m Matrix) {
	p.resize(m.Rows, m.Cols)
	for i := range m.Rows {
		row := m.Row(i)
		for j := 0; j < m.Cols; j += Lanes {
			*(*[Lanes]float32)(p.data[j*m.Rows+i*Lanes:]) = [Lanes]float32(row[j:])
		}
	}
}

// PackTransposed sets p to the transpose of m.
func (p *Packed) PackTransposed(m Matrix) {
	p.resize(m.Cols, m.Rows)
	for j := range m.Rows {
		panel := p.data[j/Lanes*Lanes*m.Cols+j%Lanes:]
		for i, x := range m.Row(j) {
			panel[i*Lanes] = x
		}
	}
}

// AddProduct adds a·b to m.
func (m Matrix) AddProduct(a Matrix, b *Packed) {
	m.addProduct(a.Data, a.Rows, a.Cols, a.Stride, 1, b)
}

// AddTransposedProduct adds aᵀ·b to m.
func (m Matrix) AddTransposedProduct(a Matrix, b *Packed) {
	m.addProduct(a.Data, a.Cols, a.Rows, 1, a.Stride, b)
}

const (
	tileRows  = 6   // as many as the vector registers hold
	blockCols = 128 // this much of the right-hand side stays in the second-level cache
)

// tile is a few rows of a product. Where fewer than tileRows are left, the last is repeated: its
// copies load the same sums and store the same results.
type tile struct {
	a, c [tileRows][]float32
}

func (m Matrix) addProduct(a []float32, rows, depth, rowStep, step int, b *Packed) {
	if rows != m.Rows || depth != b.rows || b.cols != m.Cols {
		panic("matrix: the shapes of a product do not fit")
	}
	if depth == 0 {
		return
	}
	var t tile
	for col := 0; col < m.Cols; col += blockCols {
		cols := min(blockCols, m.Cols-col)
		for row := 0; row < rows; row += tileRows {
			for r := range tileRows {
				i := min(row+r, rows-1)
				t.a[r] = a[i*rowStep:][:(depth-1)*step+1]
				t.c[r] = m.Data[i*m.Stride+col:][:cols]
			}
			multiplyTile(&t, b.data[col*depth:][:cols*depth], depth, step)
		}
	}
}

// Fused reports whether products round once for each multiply-add. They do everywhere but on x86
// processors without AVX2 and FMA, whose results may differ in the last bits.
func Fused() bool {
	// The square is 1 + 2⁻¹¹ + 2⁻²⁴, and rounding it loses the last term.
	factors := New(1, Lanes)
	factors.Data[0] = 1 + 0x1p-12
	sum := New(1, Lanes)
	sum.Data[0] = -1 - 0x1p-11
	var packed Packed
	packed.Pack(factors)
	sum.AddProduct(factors.Block(0, 0, 1, 1), &packed)
	return sum.Data[0] != 0
}
