package shard_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/phrasemill/phrasemill/internal/builds/table"
	"github.com/phrasemill/phrasemill/internal/testutil/shardtest"
	"github.com/phrasemill/phrasemill/shard"
)

func TestNoRowComesFromADamagedShard(t *testing.T) {
	dir, rows := t.TempDir(), shardtest.Rows(t, 1030)
	data := shardtest.Encode(t, rows)
	entry := save(t, dir, data, len(rows))
	path := filepath.Join(dir, entry.Path)
	// Arrow itself reads a stream that ends after a batch as complete. The mark of the end takes 8 bytes.
	oneBatch := len(shardtest.Encode(t, rows[:1024])) - 8
	for _, c := range []struct {
		data  []byte
		cause string
	}{
		{nil, "it has 0 bytes"},
		{data[:oneBatch], fmt.Sprintf("it has %d bytes, and the manifest says %d", oneBatch, len(data))},
		{data[:len(data)-1], "bytes, and the manifest says"},
		{append(slices.Clone(data), 0), "bytes, and the manifest says"},
		{bytes.Replace(data, []byte("book 1029"), []byte("look 1029"), 1), "SHA-256"},
		{make([]byte, len(data)), "SHA-256"},
	} {
		must(t, os.WriteFile(path, c.data, 0o644))
		got, err := collect(shard.Read(dir, entry))
		wantInputError(t, err, path, "is damaged", c.cause)
		if len(got) > 0 {
			t.Errorf("%d rows came before %v", len(got), err)
		}
	}
	must(t, os.Remove(path))
	_, err := collect(shard.Read(dir, entry))
	wantInputError(t, err, path, "missing")
}

func TestRowCountIsChecked(t *testing.T) {
	dir := t.TempDir()
	_, err := collect(shard.Read(dir, save(t, dir, shardtest.Encode(t, shardtest.Rows(t, 3)), 4)))
	wantInputError(t, err, "it has 3 rows, and the manifest says 4")
}

func encodeAs[R any](t *testing.T, row R) []byte {
	var data bytes.Buffer
	columns := table.Of[R]()
	stream, batch := ipc.NewWriter(&data, ipc.WithSchema(columns.Schema())), columns.NewBatch()
	must(t, batch.Append(&row))
	must(t, batch.Flush(stream.Write))
	must(t, stream.Close())
	return data.Bytes()
}

func TestColumnsAreFoundByName(t *testing.T) {
	dir, want := t.TempDir(), shardtest.Rows(t, 1)
	wider := struct {
		Score float32 `json:"score"`
		shard.Row
	}{0.5, want[0]}
	if got, err := collect(shard.Read(dir, save(t, dir, encodeAs(t, wider), 1))); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("with a column more: %+v, %v", got, err)
	}

	_, err := collect(shard.Read(dir, save(t, dir, encodeAs(t, struct {
		ID string `json:"id"`
	}{}), 1)))
	wantInputError(t, err, "no column source")

	_, err = collect(shard.Read(dir, save(t, dir, encodeAs(t, struct {
		ID float32 `json:"id"`
	}{}), 1)))
	wantInputError(t, err, "no column id of type utf8")
}

func TestAppendingToARowLeavesTheNextAlone(t *testing.T) {
	dir, want := t.TempDir(), shardtest.Rows(t, 2)
	got, err := collect(shard.Read(dir, save(t, dir, shardtest.Encode(t, want), 2)))
	must(t, err)
	got[0].SourceTokens = append(got[0].SourceTokens, "more")
	got[0].SynonymPositions = append(got[0].SynonymPositions, 9)
	if !reflect.DeepEqual(got[1], want[1]) {
		t.Errorf("the second row became %+v", got[1])
	}
}

// FuzzRead gives malformed batches a right hash, as the manifest of a faulty writer would. The schema
// stays whole, since Arrow allocates by the counts in it before any check of this package can run.
func FuzzRead(f *testing.F) {
	data, random := shardtest.Encode(f, shardtest.Rows(f, 2)), rand.New(rand.NewPCG(1, 2))
	start := len(shardtest.Encode(f, nil)) - 8
	for range 200 {
		batches := slices.Clone(data[start:])
		batches[random.IntN(len(batches))] ^= 1 << random.IntN(8)
		f.Add(batches)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, batches []byte) {
		rows, err := collect(shard.Read(dir, save(t, dir, slices.Concat(data[:start], batches), 2)))
		if err != nil {
			wantInputError(t, err, "is damaged")
		} else if len(rows) != 2 {
			t.Errorf("%d rows and no error", len(rows))
		}
	})
}

// The build in testdata/pyarrow was written with pyarrow 27 from made-up rows, not by this package.
func TestShardOfAnotherWriter(t *testing.T) {
	build, err := shard.Open("testdata/pyarrow")
	must(t, err)
	defer func() { must(t, build.Close()) }()
	got, err := collect(build.Rows(shard.Train))
	must(t, err)
	first := shardtest.Row(t, "(ROOT (S (NP (PRP She)) (VP (VBZ studies) (NP (DT a) (NN volume))) (. .)))",
		"(ROOT (S (NP (PRP She)) (VP (VBZ reads) (NP (DT a) (NN book))) (. .)))")
	first.ID, first.Source, first.Target = "1", "She studies a volume.", "She reads a book."
	first.Exemplar, first.ExemplarDistance, first.ExemplarByPOS, first.ExemplarByPOSDistance = "What is it on?", 0.5, "What is it about?", 0.75
	first.KeywordsTFIDF, first.KeywordsTextRank = []string{"reads", "book"}, []string{"book", "reads"}
	first.Synonyms, first.SynonymPositions, first.SynonymLabels = []string{"examines", "bulk"}, []int32{1, 3}, []bool{false, true, false, true, false}
	second := shard.Row{
		ID: "2", Source: "What is it on?", Target: "What is it about?",
		SourceTokens: []string{"What", "is", "it", "on", "?"}, TargetTokens: []string{"What", "is", "it", "about", "?"},
		POS: "WP VBZ PRP IN .", Template: "What [MASK] it about ?", ConditionsFrom: shard.FromTarget,
		KeywordsTFIDF: []string{}, KeywordsTextRank: []string{}, Synonyms: []string{}, SynonymPositions: []int32{}, SynonymLabels: make([]bool, 5),
	}
	if want := []shard.Row{first, second}; !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}
