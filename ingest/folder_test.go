package ingest

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	arrowmemory "github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/phrasemill/phrasemill/internal/fault"
)

func TestFolderOfParquetParts(t *testing.T) {
	ab := parquetOf(`[{"source":"a","target":"b"}]`, pairFields...)
	cd := parquetOf(`[{"source":"c","target":"d"},{"source":"e"}]`, pairFields...)
	sentences := func(text string) string {
		return parquetOf(`[{"group":"1","sentence":"`+text+`"}]`, field("group", stringType), field("sentence", stringType))
	}
	writeFiles(t, map[string]string{
		"spark/_SUCCESS": "", "spark/.part-0.snappy.parquet.crc": "x", "spark/_temporary/part-9.parquet": "x",
		"spark/part-0.snappy.parquet": ab, "spark/part-1.snappy.parquet": parquetOf(`[]`, pairFields...), "spark/part-2.snappy.parquet": cd,
		"hub/README.md": "x", "hub/data/train-00000-of-00002.parquet": ab, "hub/data/train-00001-of-00002.parquet": cd,
		"labels/label=0/part-0.parquet": ab, "labels/label=1/part-0.parquet": cd,
		"groups/0.parquet": sentences("a"), "groups/1.parquet": sentences("b"),
		"splits/test-00000.parquet": ab, "splits/train-00000.parquet": cd,
		"tables/de/0.parquet": ab, "tables/en/0.parquet": cd,
		"columns/0.parquet": ab, "columns/1.parquet": sentences("b"),
		"cut/0.parquet": ab, "cut/1.parquet": cd[:50],
	})
	for folder, want := range map[string]readCase{
		"spark":   {rows: "a>b | c>d | !3"},
		"hub/":    {rows: "a>b | c>d | !3"},
		"labels":  {rows: "-a>b | c>d | !3"},
		"groups":  {rows: "a>b | b>a"},
		"columns": {refusal: `columns/1.parquet: its columns are "group", "sentence"`},
		"cut":     {refusal: "cut/1.parquet: the Parquet file is cut off"},
	} {
		want.input = expandOne(t, &Expander{}, folder)
		t.Run(folder, want.check)
	}
	for _, folder := range []string{"splits", "tables"} {
		_, err := new(Expander).Expand(t.Context(), folder)
		if fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), "different splits or tables") {
			t.Errorf("%s: got %v", folder, err)
		}
	}
}

// The codec encodes as fastparquet does, in one raw block.
func TestParquetWithTheOlderLZ4(t *testing.T) {
	rows := []string{`[{"source":"a","target":"b"}]`}
	table := must(array.TableFromJSON(arrowmemory.DefaultAllocator, arrow.NewSchema(pairFields, nil), rows))
	defer table.Release()
	var b bytes.Buffer
	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Lz4))
	content := must(&b, pqarrow.WriteTable(table, &b, 1, properties, pqarrow.DefaultWriterProps())).String()
	readCase{content: content, rows: "a>b"}.check(t)

	codec := must(compress.GetCodec(compress.Codecs.Lz4))
	text := []byte(strings.Repeat("a page ", 20))
	block := codec.Encode(nil, text)
	sizes := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(len(text))), uint32(len(block)))
	got, err := compress.Decode(codec, make([]byte, 2*len(text)), slices.Concat(sizes, block, sizes, block))
	if err != nil || !bytes.Equal(got, slices.Concat(text, text)) {
		t.Errorf("Hadoop's blocks gave %q, %v", got, err)
	}
}
