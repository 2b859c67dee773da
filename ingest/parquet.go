package ingest

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/parquet"
	pqfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/phrasemill/phrasemill/internal/fault"
)

const (
	maxParquetFooter = 64 << 20
	maxParquetPage   = 128 << 20
	parquetBatch     = 64 // values; one batch may take this many times the longest value
)

// parquetColumn is a leaf of the schema, or one of the two places of a leaf that is a list.
type parquetColumn struct {
	leaf, item int
}

type parquetTable struct {
	file     File
	names    []string
	columns  []parquetColumn
	integers []int // the first few columns of whole numbers or truth values
}

func (c *Corpus) openParquet(ctx context.Context, file File) error {
	c.about.Format = "parquet"
	t := &parquetTable{file: file}
	if err := t.with(t.readSchema); err != nil {
		return err
	}
	// The names decide the roles. The sample only shows a label that has an unknown name.
	var sample []record
	var err error
	if t.integers != nil {
		if sample, err = sampleOf(t.records(ctx, t.integers)); err != nil {
			return err
		}
	}
	c.layout, err = c.namedLayout(t.names, sample)
	used := append(c.layout.columns[:roles:roles], c.layout.origin)
	if c.options.MinScore == nil {
		used[score] = absent
	}
	c.records = func(ctx context.Context) records { return t.records(ctx, used) }
	return err
}

// withoutPanic runs a call into a library that panics on some damaged files.
func withoutPanic(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return call()
}

// with opens the file for one use.
func (t *parquetTable) with(use func(*pqfile.Reader) error) error {
	raw, err := t.file.open()
	if err != nil {
		return err
	}
	defer func() { _ = raw.Close() }()
	var tail [8]byte
	if _, err := raw.ReadAt(tail[:], max(raw.Size()-8, 0)); err != nil || string(tail[4:]) != "PAR1" {
		return fault.Inputf("%s: the Parquet file is cut off: it has no footer; copy or write it again", t.file.Name)
	}
	if binary.LittleEndian.Uint32(tail[:]) > maxParquetFooter {
		return fault.Inputf("%s: the Parquet footer is larger than the limit of %d MiB", t.file.Name, maxParquetFooter>>20)
	}
	properties := parquet.NewReaderProperties(nil)
	properties.BufferedStreamEnabled, properties.MaxUncompressedPageSize = true, maxParquetPage
	var reader *pqfile.Reader
	err = withoutPanic(func() (err error) {
		reader, err = pqfile.NewParquetReader(raw.SectionReader, pqfile.WithReadProps(properties))
		return err
	})
	if err == nil {
		err = use(reader)
	}
	switch {
	case err == nil:
		return nil
	case strings.Contains(err.Error(), "exceeds configured limit"):
		return fault.Inputf("%s: a Parquet page is damaged or over the limit of %d MiB; write smaller pages or row groups", t.file.Name, maxParquetPage>>20)
	}
	return readError(t.file, err)
}

func (t *parquetTable) readSchema(reader *pqfile.Reader) error {
	leaves := reader.MetaData().Schema
	if leaves.NumColumns() > maxColumns {
		return tooWide(t.file, 1)
	}
	for i := range leaves.NumColumns() {
		leaf := leaves.Column(i)
		path := leaf.ColumnPath()
		switch leaf.MaxRepetitionLevel() {
		case 0:
			whole := slices.Contains([]parquet.Type{parquet.Types.Boolean, parquet.Types.Int32, parquet.Types.Int64}, leaf.PhysicalType())
			if _, decimal := leaf.LogicalType().(schema.DecimalLogicalType); whole && !decimal && len(t.integers) < 8 {
				t.integers = append(t.integers, len(t.names))
			}
			t.names, t.columns = append(t.names, path.String()), append(t.columns, parquetColumn{i, absent})
		case 1:
			name := strings.TrimSuffix(strings.TrimSuffix(path.String(), ".list.element"), ".list.item")
			t.names = append(t.names, name+".0", name+".1")
			t.columns = append(t.columns, parquetColumn{i, 0}, parquetColumn{i, 1})
		}
	}
	return nil
}

