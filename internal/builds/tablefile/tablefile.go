// Package tablefile writes a user's table in the format that a file's name says.
package tablefile

import (
	"bufio"
	"compress/gzip"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/ingest"
	"github.com/phrasemill/phrasemill/internal/fault"
)

// Layout says how a table is written.
type Layout struct {
	// Name is the file's. Its extension gives the format, and may be followed by .gz.
	Name    string
	Columns []Column
	// GuardFormulas puts an apostrophe before each value of a CSV or TSV file that a spreadsheet would run.
	GuardFormulas bool
}

// Writer takes rows with a cell for each column. Close completes the file, and leaves open what it is written to.
type Writer interface {
	Write(row []ingest.Cell) error
	Close() error
}

var formats = map[string]func(*bufio.Writer, Layout) (Writer, error){
	".csv":    func(out *bufio.Writer, l Layout) (Writer, error) { return newDelimited(out, l, ",") },
	".tsv":    func(out *bufio.Writer, l Layout) (Writer, error) { return newDelimited(out, l, "\t") },
	".txt":    func(out *bufio.Writer, _ Layout) (Writer, error) { return lines{out}, nil },
	".jsonl":  func(out *bufio.Writer, l Layout) (Writer, error) { return &objects{out: out, layout: l}, nil },
	".ndjson": func(out *bufio.Writer, l Layout) (Writer, error) { return &objects{out: out, layout: l}, nil },
	".json": func(out *bufio.Writer, l Layout) (Writer, error) {
		return &objects{out: out, layout: l, array: true}, nil
	},
	".parquet": newParquet,
	".xlsx":    newWorkbook,
}

// Extension returns the one that gives the format, in lower case.
func (l Layout) Extension() string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(l.Name), ".gz"))
}

// Check returns an error if the name gives no format, or the format cannot hold the columns.
func (l Layout) Check() error {
	extension := l.Extension()
	if formats[extension] == nil {
		return fault.Inputf("%s: the name must end in .csv, .tsv, .jsonl, .json, .parquet, .xlsx or .txt", l.Name)
	}
	hasKeys := strings.Contains(extension, "json") || extension == ".parquet"
	for i, column := range l.Columns {
		if hasKeys && slices.ContainsFunc(l.Columns[:i], func(c Column) bool { return c.Name == column.Name }) {
			return fault.Inputf("%s cannot hold two columns named %q: rename one, or write CSV", l.Name, column.Name)
		}
	}
	return nil
}

// NewWriter writes the header, if the format has one.
func NewWriter(w io.Writer, l Layout) (_ Writer, err error) {
	if err := l.Check(); err != nil {
		return nil, err
	}
	f := &file{}
	if strings.EqualFold(filepath.Ext(l.Name), ".gz") {
		f.zipped = gzip.NewWriter(w)
		w = f.zipped
	}
	f.out = bufio.NewWriter(w)
	f.Writer, err = formats[l.Extension()](f.out, l)
	return f, err
}

// file is a format's writer with the layers below it.
type file struct {
	Writer
	out    *bufio.Writer
	zipped *gzip.Writer
}

func (f *file) Close() error {
	err := errors.Join(f.Writer.Close(), f.out.Flush())
	if f.zipped != nil {
		err = errors.Join(err, f.zipped.Close())
	}
	return err
}
