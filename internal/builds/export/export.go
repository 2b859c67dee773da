// Package export writes the rows of a build in the formats that other programs read.
package export

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/phrasemill/phrasemill/internal/builds/table"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/internal/model/vocabulary"
	"github.com/phrasemill/phrasemill/shard"
)

// The formats.
const (
	JSONL   = "jsonl"
	TSV     = "tsv"
	Parquet = "parquet"
)

// groupBytes bounds a Parquet row group, and with it the memory that an export takes.
const groupBytes = 16 << 20

// Options say how rows are written.
type Options struct {
	Format     string
	Conditions *conditions.Set        // if not nil, adds the columns input and output
	Vocabulary *vocabulary.Vocabulary // with Conditions, adds the columns input_ids and labels
}

// Summary counts the rows that were written.
type Summary struct {
	Rows           int64    `json:"rows"`
	FromReference  int64    `json:"conditions_from_reference"`      // rows whose input draws on their target
	NoExemplar     int64    `json:"without_exemplar"`               // rows with [NONE] for an exemplar
	Unknown        int64    `json:"with_unknown_symbols,omitempty"` // rows with a symbol that the vocabulary lacks
	UnknownSymbols []string `json:"unknown_symbols,omitempty"`      // the first few different ones
}

const maxUnknownSymbols = 20

func (s *Summary) countUnknown(symbols []string) {
	if len(symbols) > 0 {
		s.Unknown++
	}
	for _, symbol := range symbols {
		if len(s.UnknownSymbols) < maxUnknownSymbols && !slices.Contains(s.UnknownSymbols, symbol) {
			// A row's text shares the memory of its batch.
			s.UnknownSymbols = append(s.UnknownSymbols, strings.Clone(symbol))
		}
	}
}

type conditioned struct {
	shard.Row
	Input  string `json:"input"`
	Output string `json:"output"`
}

type encoded struct {
	conditioned
	InputIDs []int32 `json:"input_ids"`
	Labels   []int32 `json:"labels"`
}

// Write writes the rows to w, which needs no buffer. After an error the output is not complete, and
// Parquet lacks its footer, so that no reader takes it for whole.
func Write(ctx context.Context, w io.Writer, rows iter.Seq2[shard.Row, error], opts Options) (Summary, error) {
	var sum Summary
	set := opts.Conditions
	if set == nil {
		err := write(ctx, w, rows, opts.Format, func(row *shard.Row) (*shard.Row, error) {
			sum.Rows++
			return row, nil
		})
		return sum, err
	}
	if opts.Vocabulary == nil {
		err := write(ctx, w, rows, opts.Format, func(row *shard.Row) (*conditioned, error) {
			input, err := sum.render(*set, row)
			return &conditioned{*row, input.String(), row.Target}, err
		})
		return sum, err
	}
	err := write(ctx, w, rows, opts.Format, func(row *shard.Row) (*encoded, error) {
		input, err := sum.render(*set, row)
		ids, unknown := opts.Vocabulary.Input(input)
		labels, unknownLabels := opts.Vocabulary.Output(row.Target)
		sum.countUnknown(append(unknown, unknownLabels...))
		return &encoded{conditioned{*row, input.String(), row.Target}, toInt32(ids), toInt32(labels)}, err
	})
	return sum, err
}

// render returns a row's input, and counts the row.
func (s *Summary) render(set conditions.Set, row *shard.Row) (conditions.Input, error) {
	s.Rows++
	if set.FromReference(row) {
		s.FromReference++
	}
	if set.ReadsExemplar() && set.ExemplarOf(row) == "" {
		s.NoExemplar++
	}
	return set.Render(row)
}

func toInt32(ids []int64) []int32 {
	converted := make([]int32, len(ids))
	for i, id := range ids {
		converted[i] = int32(id)
	}
	return converted
}

// encoder writes one format. finish is called once, after the last row.
type encoder[R any] struct {
	add    func(*R) error
	finish func() error
}

func write[R any](ctx context.Context, w io.Writer, rows iter.Seq2[shard.Row, error], format string,
	convert func(*shard.Row) (*R, error)) error {
	out := bufio.NewWriterSize(w, 256<<10)
	enc, err := newEncoder(out, table.Of[R](), format)
	if err != nil {
		return err
	}
	for row, err := range rows {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		converted, err := convert(&row)
		if err != nil {
			return err
		}
		if err := enc.add(converted); err != nil {
			return firstCause(out, err)
		}
	}
	if err := enc.finish(); err != nil {
		return firstCause(out, err)
	}
	return out.Flush()
}

// firstCause prefers the error of the output itself, which the Parquet writer passes on only as text.
func firstCause(out *bufio.Writer, err error) error {
	_, cause := out.Write(nil)
	return cmp.Or(cause, err)
}

func newEncoder[R any](out *bufio.Writer, columns *table.Table[R], format string) (encoder[R], error) {
	switch format {
	case JSONL:
		add := func(row *R) error {
			line := columns.AppendJSON(out.AvailableBuffer(), row)
			_, err := out.Write(append(line, '\n'))
			return err
		}
		return encoder[R]{add, out.Flush}, nil
	case TSV:
		w := csv.NewWriter(out) // It writes straight to out, which is buffered already.
		w.Comma = '\t'
		cells := columns.Names()
		add := func(row *R) error { return w.Write(columns.AppendCells(cells[:0], row)) }
		return encoder[R]{add, out.Flush}, w.Write(cells)
	case Parquet:
		return newParquetEncoder(out, columns), nil
	}
	return encoder[R]{}, fault.Inputf("unknown format %q: choose %s, %s or %s", format, JSONL, TSV, Parquet)
}

func newParquetEncoder[R any](out io.Writer, columns *table.Table[R]) encoder[R] {
	var w *pqarrow.FileWriter
	var batch *table.Batch[R]
	// The first row decides the schema.
	start := func(first *R) (err error) {
		if w != nil {
			return nil
		}
		own := columns.For(first)
		batch = own.NewBatch()
		// Snappy is the one codec that every reader has.
		properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy))
		arrowProperties := pqarrow.NewArrowWriterProperties(pqarrow.WithStoreSchema())
		w, err = pqarrow.NewFileWriter(own.Schema(), out, properties, arrowProperties)
		return err
	}
	add := func(row *R) error {
		if err := start(row); err != nil {
			return err
		}
		if err := batch.Append(row); err != nil || batch.Bytes() < groupBytes {
			return err
		}
		return batch.Flush(w.Write)
	}
	finish := func() error {
		if err := start(new(R)); err != nil {
			return err
		}
		if err := batch.Flush(w.Write); err != nil {
			return err
		}
		return w.Close()
	}
	return encoder[R]{add, finish}
}
