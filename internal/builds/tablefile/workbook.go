package tablefile

import (
	"bufio"
	"errors"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/phrasemill/phrasemill/ingest"
	"github.com/phrasemill/phrasemill/internal/fault"
)

// textFormat is the number of Excel's format "@", under which a cell stays text even when it is edited.
const textFormat = 49

// workbook writes each value as a text cell, so that none is run as a formula or read as a date.
type workbook struct {
	out   *bufio.Writer
	name  string
	file  *excelize.File
	sheet *excelize.StreamWriter
	style int
	rows  int
}

func newWorkbook(out *bufio.Writer, l Layout) (_ Writer, err error) {
	w := &workbook{out: out, name: l.Name, file: excelize.NewFile()}
	if w.style, err = w.file.NewStyle(&excelize.Style{NumFmt: textFormat}); err != nil {
		return nil, err
	}
	if w.sheet, err = w.file.NewStreamWriter(w.file.GetSheetName(0)); err != nil {
		return nil, err
	}
	return w, w.Write(header(l.Columns))
}

func (w *workbook) Write(row []ingest.Cell) error {
	w.rows++
	first, err := excelize.CoordinatesToCellName(1, w.rows)
	if err != nil {
		return fault.Inputf("%s: a sheet holds at most %d rows; write another format", w.name, excelize.TotalRows)
	}
	cells := make([]any, len(row))
	for i, cell := range row {
		// excelize would cut the value without a word.
		if len(utf16.Encode([]rune(cell.Text))) > excelize.TotalCellChars {
			return fault.Inputf("%s: row %d has a value of over %d characters, which a cell cannot hold; write another format",
				w.name, w.rows, excelize.TotalCellChars)
		}
		if cell.Text != "" {
			cells[i] = excelize.Cell{StyleID: w.style, Value: cell.Text}
		}
	}
	return w.sheet.SetRow(first, cells)
}

func (w *workbook) Close() error {
	return errors.Join(w.sheet.Flush(), w.file.Write(w.out), w.file.Close())
}
