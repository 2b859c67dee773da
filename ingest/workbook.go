package ingest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// A workbook is held in memory. Its XML, and its cells with their text, may each expand to workbookExpansion times
// the size of the file, within these bounds. Spreadsheets compress ordinary tables 3 to 20 times.
const (
	workbookExpansion = 100
	minWorkbookLimit  = 8 << 20
	maxWorkbookLimit  = 512 << 20
)

// workbook is an open xlsx file.
type workbook struct {
	*excelize.File
	file      File
	shared    []string // shared holds the texts that cells refer to by number.
	limit     int64
	keepDates bool  // keepDates gives a date or a time as it is shown, and not as Excel's count of days.
	used      int64 // used is the size of the cells that have been read, in all sheets.
}

// sheet is a visible or chosen sheet that is not empty.
type sheet struct {
	name   string
	rows   []record
	layout layout
}

// readSheets returns the sheet of the given name, or without a name all that are visible.
func readSheets(ctx context.Context, file File, chosen string, keepDates bool) ([]sheet, error) {
	w := workbook{file: file, keepDates: keepDates,
		limit: min(max(workbookExpansion*file.Size, minWorkbookLimit), maxWorkbookLimit)}
	if err := w.open(); err != nil {
		return nil, err
	}
	defer func() { _ = w.Close() }()
	names := slices.DeleteFunc(w.GetSheetList(), func(name string) bool {
		visible, _ := w.GetSheetVisible(name)
		return (chosen == "" && !visible) || (chosen != "" && !strings.EqualFold(chosen, name))
	})
	if len(names) == 0 {
		return nil, fault.Inputf("%s: there is no sheet %q to read; the sheets are %s",
			file.Name, chosen, quotedList(w.GetSheetList()))
	}
	var sheets []sheet
	for _, name := range names {
		rows, err := w.readSheet(ctx, name)
		if err != nil {
			return nil, err
		}
		if len(rows) > 0 {
			sheets = append(sheets, sheet{name: name, rows: rows})
		}
	}
	return sheets, w.checkSheetXML()
}

func (w *workbook) open() error {
	if w.file.Size > w.limit {
		return w.tooLarge()
	}
	raw, err := w.file.open()
	if err != nil {
		return err
	}
	defer func() { _ = raw.Close() }()
	w.File, err = excelize.OpenReader(raw,
		excelize.Options{UnzipSizeLimit: w.limit, UnzipXMLSizeLimit: w.limit, ShortDatePattern: "yyyy-mm-dd"})
	if err != nil && strings.Contains(err.Error(), "unzip size") {
		return w.tooLarge()
	}
	// excelize reports an end of file for a part that the archive lacks.
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if err != nil || len(w.GetSheetList()) == 0 {
		return fault.Inputf("%s: this zip archive holds neither one file nor an xlsx workbook; "+
			"unpack it, or save it as xlsx", w.file.Name)
	}
	w.dropNumberFormats()
	for name, content := range w.Pkg.Range {
		if path.Ext(name.(string)) != ".xml" {
			continue
		}
		if hasTooManyEscapes(content.([]byte)) {
			return fault.Inputf("%s: a cell has more than the limit of %d escaped characters", w.file.Name, maxEscapes)
		}
		w.Pkg.Store(name, joinSurrogates(content.([]byte)))
	}
	return nil
}

// dateFormat matches the code of a number format for dates or times.
var dateFormat = regexp.MustCompile(`(?i)yy|dd|h:mm|mm:ss`)

// dropNumberFormats gives a number its stored value, and not the rounded one that is shown.
func (w *workbook) dropNumberFormats() {
	if !w.keepDates || w.Styles.CellXfs == nil {
		w.Styles.CellXfs = nil
		return
	}
	for i := range w.Styles.CellXfs.Xf {
		style, err := w.GetStyle(i)
		// Excel's own formats from 14 to 22 are for dates and times.
		isDate := err == nil && (14 <= style.NumFmt && style.NumFmt <= 22 ||
			style.CustomNumFmt != nil && dateFormat.MatchString(*style.CustomNumFmt))
		if !isDate {
			w.Styles.CellXfs.Xf[i].NumFmtID = nil
		}
	}
}

