package shard_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"pgregory.net/rapid"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/testutil/shardtest"
	"github.com/phrasemill/phrasemill/shard"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// wantInputError checks that err gives exit status 2 and has each of the parts in its message.
func wantInputError(tb testing.TB, err error, parts ...string) {
	tb.Helper()
	if fault.Status(err) != fault.StatusInput {
		tb.Fatalf("got status %d for %v, want %d", fault.Status(err), err, fault.StatusInput)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			tb.Errorf("%q lacks %q", err, part)
		}
	}
}

// collect returns the items before the first error, and that error.
func collect[T any](items iter.Seq2[T, error]) (all []T, err error) {
	for item, err := range items {
		if err != nil {
			return all, err
		}
		all = append(all, item)
	}
	return all, nil
}

// save writes data as a shard, and returns an entry with its true size and hash.
func save(tb testing.TB, dir string, data []byte, rows int) shard.Shard {
	tb.Helper()
	file := shard.File{Path: "s.arrow", Size: int64(len(data)), SHA256: fmt.Sprintf("%x", sha256.Sum256(data))}
	must(tb, os.WriteFile(filepath.Join(dir, file.Path), data, 0o644))
	return shard.Shard{File: file, Rows: int64(rows)}
}

func randomRow(t *rapid.T, methods []bool) shard.Row {
	text := func() string { return rapid.StringN(0, 12, -1).Draw(t, "text") }
	texts := func() []string {
		return append([]string{}, rapid.SliceOfN(rapid.StringN(0, 4, -1), 0, 4).Draw(t, "texts")...)
	}
	row := shard.Row{
		ID: text(), Source: text(), Target: text(), SourceTokens: texts(), TargetTokens: texts(),
		SourceTree: text(), TargetTree: text(), POS: text(), LCT: text(), LCTTruncated: text(), Template: text(),
		ConditionsFrom: text(), Exemplar: text(), ExemplarByPOS: text(), Synonyms: texts(),
		SynonymPositions: append([]int32{}, rapid.SliceOf(rapid.Int32()).Draw(t, "positions")...),
		SynonymLabels:    append([]bool{}, rapid.SliceOf(rapid.Bool()).Draw(t, "labels")...),
	}
	if row.Exemplar != "" {
		row.ExemplarDistance = rapid.Float32Range(0, 1).Draw(t, "distance")
	}
	if row.ExemplarByPOS != "" {
		row.ExemplarByPOSDistance = rapid.Float32Range(0, 1).Draw(t, "distance")
	}
	for i, keywords := range []*[]string{&row.KeywordsTFIDF, &row.KeywordsTextRank, &row.KeywordsKeyBERT} {
		if methods[i] {
			*keywords = texts()
		}
	}
	row.Corpus, row.Meaning = text(), rapid.Ptr(rapid.Float32Range(0, 1), true).Draw(t, "meaning")
	if methods[3] {
		row.Metadata = rapid.MapOfN(rapid.StringN(0, 4, -1), rapid.StringN(0, 4, -1), 0, 3).Draw(t, "metadata")
	}
	return row
}

func TestRoundTrip(t *testing.T) {
	dir := t.TempDir()
	for seed := range 60 {
		want := rapid.Custom(func(t *rapid.T) (rows []shard.Row) {
			methods := rapid.SliceOfN(rapid.Bool(), 4, 4).Draw(t, "methods")
			for range seed % 20 {
				rows = append(rows, randomRow(t, methods))
			}
			return rows
		}).Example(seed)
		got, err := collect(shard.Read(dir, save(t, dir, shardtest.Encode(t, want), len(want))))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: read %#v, %v\nwant %#v", seed, got, err, want)
		}
		for _, row := range want {
			data, err := json.Marshal(row)
			must(t, err)
			var back shard.Row
			if err := json.Unmarshal(data, &back); err != nil || !reflect.DeepEqual(back, row) {
				t.Fatalf("seed %d: %s reads as %#v, %v\nwant %#v", seed, data, back, err, row)
			}
		}
	}
}

