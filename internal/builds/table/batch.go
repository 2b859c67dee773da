package table

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Batch gathers rows in Arrow's layout. Unlike Arrow's own builders it keeps its memory from one
// batch to the next, and it refuses what other readers would.
type Batch[R any] struct {
	table   *Table[R]
	columns []buffers
	rows    int
}

// buffers holds one column. Only those that its type needs are used.
type buffers struct {
	valid   bitmap
	nulls   int
	lists   []int32 // where each row's list starts among the values, then the end
	strings []int32 // where each string starts in text, then the end
	text    []byte
	words   []int32 // integers, or the bits of floats
	flags   bitmap
}

type bitmap struct {
	bytes []byte
	n     int
}

func (b *bitmap) add(bit bool) {
	if b.n%8 == 0 {
		b.bytes = append(b.bytes, 0)
	}
	if bit {
		b.bytes[b.n/8] |= 1 << (b.n % 8)
	}
	b.n++
}

// NewBatch returns an empty batch.
func (t *Table[R]) NewBatch() *Batch[R] {
	b := &Batch[R]{table: t, columns: make([]buffers, len(t.columns))}
	b.Reset()
	return b
}

// Reset empties the batch.
func (b *Batch[R]) Reset() {
	b.rows = 0
	for i, c := range b.columns {
		b.columns[i] = buffers{
			valid: bitmap{bytes: c.valid.bytes[:0]}, flags: bitmap{bytes: c.flags.bytes[:0]},
			lists: append(c.lists[:0], 0), strings: append(c.strings[:0], 0),
			text: c.text[:0], words: c.words[:0],
		}
	}
}

// Rows returns the number of rows in the batch.
func (b *Batch[R]) Rows() int { return b.rows }

// Bytes returns about how large the batch is.
func (b *Batch[R]) Bytes() int {
	n := 0
	for i := range b.columns {
		c := &b.columns[i]
		n += len(c.text) + len(c.flags.bytes) + 4*(len(c.lists)+len(c.strings)+len(c.words))
	}
	return n
}

// Append copies a row into the batch. After an error the batch must be Reset.
func (b *Batch[R]) Append(row *R) error {
	value := reflect.ValueOf(row).Elem()
	for i := range b.columns {
		c := &b.table.columns[i]
		if err := b.columns[i].add(c.pointer(value), c.isNull(value)); err != nil {
			return fmt.Errorf("column %s %w", c.name, err)
		}
	}
	b.rows++
	return nil
}

func (c *buffers) add(field any, null bool) error {
	c.valid.add(!null)
	if null {
		c.nulls++
	}
	switch v := field.(type) {
	case *string:
		return c.addString(*v)
	case *float32:
		f := *v
		if null {
			f = 0
		}
		if math.IsNaN(float64(f)) || math.IsInf(float64(f), 0) {
			return errors.New("is not a finite number")
		}
		c.words = append(c.words, int32(math.Float32bits(f)))
	case *[]string:
		for _, s := range *v {
			if err := c.addString(s); err != nil {
				return err
			}
		}
		c.lists = append(c.lists, int32(len(c.strings)-1))
	case *[]int32:
		c.words = append(c.words, *v...)
		c.lists = append(c.lists, int32(len(c.words)))
	case *[]bool:
		for _, flag := range *v {
			c.flags.add(flag)
		}
		c.lists = append(c.lists, int32(c.flags.n))
	}
	return nil
}

func (c *buffers) addString(s string) error {
	switch {
	case len(c.text)+len(s) > math.MaxInt32:
		return errors.New("is larger than Arrow's limit of 2 GiB")
	case !utf8.ValidString(s):
		return fmt.Errorf("is not valid UTF-8: %.80q", s)
	}
	c.text = append(c.text, s...)
	c.strings = append(c.strings, int32(len(c.text)))
	return nil
}

// Flush passes the rows, if there are any, to write, which must not keep them, and empties the
// batch.
func (b *Batch[R]) Flush(write func(arrow.RecordBatch) error) error {
	if b.rows == 0 {
		return nil
	}
	defer b.Reset()
	// The arrays only wrap Go slices, so there is nothing to release.
	arrays := make([]arrow.Array, len(b.columns))
	for i := range b.columns {
		c := &b.columns[i]
		var valid *memory.Buffer
		if c.nulls > 0 {
			valid = memory.NewBufferBytes(c.valid.bytes)
		}
		arrays[i] = array.MakeFromData(c.data(b.table.schema.Field(i).Type, b.rows, valid, c.nulls))
	}
	return write(array.NewRecordBatch(b.table.schema, arrays, int64(b.rows)))
}

func (c *buffers) data(kind arrow.DataType, length int, valid *memory.Buffer, nulls int) arrow.ArrayData {
	wrap := func(words []int32) *memory.Buffer { return memory.NewBufferBytes(arrow.Int32Traits.CastToBytes(words)) }
	parts := []*memory.Buffer{valid}
	var children []arrow.ArrayData
	switch kind := kind.(type) {
	case *arrow.ListType:
		parts = append(parts, wrap(c.lists))
		children = append(children, c.data(kind.Elem(), int(c.lists[length]), nil, 0))
	case *arrow.StringType:
		parts = append(parts, wrap(c.strings), memory.NewBufferBytes(c.text))
	case *arrow.BooleanType:
		parts = append(parts, memory.NewBufferBytes(c.flags.bytes))
	default:
		parts = append(parts, wrap(c.words))
	}
	return array.NewData(kind, length, parts, children, nulls, 0)
}
