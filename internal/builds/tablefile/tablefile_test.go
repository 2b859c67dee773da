package tablefile

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/phrasemill/phrasemill/ingest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func literal(json string) ingest.Cell { return ingest.Cell{Text: json, JSON: json} }

var rows = [][]ingest.Cell{
	{{Text: `He said "no", twice.`}, {Text: "007"}, literal("1.5"), literal("true")},
	{{Text: "=1+1\nand\ta tab"}, {Text: `"quoted"`}, literal("2.5"), Null},
	{{Text: " <é> "}, {Text: "-3"}, Null, literal("false")},
}

func write(t *testing.T, layout Layout) []byte {
	t.Helper()
	layout.Columns = []Column{{Name: "text"}, {Name: "code"}, {Name: "weight"}, {Name: "seen"}}
	for _, row := range rows {
		for i, cell := range row {
			layout.Columns[i].Widen(cell)
		}
	}
	var file bytes.Buffer
	w, err := NewWriter(&file, layout)
	check(t, err)
	for _, row := range rows {
		check(t, w.Write(row))
	}
	check(t, w.Close())
	return file.Bytes()
}

func TestEachFormatIsReadBackAsItWasWritten(t *testing.T) {
	for _, name := range []string{"a.csv", "a.TSV", "a.csv.gz", "a.jsonl", "a.json", "a.parquet", "a.xlsx"} {
		path := filepath.Join(t.TempDir(), name)
		check(t, os.WriteFile(path, write(t, Layout{Name: name}), 0o666))
		inputs, err := new(ingest.Expander).Expand(t.Context(), path)
		check(t, err)
		table, err := ingest.OpenTable(t.Context(), inputs[0], "", ingest.Options{})
		check(t, err)
		var got [][]ingest.Cell
		for row, err := range table.Rows(t.Context()) {
			check(t, err)
			for i := range row.Cells {
				if !strings.Contains(name, "json") && name != "a.parquet" {
					row.Cells[i].JSON = rows[len(got)][i].JSON // The format has no types.
				}
			}
			got = append(got, row.Cells)
		}
		if !reflect.DeepEqual(got, rows) {
			t.Errorf("%s gives %q", name, got)
		}
	}
}

func TestFormulas(t *testing.T) {
	guarded := string(write(t, Layout{Name: "a.csv", GuardFormulas: true}))
	if !strings.Contains(guarded, `"'=1+1`) || !strings.Contains(guarded, ",-3,") {
		t.Errorf("the guarded file is %q", guarded)
	}
	book, err := excelize.OpenReader(bytes.NewReader(write(t, Layout{Name: "a.xlsx"})))
	check(t, err)
	for _, cell := range []string{"A3", "B2", "C2", "D2"} {
		if kind, err := book.GetCellType("Sheet1", cell); err != nil || kind != excelize.CellTypeInlineString {
			t.Errorf("%s has the type %v: %v", cell, kind, err)
		}
	}
}
