// Package origins records the file and line of each kept row. They are kept out of the shards, whose
// bytes must not change when a file is renamed or a row moves.
package origins

import (
	"encoding/json"
	"fmt"
	"io"
)

// Name is the file of a build that holds the origins, as one JSON run a line. Its format belongs to
// the build's version.
const Name = "origins.jsonl"

// run is consecutive rows of a split that come from consecutive lines.
type run struct {
	Split string `json:"split"`
	File  string `json:"file"`
	Line  int    `json:"line"` // where the first row is
	Rows  int    `json:"rows"`
}

// Writer takes the origins of each split's rows in order.
type Writer struct {
	encoder *json.Encoder
	pending run
}

// NewWriter returns a Writer to w.
func NewWriter(w io.Writer) *Writer { return &Writer{encoder: json.NewEncoder(w)} }

// Add records the next row.
func (w *Writer) Add(split, file string, line int) error {
	if r := &w.pending; r.Split == split && r.File == file && r.Line+r.Rows == line {
		r.Rows++
		return nil
	}
	err := w.Flush()
	w.pending = run{split, file, line, 1}
	return err
}

// Flush writes what Add holds back.
func (w *Writer) Flush() error {
	last := w.pending
	w.pending = run{}
	if last.Rows == 0 {
		return nil
	}
	return w.encoder.Encode(last)
}

// Find returns the origin of a split's row, counted from 0.
func Find(r io.Reader, split string, row int) (file string, line int, err error) {
	decoder := json.NewDecoder(r)
	for left := row; decoder.More(); {
		var next run
		if err := decoder.Decode(&next); err != nil {
			return "", 0, fmt.Errorf("%s: %w", Name, err)
		}
		if next.Split != split {
			continue
		}
		if left < next.Rows {
			return next.File, next.Line + left, nil
		}
		left -= next.Rows
	}
	return "", 0, fmt.Errorf("%s lacks row %d of the %s split", Name, row+1, split)
}

// Locate returns the split of the first kept row from a line, and its number there. The split is "" if there is none.
func Locate(r io.Reader, file string, line int) (split string, row int, err error) {
	earlier := map[string]int{}
	for decoder := json.NewDecoder(r); decoder.More(); {
		var next run
		if err := decoder.Decode(&next); err != nil {
			return "", 0, fmt.Errorf("%s: %w", Name, err)
		}
		if next.File == file && next.Line <= line && line < next.Line+next.Rows {
			return next.Split, earlier[next.Split] + line - next.Line, nil
		}
		earlier[next.Split] += next.Rows
	}
	return "", 0, nil
}
