package matrix

import "math"

// A quantised product multiplies inputs of 7 bits by weights of 6. Eight such terms fit in 16 bits, which lets AVX2
// widen its sums a quarter as often as whole bytes would need. The sums are exact, so every processor gets the same.
const (
	maxInput  = 63 // what an input of 1 becomes, above ZeroByte
	maxWeight = 32 // what the largest weight of a column becomes

	// ZeroByte is the quantised form of 0. Inputs are unsigned, as the x86 instructions want them.
	ZeroByte = 64

	byteTileRows = 3 // as many as the vector registers hold
)

// Bytes is a view of rows of numbers from -1 to 1, as Quantise writes them.
type Bytes struct {
	Rows, Cols int
	Stride     int
	Data       []byte
}

// Resize gives m a new shape with undefined content, in its old memory if that is enough.
func (m *Bytes) Resize(rows, cols int) {
	m.Rows, m.Cols, m.Stride = rows, cols, cols
	m.Data = resize(m.Data, rows*cols)
}

// Row returns row i.
func (m Bytes) Row(i int) []byte { return m.Data[i*m.Stride:][:m.Cols] }

// Block returns a view of rows by cols elements from (row, col).
func (m Bytes) Block(row, col, rows, cols int) Bytes {
	return Bytes{rows, cols, m.Stride, m.Data[row*m.Stride+col:]}
}

// Quantise rounds a multiple of eight values, each from -1 to 1, to inputs of a quantised product.
func Quantise(dst []byte, values []float32) {
	if vector {
		quantiseAVX2(dst[:len(values)], values, maxInput, ZeroByte+0.5)
		return
	}
	for i, x := range values {
		dst[i] = byte(float32(x*maxInput) + (ZeroByte + 0.5))
	}
}

// Weights is the right-hand side of a quantised product.
type Weights struct {
	rows, cols int
	// weights is panels of Lanes columns. A panel holds rows 0 to 3 of each of its columns, then rows 4 to 7, and so on.
	weights []int8
	starts  []int32   // for each column, what takes ZeroByte out of its sum
	scales  []float32 // for each column, what 1 in its sum is worth
}

// NewWeights rounds m, whose rows and columns are multiples of Lanes.
func NewWeights(m Matrix) *Weights {
	if m.Rows%Lanes != 0 || m.Cols%Lanes != 0 {
		panic("matrix: the shape of a quantised matrix is not a multiple of Lanes")
	}
	q := &Weights{
		rows: m.Rows, cols: m.Cols,
		weights: make([]int8, m.Rows*m.Cols), starts: make([]int32, m.Cols), scales: make([]float32, m.Cols),
	}
	largest := make([]float32, m.Cols)
	for i := range m.Rows {
		for j, x := range m.Row(i) {
			largest[j] = max(largest[j], x, -x, 1e-20)
		}
	}
	for i := range m.Rows {
		for j, x := range m.Row(i) {
			weight := int8(math.RoundToEven(float64(x / largest[j] * maxWeight)))
			q.weights[weightAt(i, j, m.Rows)] = weight
			q.starts[j] -= ZeroByte * int32(weight)
		}
	}
	for j := range q.scales {
		q.scales[j] = largest[j] / (maxWeight * maxInput)
	}
	return q
}

// weightAt returns the place of an element in panels with so many rows.
func weightAt(row, col, rows int) int {
	return col/Lanes*Lanes*rows + row/4*4*Lanes + col%Lanes*4 + row%4
}

// byteTile is a few rows of a quantised product, with its right-hand side. As in a tile, the last row may be repeated.
type byteTile struct {
	a       [byteTileRows][]byte
	c       [byteTileRows][]float32
	weights []int8
	starts  []int32
	scales  []float32
}

// AddQuantisedProduct adds a·b to m.
func (m Matrix) AddQuantisedProduct(a Bytes, b *Weights) {
	if a.Rows != m.Rows || a.Cols != b.rows || b.cols != m.Cols {
		panic("matrix: the shapes of a product do not fit")
	}
	t := byteTile{weights: b.weights, starts: b.starts, scales: b.scales}
	for row := 0; row < m.Rows; row += byteTileRows {
		for r := range byteTileRows {
			i := min(row+r, m.Rows-1)
			t.a[r], t.c[r] = a.Row(i), m.Row(i)
		}
		multiplyBytes(&t)
	}
}
