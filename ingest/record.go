package ingest

import (
	"iter"
	"slices"
	"strings"
)

// record is a row of any format before its cells have roles. A cell that holds a list has it as JSON.
type record struct {
	line    int
	index   int // index counts the records that give pairs, since in JSON many may share a line.
	cells   []string
	raw     string   // raw is the row as written, where the format has such a text.
	problem string   // problem says why the cells cannot be trusted.
	json    []string // json has Cell.JSON for each cell of a Table whose format has types.
	notText []int    // notText lists the cells that hold a list, an object or a spreadsheet's error.
}

type records = iter.Seq2[record, error]

// cell returns the text of a column, which is empty if the record has no such column.
func (r record) cell(column int) string {
	if column == absent || column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

// sequence yields what produce yields, and then its error if it returns one.
func sequence[T any](produce func(yield func(T) bool) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		wanted := true
		err := produce(func(value T) bool {
			wanted = wanted && yield(value, nil)
			return wanted
		})
		if err != nil && wanted {
			var zero T
			yield(zero, err)
		}
	}
}

// Detection looks at the first rows, within a bound on memory.
const (
	sampleRows  = 500
	sampleBytes = 8 << 20

	// cellBytes is the memory that an empty cell takes.
	cellBytes = 16
)

func sampleOf(all records) ([]record, error) {
	var sample []record
	size := 0
	for r, err := range all {
		if err != nil {
			return nil, err
		}
		sample = append(sample, r)
		size += len(r.raw) + sizeOf(r.cells)
		if len(sample) == sampleRows || size > sampleBytes {
			break
		}
	}
	return sample, nil
}

func sizeOf(cells []string) int {
	size := len(cells) * cellBytes
	for _, cell := range cells {
		size += len(cell)
	}
	return size
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func allBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return !isBlank(cell) })
}

// filledWidth returns the number of cells without the blank ones at the end.
func filledWidth(cells []string) int {
	n := len(cells)
	for n > 0 && isBlank(cells[n-1]) {
		n--
	}
	return n
}
