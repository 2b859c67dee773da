package ingest

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/parquet"
	pqfile "github.com/apache/arrow-go/v18/parquet/file"

	"github.com/phrasemill/phrasemill/internal/fault"
)

const (
	maxParquetFooter = 64 << 20
	maxParquetPage   = 128 << 20

	// The sample leaves out columns of images and the like: those after the first maxSampledColumns, and those
	// that take more than maxSampledBytes for a row.
	maxSampledColumns = 64
	maxSampledBytes   = 16 << 10
)

// parquetColumn is a leaf of the schema, or the leaves of a list.
type parquetColumn struct {
	name   string
	leaves []int
	keys   []string // keys names the leaves, in a list of structs.
	isList bool
	item   int // item picks one of a list of two, unless it is absent.
}

// parquetPart is a Parquet file, which may be one of a folder's.
type parquetPart struct {
	File
	columns []parquetColumn
	// whole means that all columns are wanted, each once.
	whole bool
}

func (c *Corpus) openParquet(ctx context.Context, files []File) error {
	c.about.Format = "parquet"
	parts := make([]parquetPart, len(files))
	for i, file := range files {
		parts[i].File, parts[i].whole = file, c.isTable
		if err := parts[i].with(parts[i].readSchema); err != nil {
			return err
		}
		if !slices.Equal(parts[i].names(), parts[0].names()) {
			return fault.Inputf("%s: its columns are %s, but those of %s are %s; give them as separate inputs",
				file.Name, quotedList(parts[i].names()), files[0].Name, quotedList(parts[0].names()))
		}
	}
	// A fault in a column counts only if the column gets a role, and then it comes again when the rows are read.
	var sample []record
	_ = readParts(ctx, parts, nil, func(r record) bool {
		sample = append(sample, r)
		return len(sample) < min(sampleRows, sampleBytes/sizeOf(r.cells))
	})
	var err error
	c.layout, err = c.namedLayout(parts[0].names(), sample)
	used := append(c.layout.used(), c.layout.origin)
	if c.options.MinScore == nil {
		used[score] = absent
	}
	for _, kept := range c.layout.kept {
		used = append(used, kept.column)
	}
	c.records = func(ctx context.Context) records {
		return sequence(func(yield func(record) bool) error { return readParts(ctx, parts, used, yield) })
	}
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
func (p *parquetPart) with(use func(*pqfile.Reader) error) error {
	raw, err := p.open()
	if err != nil {
		return err
	}
	defer func() { _ = raw.Close() }()
	var tail [8]byte
	_, err = raw.ReadAt(tail[:], max(raw.Size()-8, 0))
	if err != nil || string(tail[4:]) != "PAR1" {
		return fault.Inputf("%s: the Parquet file is cut off: it has no footer; copy or write it again", p.Name)
	}
	if binary.LittleEndian.Uint32(tail[:]) > maxParquetFooter {
		return fault.Inputf("%s: the Parquet footer is larger than the limit of %d MiB", p.Name, maxParquetFooter>>20)
	}
	properties := parquet.NewReaderProperties(nil)
	properties.BufferedStreamEnabled = true
	properties.MaxUncompressedPageSize = maxParquetPage
	var reader *pqfile.Reader
	err = withoutPanic(func() (err error) {
		reader, err = pqfile.NewParquetReader(raw.SectionReader, pqfile.WithReadProps(properties))
		return err
	})
	if err == nil {
		err = use(reader)
	}
	if err != nil && strings.Contains(err.Error(), "exceeds configured limit") {
		return fault.Inputf("%s: a Parquet page is damaged or over the limit of %d MiB; "+
			"write smaller pages or row groups", p.Name, maxParquetPage>>20)
	}
	return readError(p.File, err)
}

// listLevels matches the levels that writers put between a list's name and its items.
var listLevels = regexp.MustCompile(`\.(list\.(element|item)|bag\.array(_element)?|array)(\.|$)`)

func (p *parquetPart) readSchema(reader *pqfile.Reader) error {
	leaves := reader.MetaData().Schema
	if leaves.NumColumns() > maxColumns {
		return tooWide(p.File, 1)
	}
	for i := range leaves.NumColumns() {
		path := append(listLevels.Split(leaves.Column(i).Path(), 2), "")
		column := parquetColumn{name: path[0], leaves: []int{i}, keys: path[1:2], item: absent}
		last := len(p.columns) - 1
		depth := leaves.Column(i).MaxRepetitionLevel()
		switch {
		case depth == 0:
			column.name = leaves.Column(i).Path()
			p.columns = append(p.columns, column)
		case depth > 1 && p.whole:
			return fault.Inputf("%s: the column %q has lists within lists; drop it, or cast it to a string", p.Name, column.name)
		case depth > 1:
		case last >= 0 && p.columns[last].name == column.name:
			p.columns[last].leaves = append(p.columns[last].leaves, i)
			p.columns[last].keys = append(p.columns[last].keys, path[1])
		default:
			column.isList = true
			p.columns = append(p.columns, column)
			for item := 0; item < 2 && path[1] == "" && !p.whole; item++ {
				column.name = fmt.Sprint(path[0], ".", item)
				column.item = item
				p.columns = append(p.columns, column)
			}
		}
	}
	return nil
}

func (p *parquetPart) names() []string {
	var names []string
	for _, column := range p.columns {
		names = append(names, column.name)
	}
	partition, _ := p.partition()
	return append(names, partition...)
}

// readParts numbers the rows on from part to part. It reads only the used columns, or if used is nil the small ones.
func readParts(ctx context.Context, parts []parquetPart, used []int, yield func(record) bool) error {
	number := 0
	for _, part := range parts {
		err := part.with(func(reader *pqfile.Reader) error {
			before := number
			for g := range reader.NumRowGroups() {
				if err := part.readGroup(ctx, reader, g, used, &number, yield); err != nil {
					return err
				}
			}
			if int64(number-before) != reader.NumRows() {
				return fmt.Errorf("its row groups hold %d of its %d rows", number-before, reader.NumRows())
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *parquetPart) readGroup(
	ctx context.Context, reader *pqfile.Reader, g int, used []int, number *int, yield func(record) bool,
) error {
	var rows int64
	var cells []parquetCell
	err := withoutPanic(func() (err error) {
		rows = reader.RowGroup(g).NumRows()
		cells, err = p.openCells(reader.RowGroup(g), used)
		return err
	})
	if err != nil {
		return err
	}
	_, partition := p.partition()
	for range rows {
		*number++
		r := record{line: *number, cells: append(make([]string, len(p.columns)), partition...)}
		if p.whole {
			r.json = make([]string, len(p.columns))
		}
		err := withoutPanic(func() error { return fillCells(&r, cells) })
		if errors.Is(err, errLongValue) {
			return tooLong(p.File, r.line, "value")
		}
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		if !yield(r) {
			return errStopped
		}
	}
	return nil
}

// openCells opens the used columns of a row group, or if used is nil the small ones that can be read.
func (p *parquetPart) openCells(rowGroup *pqfile.RowGroupReader, used []int) ([]parquetCell, error) {
	var cells []parquetCell
	for place, column := range p.columns {
		inSample := used == nil && place < maxSampledColumns && isSmall(rowGroup, column)
		if rowGroup.NumRows() == 0 || (!inSample && !slices.Contains(used, place)) {
			continue
		}
		cell := parquetCell{parquetColumn: column, place: place}
		for _, leaf := range column.leaves {
			chunk, err := rowGroup.Column(leaf)
			if err != nil {
				return nil, err
			}
			cell.cursors = append(cell.cursors, &parquetCursor{chunk: chunk, read: batchReader(chunk)})
		}
		readable := !slices.ContainsFunc(cell.cursors, func(c *parquetCursor) bool { return c.read == nil })
		if readable {
			cells = append(cells, cell)
		} else if !inSample {
			return nil, fault.Inputf("%s: the column %q holds neither text nor plain numbers; "+
				"cast it to a string or a double", p.Name, column.name)
		}
	}
	return cells, nil
}

func isSmall(rowGroup *pqfile.RowGroupReader, column parquetColumn) bool {
	return !slices.ContainsFunc(column.leaves, func(leaf int) bool {
		chunk, err := rowGroup.MetaData().ColumnChunk(leaf)
		return err != nil || chunk.TotalUncompressedSize() > maxSampledBytes*rowGroup.NumRows()
	})
}
