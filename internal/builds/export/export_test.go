package export_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"log"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/phrasemill/phrasemill/internal/builds/export"
	"github.com/phrasemill/phrasemill/internal/builds/table"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/internal/testutil/shardtest"
	"github.com/phrasemill/phrasemill/shard"
)

var formats = []string{export.JSONL, export.TSV, export.Parquet}

// each yields the rows, and then the error if there is one.
func each(rows []shard.Row, err error) iter.Seq2[shard.Row, error] {
	return func(yield func(shard.Row, error) bool) {
		for _, row := range rows {
			if !yield(row, nil) {
				return
			}
		}
		if err != nil {
			yield(shard.Row{}, err)
		}
	}
}

func Example() {
	rows := each([]shard.Row{{Source: "Hi.", Target: "Hello.", POS: "UH ."}}, nil)
	var out bytes.Buffer
	options := export.Options{Format: export.JSONL, Conditions: &conditions.Set{Syntax: conditions.POS}}
	if _, err := export.Write(context.Background(), &out, rows, options); err != nil {
		log.Fatal(err)
	}
	_, added, _ := strings.Cut(out.String(), `"synonym_labels":[],`)
	fmt.Print(added)
	// Output: "input":"Hi. [SEP] <pos:UH> <pos:.>","output":"Hello.","meaning":null,"corpus":null,"metadata":null}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var awkward = []string{
	`"Big dogs bark`, "a\tb", "two\nlines", `back\slash`, "null", "北京 🙂", "a\u2028b", "nul\x00", "<b>&",
	"=1+1", "+1", "-lrb- a", "@home", "＝1", "'tis", " =1", "\t=1",
}

func awkwardRows(t *testing.T) []shard.Row {
	rows := shardtest.Rows(t, len(awkward))
	for i, text := range awkward {
		rows[i].Source, rows[i].SourceTokens = text, []string{text, ""}
	}
	rows[0].Exemplar, rows[0].ExemplarDistance = "", 0
	return rows
}

func write(t *testing.T, rows []shard.Row, options export.Options) ([]byte, export.Summary) {
	t.Helper()
	var out bytes.Buffer
	summary, err := export.Write(t.Context(), &out, each(rows, nil), options)
	must(t, err)
	return out.Bytes(), summary
}

func TestJSONLines(t *testing.T) {
	want := awkwardRows(t)
	data, summary := write(t, want, export.Options{Format: export.JSONL})
	var got []shard.Row
	for line := range bytes.Lines(data) {
		got = append(got, shard.Row{})
		must(t, json.Unmarshal(line, &got[len(got)-1]))
	}
	if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(summary, export.Summary{Rows: int64(len(want))}) {
		t.Errorf("%+v:\n%s", summary, data)
	}
}

func TestTSV(t *testing.T) {
	data, _ := write(t, awkwardRows(t), export.Options{Format: export.TSV, Conditions: &conditions.Set{}})
	r := csv.NewReader(bytes.NewReader(data))
	r.Comma = '\t'
	records, err := r.ReadAll()
	if err != nil || len(records) != len(awkward)+1 {
		t.Fatalf("%d records, %v", len(records), err)
	}
	for i, text := range awkward {
		cells := map[string]string{}
		for at, name := range records[0] {
			cells[name] = records[i+1][at]
		}
		for _, name := range []string{"source", "input"} {
			if cell := cells[name]; strings.TrimPrefix(cell, "'") != text || strings.ContainsRune("=+-@＝ \t", []rune(cell)[0]) {
				t.Errorf("%q became the %s %q", text, name, cell)
			}
		}
		var tokens []string
		if err := json.Unmarshal([]byte(cells["source_tokens"]), &tokens); err != nil || !reflect.DeepEqual(tokens, []string{text, ""}) {
			t.Errorf("%q became the tokens %s", text, cells["source_tokens"])
		}
		distance := "0.125"
		if i == 0 {
			distance = ""
		}
		if cells["exemplar_distance"] != distance || cells["keywords_keybert"] != "" || cells["keywords_textrank"] != "[]" {
			t.Errorf("nulls are not told from values in %q", cells)
		}
	}
}

