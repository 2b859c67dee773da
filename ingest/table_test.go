package ingest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// printedTable prints a file's columns, and each row's line with its cells or its problem.
func printedTable(t *testing.T, name, content, textColumn string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	inputs, _ := new(Expander).Expand(t.Context(), path)
	table, err := OpenTable(t.Context(), inputs[0], textColumn, Options{})
	if err != nil {
		return err.Error()
	}
	printed := fmt.Sprintf("%q %d", table.Columns, table.Text)
	for row, err := range table.Rows(t.Context()) {
		if err != nil {
			return err.Error()
		}
		printed += fmt.Sprintf("; %d %v%s", row.Line, row.Cells, row.Problem)
	}
	return printed
}

func TestTables(t *testing.T) {
	for _, c := range []struct{ name, content, column, want string }{
		{"a.csv", "\ufeffLabel;Text\r\nhi;Hello, you\r\n", "", `["Label" "Text"] 1; 2 [{hi } {Hello, you }]`},
		{"a.csv", ",text\n0,Hello there\n", "", `["" "text"] 1; 2 [{0 } {Hello there }]`},
		{"a.csv", "text\nHello there\n\"Well, hello\"\n", "", `["text"] 0; 2 [{Hello there }]; 3 [{Well, hello }]`},
		{"a.tsv", "Where is my card?\tcard\nIs it late?\tlate\n", "1", `["1" "2"] 0; 1 [{Where is my card? } {card }]; 2 [`},
		{"a.csv", "text,label\nHi, you,hi\nBye,bye\n", "", `2 []the row has 3 columns instead of 2; a field may hold the separator without quotes; 3 [{Bye } {bye }]`},
		{"a.jsonl", `{"id":1,"text":"Hi","tags":{"a":[1]}}` + "\n" + `{"id":"2","text":["Hi"]}` + "\n{oops\n", "",
			`["id" "text" "tags"] 1; 1 [{1 1} {Hi } {{"a":[1]} {"a":[1]}}]; 2 [{2 } {["Hi"] ["Hi"]} { null}]the text is not text: ["Hi"]; 3 []the row is not valid JSON`},
		{"a.json", `{"data":[{"text":"Hi"}]}`, "", `["text"] 0; 1 [{Hi }]`},
		{"a.txt", "Hello, you\n\n[Blue Train](album), please\n", "", `["text"] 0; 1 [{Hello, you }]; 3 [{[Blue Train](album), please }]`},
		{"a.csv", "utterance,intent\nset an alarm,alarm\nmessage Sam,text\n", "", `no column is named "text"`},
		{"a.csv", "query,intent\nset an alarm,alarm\n", "1", `["query" "intent"] 0; 2 [{set an alarm } {alarm }]`},
		{"a.csv", "Our intents\ntext,label\nHi,hi\n", "", `1 []the row is above the header; 3 [{Hi } {hi }]`},
		{"a.txt", "Call Sam\nText\n", "", `["text"] 0; 1 [{Call Sam }]; 2 [{Text }]`},
		{"a.txt", "", "", `["text"] 0`},
		{"a.csv", "sentence\nHello there\n", "", `found no header with the column "text"`},
		{"a.txt", "utterance,intent\nhello there,hi\n", "", `no column is named "text"`},
		{"a.csv", "text,text\na b c,d e f\n", "", `several columns are named "text"`},
	} {
		if got := printedTable(t, c.name, c.content, c.column); !strings.Contains(got, c.want) {
			t.Errorf("%q gives\n%s, want\n%s", c.content, got, c.want)
		}
	}
}

// pyarrow and openpyxl wrote these files.
func TestATablesValuesKeepTheirTypes(t *testing.T) {
	for name, want := range map[string]string{
		"typed.parquet": `1 [{Hi } {1.0 1.0} {[1,2] [1,2]} {a } {2024-03-15 } {2024-03-15T09:30:00 } {[{"at":1,"slot":"x"}] [{"at":1,"slot":"x"}]}]; ` +
			`2 [{Bye } { null} {[] []} { null} { null} { null} { null}]`,
		"typed.xlsx": `2 [{Hi } {2024-03-15 } {0.12345 }]`,
	} {
		content, err := os.ReadFile(filepath.Join("testdata", name))
		if got := printedTable(t, name, string(content), ""); err != nil || !strings.HasSuffix(got, want) {
			t.Errorf("%s gives\n%s, want\n%s: %v", name, got, want, err)
		}
	}
}
