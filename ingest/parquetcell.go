package ingest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/parquet"
	pqfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// parquetBatch is how many values are read at a time.
const parquetBatch = 64

var errLongValue = errors.New("the value is too long")

// parquetCell reads one column of a row group, with a cursor for each of its leaves. Reading through Arrow's arrays
// would copy a value for each use before its length could be checked.
type parquetCell struct {
	parquetColumn
	place   int
	cursors []*parquetCursor
}

// fillCells reads the next row.
func fillCells(r *record, cells []parquetCell) error {
	for _, cell := range cells {
		for _, cursor := range cell.cursors {
			if err := cursor.next(); err != nil {
				return err
			}
		}
		values := cell.cursors[0].row
		switch {
		case r.json != nil:
			r.cells[cell.place], r.json[cell.place] = cell.typed()
		case !cell.isList:
			r.cells[cell.place] = values[0]
		case cell.item == absent:
			r.cells[cell.place] = cell.list(r)
		case len(values) == 2:
			r.cells[cell.place] = values[cell.item]
		default:
			r.problem = fmt.Sprintf("the list of %q does not hold exactly two values", cell.name)
		}
	}
	return nil
}

// list returns the row's list as JSON. A null, whether of the list or of an item, is an empty item.
func (c parquetCell) list(r *record) string {
	var items any = c.cursors[0].row
	objects := make([]map[string]string, len(c.cursors[0].row))
	for leaf, cursor := range c.cursors {
		if slices.ContainsFunc(cursor.row, func(value string) bool { return !utf8.ValidString(value) }) {
			r.problem = fmt.Sprintf("the list of %q is not valid UTF-8", c.name)
		}
		for i := 0; c.keys[leaf] != "" && i < len(objects); i++ {
			if leaf == 0 {
				objects[i] = map[string]string{}
				items = objects
			}
			objects[i][c.keys[leaf]] = cursor.row[i]
		}
	}
	text, _ := json.Marshal(items)
	return string(text)
}

// parquetCursor reads one leaf of a row group, a row at a time.
type parquetCursor struct {
	chunk  pqfile.ColumnChunkReader
	read   readBatch
	row    []string // row holds the values of the current row, of which there is at least one.
	depths []int16  // depths holds their definition levels. One below the leaf's greatest is a null, or an empty list.

	// These hold the current batch: its levels with the next one's place, and its values with the next one's.
	defined, repeats [parquetBatch]int16
	at, levels       int
	text             func(int) (string, error)
	value            int
}

// readBatch fills the levels, and returns their count and a function for the values that are not null.
type readBatch func(defined, repeats []int16) (int, func(int) (string, error), error)

func (c *parquetCursor) next() (err error) {
	leaf := c.chunk.Descriptor()
	c.row, c.depths = c.row[:0], c.depths[:0]
	for size := 0; len(c.row) == 0 || leaf.MaxRepetitionLevel() > 0; c.at++ {
		if c.at == c.levels {
			c.at = 0
			c.value = 0
			c.levels, c.text, err = c.read(c.defined[:], c.repeats[:])
		}
		if err != nil || (c.levels == 0 && len(c.row) == 0) {
			return cmp.Or(err, c.chunk.Err(), io.ErrUnexpectedEOF)
		}
		if c.levels == 0 || (len(c.row) > 0 && c.repeats[c.at] == 0) {
			break
		}
		var value string
		if c.defined[c.at] == leaf.MaxDefinitionLevel() {
			value, err = c.text(c.value)
			c.value++
		}
		c.row, c.depths = append(c.row, value), append(c.depths, c.defined[c.at])
		size += max(len(value), 1)
		if size > maxLineBytes {
			return errLongValue
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// batchReader returns nil for a type that has no plain text. A float is printed in its own
// precision, so that a 32-bit 0.7 is not below a minimum of 0.7.
func batchReader(chunk pqfile.ColumnChunkReader) readBatch {
	if _, ok := chunk.Descriptor().LogicalType().(schema.DecimalLogicalType); ok {
		return nil
	}
	switch c := chunk.(type) {
	case *pqfile.ByteArrayColumnChunkReader:
		return batches(c.ReadBatchInPage, func(v parquet.ByteArray) (string, error) {
			if len(v) > maxLineBytes {
				return "", errLongValue
			}
			return string(v), nil
		})
	case *pqfile.BooleanColumnChunkReader:
		return batches(c.ReadBatch, func(v bool) (string, error) { return strconv.FormatBool(v), nil })
	case *pqfile.Int32ColumnChunkReader:
		return batches(c.ReadBatch, func(v int32) (string, error) { return integerText(c.Descriptor(), int64(v)), nil })
	case *pqfile.Int64ColumnChunkReader:
		return batches(c.ReadBatch, func(v int64) (string, error) { return integerText(c.Descriptor(), v), nil })
	case *pqfile.Float32ColumnChunkReader:
		return batches(c.ReadBatch, printed[float32])
	case *pqfile.Float64ColumnChunkReader:
		return batches(c.ReadBatch, printed[float64])
	}
	return nil
}

func printed[T any](v T) (string, error) { return fmt.Sprint(v), nil }

func batches[T any](
	read func(int64, []T, []int16, []int16) (int64, int, error), text func(T) (string, error),
) readBatch {
	values := make([]T, parquetBatch)
	return func(defined, repeats []int16) (int, func(int) (string, error), error) {
		levels, count, err := read(parquetBatch, values, defined, repeats)
		return int(levels), func(i int) (string, error) {
			if i >= count {
				return "", io.ErrUnexpectedEOF
			}
			return text(values[i])
		}, err
	}
}