func readParquet(t *testing.T, data []byte) (rows []shard.Row, groups int) {
	f, err := file.NewParquetReader(bytes.NewReader(data))
	must(t, err)
	r, err := pqarrow.NewFileReader(f, pqarrow.ArrowReadProperties{BatchSize: 100}, memory.DefaultAllocator)
	must(t, err)
	records, err := r.GetRecordReader(t.Context(), nil, nil)
	must(t, err)
	for records.Next() {
		batch, err := table.Of[shard.Row]().Decode(records.RecordBatch())
		must(t, err)
		rows = append(rows, batch...)
	}
	return rows, f.NumRowGroups()
}

func TestParquet(t *testing.T) {
	// The second group reuses the memory of the first, which the writer must no longer need.
	large := shardtest.Rows(t, 3)
	large[1].Source = strings.Repeat("x", 16<<20)
	for wantGroups, want := range [][]shard.Row{nil, awkwardRows(t), large} {
		data, _ := write(t, want, export.Options{Format: export.Parquet})
		if got, groups := readParquet(t, data); groups != wantGroups || !reflect.DeepEqual(got, want) {
			t.Errorf("%d rows in %d groups differ from the %d in %d", len(got), groups, len(want), wantGroups)
		}
	}
}

func TestSummary(t *testing.T) {
	rows := shardtest.Rows(t, 4)
	rows[0].ConditionsFrom, rows[1].Exemplar, rows[1].ExemplarByPOS, rows[2].ExemplarByPOS = shard.FromExemplar, "", "", ""
	for set, want := range map[conditions.Set]export.Summary{
		{}:                               {Rows: 4},
		{Keywords: conditions.TFIDF}:     {Rows: 4, FromReference: 4},
		{Syntax: conditions.Exemplar}:    {Rows: 4, FromReference: 3, NoExemplar: 1},
		{Syntax: conditions.ExemplarPOS}: {Rows: 4, FromReference: 3, NoExemplar: 2},
	} {
		if _, got := write(t, rows, export.Options{Format: export.JSONL, Conditions: &set}); !reflect.DeepEqual(got, want) {
			t.Errorf("%v: %+v, want %+v", set, got, want)
		}
	}
}

func TestFailuresKeepTheirCause(t *testing.T) {
	rows, damage := shardtest.Rows(t, 600), errors.New("damaged")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, format := range formats {
		options := export.Options{Format: format}
		whole, _ := write(t, rows, options)
		for _, room := range []int{0, len(whole) - 1} {
			if _, err := export.Write(t.Context(), &shardtest.Disk{Room: room}, each(rows, nil), options); !errors.Is(err, syscall.ENOSPC) {
				t.Errorf("%s with room for %d of %d bytes: %v", format, room, len(whole), err)
			}
		}
		var out bytes.Buffer
		if _, err := export.Write(t.Context(), &out, each(rows, damage), options); !errors.Is(err, damage) {
			t.Errorf("%s from a damaged shard: %v", format, err)
		}
		if _, err := file.NewParquetReader(bytes.NewReader(out.Bytes())); err == nil {
			t.Error("a part of the rows reads as a whole Parquet file")
		}
		if _, err := export.Write(cancelled, io.Discard, each(rows, nil), options); !errors.Is(err, context.Canceled) {
			t.Errorf("%s when cancelled: %v", format, err)
		}
	}
}

func TestWrongOptionsWriteNothing(t *testing.T) {
	for _, options := range []export.Options{{Format: "xml"}, {Format: export.TSV, Conditions: &conditions.Set{Keywords: conditions.KeyBERT}}} {
		var out bytes.Buffer
		if _, err := export.Write(t.Context(), &out, each(shardtest.Rows(t, 1), nil), options); fault.Status(err) != fault.StatusInput || out.Len() > 0 {
			t.Errorf("%+v: %v after %d bytes", options, err, out.Len())
		}
	}
}