func (w *workbook) tooLarge() error {
	return fault.Inputf("%s: the workbook's cells and text expand past the limit of %d MiB for a file of its size; "+
		"delete stray cells far to the right, or save the sheet as CSV", w.file.Name, w.limit>>20)
}

// maxEscapes bounds the likes of _x000D_ in one text, since excelize takes the square of their number to undo them.
const maxEscapes = 1000

func hasTooManyEscapes(content []byte) bool {
	for text := range bytes.SplitSeq(content, []byte("</")) {
		if bytes.Count(text, []byte("_x")) > maxEscapes {
			return true
		}
	}
	return false
}

// escapedPair matches a character beyond U+FFFF as some writers escape it, or else an escaped underscore.
var escapedPair = regexp.MustCompile(`_x(?i:005F_|(D[89AB][0-9A-F]{2})__x(D[C-F][0-9A-F]{2})_)`)

// joinSurrogates undoes the escapes that excelize would drop, since it reads each half of a pair alone.
func joinSurrogates(content []byte) []byte {
	if !escapedPair.Match(content) {
		return content
	}
	return escapedPair.ReplaceAllFunc(content, func(escape []byte) []byte {
		halves := escapedPair.FindSubmatch(escape)
		if halves[1] == nil {
			return escape
		}
		high, _ := strconv.ParseUint(string(halves[1]), 16, 16)
		low, _ := strconv.ParseUint(string(halves[2]), 16, 16)
		return []byte(string(utf16.DecodeRune(rune(high), rune(low))))
	})
}

// checkSheetXML is needed because excelize takes a fault in a sheet's XML for the end of the sheet.
func (w *workbook) checkSheetXML() error {
	for name, content := range w.Pkg.Range {
		isSheet, _ := path.Match("xl/worksheets/*.xml", name.(string))
		if !isSheet {
			continue
		}
		if err := xml.Unmarshal(content.([]byte), new(struct{})); err != nil {
			return err
		}
	}
	return nil
}

func (w *workbook) readSheet(ctx context.Context, name string) ([]record, error) {
	rows, err := w.Rows(name)
	if err != nil {
		return nil, err
	}
	// Before the first row, this only loads the shared texts.
	if _, err := rows.Columns(); err != nil {
		return nil, err
	}
	w.takeSharedTexts()
	var all []record
	for number := 1; rows.Next() && ctx.Err() == nil; number++ {
		cells, err := rows.Columns()
		if err != nil {
			return nil, fmt.Errorf("row %d: %w", number, err)
		}
		r, err := w.record(number, cells)
		if err != nil {
			return nil, err
		}
		if len(r.cells) > 0 {
			all = append(all, r)
		}
	}
	return all, cmp.Or(ctx.Err(), rows.Close())
}

// sharedMark starts the number that stands for a shared text. XML cannot hold this character.
const sharedMark = "\x00"

// takeSharedTexts leaves excelize a number for each shared text. It copies the text for each cell, so one row could
// otherwise take gigabytes before it can be measured.
func (w *workbook) takeSharedTexts() {
	for i := len(w.shared); i < len(w.SharedStrings.SI); i++ {
		item := &w.SharedStrings.SI[i]
		w.shared = append(w.shared, item.String())
		item.R = nil
		item.T = newLike(item.T)
		item.T.Val = sharedMark + strconv.Itoa(i)
	}
}

// newLike allocates a type that its package does not export.
func newLike[T any](*T) *T { return new(T) }

var cellErrors = []string{"#N/A", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}

func (w *workbook) record(number int, cells []string) (record, error) {
	r := record{line: number}
	for column, cell := range cells {
		if digits, ok := strings.CutPrefix(cell, sharedMark); ok {
			i, err := strconv.Atoi(digits)
			if err == nil && 0 <= i && i < len(w.shared) {
				cells[column] = w.shared[i]
			}
		} else if slices.Contains(cellErrors, cell) {
			r.notText = append(r.notText, column)
		}
	}
	size := sizeOf(cells)
	w.used += int64(1 + size)
	switch {
	case len(cells) > maxColumns:
		return r, tooWide(w.file, number)
	case size-len(cells)*cellBytes > maxLineBytes:
		return r, tooLong(w.file, number, "row")
	case w.used > w.limit:
		return r, w.tooLarge()
	}
	r.cells = cells[:filledWidth(cells)]
	return r, nil
}