// records reads only the used columns.
func (t *parquetTable) records(ctx context.Context, used []int) records {
	used = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(used))), func(i int) bool { return i == absent })
	return func(yield func(record, error) bool) {
		err := t.with(func(reader *pqfile.Reader) error {
			number := 0
			for g := range reader.NumRowGroups() {
				cursors, rows, err := t.openGroup(reader, g, used)
				if err != nil {
					return err
				}
				for range rows {
					number++
					r := record{line: number, cells: make([]string, used[len(used)-1]+1)}
					if err := cmp.Or(ctx.Err(), withoutPanic(func() error { return t.fill(&r, used, cursors) })); err != nil {
						return err
					}
					if !yield(r, nil) {
						return nil
					}
				}
			}
			if int64(number) != reader.NumRows() {
				return fmt.Errorf("its row groups hold %d of its %d rows", number, reader.NumRows())
			}
			return nil
		})
		if err != nil {
			yield(record{}, err)
		}
	}
}

func (t *parquetTable) openGroup(reader *pqfile.Reader, g int, used []int) (cursors []*parquetCursor, rows int64, err error) {
	err = withoutPanic(func() error {
		group := reader.RowGroup(g)
		if rows = group.NumRows(); rows == 0 {
			return nil
		}
		for _, i := range used {
			chunk, err := group.Column(t.columns[i].leaf)
			if err != nil {
				return err
			}
			cursor := &parquetCursor{chunk: chunk, read: batchReader(chunk)}
			if cursor.read == nil {
				return fault.Inputf("%s: the column %q holds neither text nor plain numbers; cast it to a string or a double", t.file.Name, t.names[i])
			}
			cursors = append(cursors, cursor)
		}
		return nil
	})
	return cursors, rows, err
}

func (t *parquetTable) fill(r *record, used []int, cursors []*parquetCursor) error {
	for n, i := range used {
		items, count, err := cursors[n].row()
		if errors.Is(err, errLongValue) {
			return tooLong(t.file, r.line, "value")
		} else if err != nil {
			return err
		}
		item := t.columns[i].item
		if r.cells[i] = items[max(item, 0)]; item != absent && count != 2 {
			r.problem = fmt.Sprintf("the list of %q does not hold exactly two values", t.names[i])
		}
	}
	return nil
}

var errLongValue = errors.New("the value is too long")

// parquetCursor reads one column of a row group, a row at a time.
type parquetCursor struct {
	chunk            pqfile.ColumnChunkReader
	read             readBatch
	defined, repeats [parquetBatch]int16
	at, levels       int
	value            int
	text             func(int) (string, error)
}

// readBatch fills the levels, and returns their count and a function for the values that are not null.
type readBatch func(defined, repeats []int16) (int, func(int) (string, error), error)

// row returns the first two values of the next row, and how many it has.
func (c *parquetCursor) row() (items [2]string, count int, err error) {
	leaf := c.chunk.Descriptor()
	for ; count == 0 || leaf.MaxRepetitionLevel() > 0; count++ {
		if c.at == c.levels {
			c.at, c.value = 0, 0
			if c.levels, c.text, err = c.read(c.defined[:], c.repeats[:]); err != nil {
				return items, 0, err
			}
		}
		if c.levels == 0 && count == 0 {
			return items, 0, cmp.Or(c.chunk.Err(), io.ErrUnexpectedEOF)
		}
		if c.levels == 0 || (count > 0 && c.repeats[c.at] == 0) {
			break
		}
		if count > maxLineBytes {
			return items, 0, errLongValue
		}
		if c.defined[c.at] == leaf.MaxDefinitionLevel() {
			if count < len(items) {
				if items[count], err = c.text(c.value); err != nil {
					return items, 0, err
				}
			}
			c.value++
		}
		c.at++
	}
	return items, count, nil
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
		return batches(c.ReadBatch, printed[int32])
	case *pqfile.Int64ColumnChunkReader:
		return batches(c.ReadBatch, printed[int64])
	case *pqfile.Float32ColumnChunkReader:
		return batches(c.ReadBatch, printed[float32])
	case *pqfile.Float64ColumnChunkReader:
		return batches(c.ReadBatch, printed[float64])
	}
	return nil
}

func printed[T any](v T) (string, error) { return fmt.Sprint(v), nil }

func batches[T any](read func(int64, []T, []int16, []int16) (int64, int, error), text func(T) (string, error)) readBatch {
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
