package tablefile

import (
	"bufio"
	"cmp"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/phrasemill/phrasemill/ingest"
)

// groupBytes bounds a row group, and with it the writer's memory.
const groupBytes = 16 << 20

var arrowTypes = map[Type]arrow.DataType{
	Boolean: arrow.FixedWidthTypes.Boolean, Integer: arrow.PrimitiveTypes.Int64, Float: arrow.PrimitiveTypes.Float64,
	Text: arrow.BinaryTypes.String,
}

type parquetWriter struct {
	file  *pqarrow.FileWriter
	group *array.RecordBuilder
	size  int
}

func newParquet(out *bufio.Writer, l Layout) (Writer, error) {
	fields := make([]arrow.Field, len(l.Columns))
	for i, column := range l.Columns {
		fields[i] = arrow.Field{Name: column.Name, Type: arrowTypes[cmp.Or(column.Type, Text)], Nullable: true}
	}
	schema := arrow.NewSchema(fields, nil)
	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy))
	file, err := pqarrow.NewFileWriter(schema, out, properties, pqarrow.DefaultWriterProps())
	return &parquetWriter{file: file, group: array.NewRecordBuilder(memory.DefaultAllocator, schema)}, err
}

func (p *parquetWriter) Write(row []ingest.Cell) error {
	for i, cell := range row {
		p.size += 8 + len(cell.Text)
		texts, isText := p.group.Field(i).(*array.StringBuilder)
		switch {
		case cell.JSON == Null.JSON:
			p.group.Field(i).AppendNull()
		case isText:
			texts.Append(cell.Text)
		default:
			if err := p.group.Field(i).AppendValueFromString(cell.JSON); err != nil {
				return err
			}
		}
	}
	if p.size < groupBytes {
		return nil
	}
	return p.flush()
}

func (p *parquetWriter) flush() error {
	batch := p.group.NewRecordBatch()
	defer batch.Release()
	p.size = 0
	return p.file.Write(batch)
}

func (p *parquetWriter) Close() error { return errors.Join(p.flush(), p.file.Close()) }