func TestBatchesEndByRowsAndByBytes(t *testing.T) {
	long := shardtest.Rows(t, 3)
	long[0].Source, long[1].Target = strings.Repeat("é", 1<<20), strings.Repeat("x", 2<<20)
	for _, c := range []struct {
		rows []shard.Row
		want []int64
	}{
		{nil, nil},
		{shardtest.Rows(t, 1024), []int64{1024}},
		{shardtest.Rows(t, 1025), []int64{1024, 1}},
		{long, []int64{2, 1}},
	} {
		data := shardtest.Encode(t, c.rows)
		stream, err := ipc.NewReader(bytes.NewReader(data))
		must(t, err)
		var sizes []int64
		for stream.Next() {
			sizes = append(sizes, stream.RecordBatch().NumRows())
		}
		if stream.Err() != nil || !slices.Equal(sizes, c.want) {
			t.Errorf("batches of %v, %v; want %v", sizes, stream.Err(), c.want)
		}
		dir := t.TempDir()
		if got, err := collect(shard.Read(dir, save(t, dir, data, len(c.rows)))); err != nil || !reflect.DeepEqual(got, c.rows) {
			t.Errorf("batches of %v read back as %d other rows, %v", c.want, len(got), err)
		}
	}
}

// Writers share buffers, so what one leaves in them must not reach another's padding.
func TestBytesDependOnRowsAlone(t *testing.T) {
	rows := shardtest.Rows(t, 40)
	want := shardtest.Encode(t, rows[:3])
	for n := 4; n < len(rows); n++ {
		shardtest.Encode(t, rows[n/2:n])
		if !bytes.Equal(shardtest.Encode(t, rows[:3]), want) {
			t.Fatalf("the bytes changed after a shard of %d rows", n-n/2)
		}
	}
}

func TestFinishDescribesTheBytes(t *testing.T) {
	var data bytes.Buffer
	w := shard.NewWriter(&data)
	must(t, w.Write(&shard.Row{Source: "a"}))
	got, err := w.Finish()
	must(t, err)
	want := save(t, t.TempDir(), data.Bytes(), 1)
	if want.Path = ""; got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if _, err := w.Finish(); err == nil || w.Write(&shard.Row{}) == nil {
		t.Error("a finished shard took more")
	}
}

func TestWriterRefusesWhatReadersWould(t *testing.T) {
	for cause, spoil := range map[string]func(*shard.Row){
		"column source is not valid UTF-8":                func(r *shard.Row) { r.Source = "caf\xe9" },
		"column synonyms is not valid UTF-8":              func(r *shard.Row) { r.Synonyms = []string{"\xc3", "\xa9"} },
		"column exemplar_distance is not a finite":        func(r *shard.Row) { r.ExemplarDistance = float32(math.NaN()) },
		"column exemplar_by_pos_distance is not a finite": func(r *shard.Row) { r.ExemplarByPOSDistance = float32(math.Inf(1)) },
		"keyword methods differ":                          func(r *shard.Row) { r.KeywordsTextRank = nil },
	} {
		rows := shardtest.Rows(t, 2)
		spoil(&rows[1])
		w := shard.NewWriter(&bytes.Buffer{})
		must(t, w.Write(&rows[0]))
		err := w.Write(&rows[1])
		if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), rows[1].ID) {
			t.Errorf("got %v, want the row's id and %q", err, cause)
		}
		if _, last := w.Finish(); !errors.Is(last, err) {
			t.Errorf("Finish gave %v after %v", last, err)
		}
	}
}

func TestFullDiskIsNeverASuccess(t *testing.T) {
	rows := shardtest.Rows(t, 1100)
	size := len(shardtest.Encode(t, rows))
	for _, room := range []int{0, 100, size / 2, size - 1} {
		w := shard.NewWriter(&shardtest.Disk{Room: room})
		for i := range rows {
			if w.Write(&rows[i]) != nil {
				break
			}
		}
		if _, err := w.Finish(); !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("with room for %d of %d bytes: %v", room, size, err)
		}
	}
}

func TestNullsInJSON(t *testing.T) {
	got, err := shard.Row{Source: "a<b", ExemplarByPOS: "c", KeywordsTFIDF: []string{}}.MarshalJSON()
	must(t, err)
	want := `{"id":"","source":"a<b","target":"","source_tokens":[],"target_tokens":[],"source_tree":null,"target_tree":null,` +
		`"pos":"","lct":null,"lct_truncated":null,"template":"","conditions_from":"","exemplar":null,"exemplar_distance":null,` +
		`"exemplar_by_pos":"c","exemplar_by_pos_distance":0.0,"keywords_tfidf":[],"keywords_textrank":null,"keywords_keybert":null,` +
		`"synonyms":[],"synonym_positions":[],"synonym_labels":[],"meaning":null,"corpus":null,"metadata":null}`
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestMetadataCannotBeginAfterTheFirstRow(t *testing.T) {
	w := shard.NewWriter(new(bytes.Buffer))
	must(t, w.Write(&shard.Row{}))
	if err := w.Write(&shard.Row{Metadata: map[string]string{"site": "news"}}); err == nil {
		t.Error("metadata was lost without an error")
	}
}
