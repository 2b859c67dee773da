package ingest

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	arrowmemory "github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/klauspost/compress/zstd"
	"github.com/xuri/excelize/v2"

	"github.com/phrasemill/phrasemill/internal/fault"
)

var cleanTable = [][]string{
	{"source", "target"},
	{"Is the café open, or not?", "Has the café opened?"},
	{`She said "no"; he left.`, "He left when she refused."},
	{"null", "NaN"},
}

const (
	cleanTSV  = "source\ttarget\nIs the café open, or not?\tHas the café opened?\nShe said \"no\"; he left.\tHe left when she refused.\nnull\tNaN\n"
	cleanRows = `Is the café open, or not?>Has the café opened? | She said "no"; he left.>He left when she refused. | null>NaN`
)

// must is for writers to memory, which fail only on a mistake in a test.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func gzipped(content string) string {
	var b bytes.Buffer
	w := must(gzip.NewWriterLevel(&b, gzip.BestSpeed))
	must(w.Write([]byte(content)))
	return must(&b, w.Close()).String()
}

func zstdOf(content string) string {
	return string(must(zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))).EncodeAll([]byte(content), nil))
}

func zipped(files map[string]string) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		must(must(w.Create(name)).Write([]byte(files[name])))
	}
	return must(&b, w.Close()).String()
}

func csvOf(table [][]string, delimiter rune) string {
	var b bytes.Buffer
	w := csv.NewWriter(&b)
	w.Comma = delimiter
	return must(&b, w.WriteAll(table)).String()
}

// parquetOf writes a JSON array of objects, in row groups of two rows and of more as it grows.
func parquetOf(objects string, fields ...arrow.Field) string {
	table := must(array.TableFromJSON(arrowmemory.DefaultAllocator, arrow.NewSchema(fields, nil), []string{objects}))
	defer table.Release()
	var b bytes.Buffer
	return must(&b, pqarrow.WriteTable(table, &b, 2+table.NumRows()/4, nil, pqarrow.DefaultWriterProps())).String()
}

func field(name string, kind arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: kind, Nullable: true}
}

var (
	stringType = arrow.BinaryTypes.String
	pairFields = []arrow.Field{field("source", stringType), field("target", stringType)}
)

func workbookOf[T any](sheets map[string][][]T) string {
	book := excelize.NewFile()
	for _, name := range slices.Sorted(maps.Keys(sheets)) {
		must(book.NewSheet(name))
		for i, row := range sheets[name] {
			must(book, book.SetSheetRow(name, fmt.Sprint("B", i+1), &row))
		}
	}
	return must(book.WriteToBuffer()).String()
}

// everyFormat writes pairs with other people's writers.
func everyFormat(tb testing.TB, pairs [][]string) map[string]string {
	tb.Helper()
	table := append(cleanTable[:1:1], pairs...)
	var objects []map[string]string
	var lines strings.Builder
	for _, pair := range pairs {
		objects = append(objects, map[string]string{"source": pair[0], "target": pair[1]})
		lines.WriteString(string(must(json.Marshal(objects[len(objects)-1]))) + "\n")
	}
	list := string(must(json.MarshalIndent(objects, "", " ")))
	return map[string]string{
		"a.tsv":       csvOf(table, '\t'),
		"a.csv.gz":    gzipped(csvOf(table, ',')),
		"a.csv.zip":   zipped(map[string]string{"d/a.csv": csvOf(table, ';'), "__MACOSX/d/._a.csv": "\x00"}),
		"a.jsonl.zst": zstdOf(lines.String()),
		"a.json":      list,
		"a.parquet":   parquetOf(list, pairFields...),
		"a.xlsx":      workbookOf(map[string][][]string{"Pairs": table}),
	}
}

func TestEveryFormatUnderAnyName(t *testing.T) {
	for name, content := range everyFormat(t, cleanTable[1:]) {
		for _, as := range []string{name, "standard input"} {
			rows, about, err := read(single(as, content), Options{})
			if err != nil || brief(rows) != cleanRows || about.Format != strings.Split(name, ".")[1] {
				t.Errorf("%s as %s: got %q in %s, %v", name, as, brief(rows), about.Format, err)
			}
		}
	}
}

func TestCutOffAnywhere(t *testing.T) {
	for name, content := range everyFormat(t, cleanTable[1:]) {
		// Lines of plain text cannot show that more should follow.
		for n := 1; n < len(content) && name != "a.tsv"; n += 1 + len(content)/300 {
			if _, _, err := read(single(name, content[:n]), Options{}); fault.Status(err) != fault.StatusInput || !strings.HasPrefix(err.Error(), name+":") {
				t.Errorf("%d of the %d bytes of %s: got %v", n, len(content), name, err)
			}
		}
	}
}

func TestDescriptionAndRow(t *testing.T) {
	rows, about, err := read(single("a.gz", gzipped("ID;Question 1;Question 2;is_duplicate\n\n7;\"A; b\";;1\n")), Options{})
	wantAbout := Description{
		Name: "a.gz", Format: "csv", Compression: "gzip", Encoding: "utf-8", Delimiter: ";", Quoting: "csv",
		Header:  []string{"ID", "Question 1", "Question 2", "is_duplicate"},
		Columns: []Column{{"source", 2, "Question 1"}, {"target", 3, "Question 2"}, {"label", 4, "is_duplicate"}},
	}
	wantRow := Row{File: "a.gz", Line: 3, Source: "A; b", Status: Rejected, Reason: "the target is empty", Text: `7;"A; b";;1`}
	if err != nil || !reflect.DeepEqual(about, wantAbout) || !slices.Equal(rows, []Row{wantRow}) {
		t.Errorf("got %+v\n%+v, %v", about, rows, err)
	}
}

func TestContainers(t *testing.T) {
	damaged := []byte(gzipped(cleanTSV))
	damaged[len(damaged)-5]++
	checkAll(t, []readCase{
		{name: "joined.gz", content: gzipped(cleanTSV[:30]) + gzipped(cleanTSV[30:]), rows: cleanRows},
		{name: "joined.zst", content: zstdOf(cleanTSV[:30]) + zstdOf(cleanTSV[30:]), rows: cleanRows},
		{name: "unpacked by a browser.tsv.gz", content: cleanTSV, rows: cleanRows},
		{name: "empty.tsv", says: "the input is empty"},
		{name: "empty.parquet", refusal: "cut off"},
		{name: "checksum.gz", content: string(damaged), refusal: "damaged"},
		{name: "twice.gz", content: gzipped(gzipped(cleanTSV)), refusal: "compressed twice"},
		{name: "two.zip", content: zipped(map[string]string{"a": cleanTSV, "b": cleanTSV}), refusal: "unpack it"},
		{name: "a.xz", content: "\xfd7zXZ\x00\x00", refusal: "xz -dc"},
		{name: "lfs.tsv", content: "version https://git-lfs.github.com/spec/v1\nsize 9\n", refusal: "git lfs pull"},
		{name: "page.csv", content: "<!DOCTYPE html>\n<p>Sign in, please", refusal: "a web page"},
		{name: "binary", content: strings.Repeat("\x01\x02\t\x90\x03\n", 9), refusal: "binary data"},
	})
}

func TestJSON(t *testing.T) {
	const ab, cd = `{"source":"a","target":"b"}`, `{"source":"c","target":"d"}`
	checkAll(t, []readCase{
		{name: "order and case of names", content: "\ufeff" + ab + "\r\n\r\n" + `{"Target":"d","SOURCE":"c"}`, rows: "a>b | c>d"},
		{name: "escapes", content: `{"source":"\"\u00e9\"\n\ud83d\ude00\\","target":12}`, rows: `"é" 😀\>12`},
		{name: "half a surrogate pair", content: `{"source":"\ud83d","target":"b"}`, rows: "!1"},
		{name: "bad lines", content: ab + "\n{\"source\":\n[1]\n" + cd + "\n{\"sour", rows: "a>b | !2 | !3 | c>d | !5", says: "not valid JSON"},
		{name: "no text", content: ab + "\n" + `{"source":null,"target":"b"}` + "\n" + `{"source":["a"],"target":"b"}` + "\n{}", rows: "a>b | !2 | !3 | !4"},
		{name: "one name twice", content: `{"source":"a","source":"c","target":"b"}`, rows: "!1"},
		{name: "Python's NaN", content: `{"source":"NaN","target":"b","x":-Infinity},` + "\n" + `{"source":NaN,"target":"b"}`, rows: "NaN>b | !2"},
		{name: "late label", content: strings.Repeat(ab+"\n", 600) + `{"source":"c","target":"d","label":0}`, rows: rejectedLines(600) + " | -c>d"},
		{name: "late label after a space", content: ab + "\n" + `{"source":"c","target":"d","label" :0}`, rows: "!1 | -c>d"},
		{name: "comma before a bracket", content: `{"source":"a,}","target":"b",}`, rows: "a,}>b"},
		{name: "lists as lines", content: `["a b","c d"]` + "\n" + `["e f","g h"]`, rows: "a b>c d | e f>g h"},
		{name: "lists in a list", content: `[["source","target"],["a","b"]]`, rows: "a>b"},
		{name: "lines of an array", content: "[\n" + ab + ",\n{\n},\n" + cd + "]", rows: "a>b | !3 | c>d"},
		{name: "indented objects", content: "{\n \"source\": \"a\",\n \"target\": \"b\"\n}\n" + cd, rows: "a>b | c>d"},
		{name: "Quora on the Hub", content: `{"questions":{"id":[1,2],"text":["a","b"]},"is_duplicate":false}`, rows: "-a>b"},
		{name: "dotted names", content: `{"t":{"x":"a","y":"b"}}`, options: Options{Columns: "source=t.y,target=t.x"}, rows: "b>a"},
		{name: "wrapped", content: `{"meta":{"v":[1]},"data":[` + ab + "," + cd + `],"n":2}`, rows: "a>b | c>d", says: `the list "data"`},
		{name: "wrapped and long", content: `{"data": [` + ab + strings.Repeat(strings.Repeat(" ", 1<<19)+","+cd, 3) + "]}", rows: "a>b | c>d | c>d | c>d"},
		{name: "NaN in an array", content: `[{"source":"\"NaN","target":"b","x":[NaN,-Infinity]},` + "\n" + `{"source":NaN,"target":"b"},` + "\n]", rows: `"NaN>b | !2`},
		{name: "lines far down an array", content: "[" + strings.Repeat("\n", 9000) + ab + ",\n{\n}]", rows: "a>b | !9002"},
		{name: "wrapped with unknown names", content: `{"data":[{"x":"a","y":"b"}]}`, refusal: `"x", "y"`},
		{name: "pairs inside a pair", content: `{"edits":[` + cd + `],` + ab[1:], rows: "a>b"},
		{name: "two lists", content: `{"train":[` + ab + `],"test":[` + cd + "]}", refusal: `the member "test"`},
		{name: "wrapper cut off", content: `{"data":[` + ab + "]", refusal: "cut off"},
		{name: "by column", content: `{"source":{"0":"a"},"target":{"0":"b"}}`, refusal: "orient='records'"},
		{name: "unknown names", content: `{"x":"a","y":"b"}`, refusal: `"x", "y"`},
		{name: "string not closed", content: "[" + ab + ",\n{\"source\":\"c,\n\"target\":\"d\"}]", refusal: ":2: not valid JSON"},
		{name: "empty.json", content: "[ ]\n", says: "empty"},
	})
}

func rejectedLines(n int) string {
	rows := make([]Row, n)
	for i := range rows {
		rows[i] = Row{Status: Rejected, Line: i + 1}
	}
	return brief(rows)
}

func TestParquet(t *testing.T) {
	with := func(objects, name string, kind arrow.DataType) string {
		return parquetOf(strings.ReplaceAll(objects, "{", `{"source":"a","target":"b",`), append(pairFields[:2:2], field(name, kind))...)
	}
	decimals := with(`[{"score":"0.5"}]`, "score", &arrow.Decimal128Type{Precision: 3, Scale: 2})
	checkAll(t, []readCase{
		{name: "nulls", content: parquetOf(`[{"target":"b"},{"source":"c","target":"d"},{"source":"e"}]`, pairFields...), rows: "!1 | c>d | !3"},
		{name: "no rows", content: parquetOf(`[]`, pairFields...)},
		{name: "labels", content: with(`[{"label":1},{"label":0},{"label":null}]`, "label", arrow.PrimitiveTypes.Int8), rows: "a>b | -a>b | !3"},
		{name: "unknown label", content: with(`[{"ok":true},{"ok":true},{"ok":false}]`, "ok", arrow.FixedWidthTypes.Boolean), rows: "a>b | a>b | a>b", says: `"ok" looks like a label`},
		{name: "short floats", content: with(`[{"score":0.7},{"score":0.69}]`, "score", arrow.PrimitiveTypes.Float32), options: Options{MinScore: new(0.7)}, rows: "a>b | -a>b"},
		{name: "unused decimals", content: decimals, rows: "a>b"},
		{name: "decimals", content: decimals, options: Options{MinScore: new(0.7)}, refusal: "cast it"},
		{name: "not UTF-8", content: with(`[{"exemplar":"/w=="}]`, "exemplar", arrow.BinaryTypes.Binary), rows: "!1", says: "not valid UTF-8"},
		{
			name: "Quora on the Hub", rows: "a>b | !2 | !3 | f>g",
			content: parquetOf(`[{"questions":{"text":["a","b"]}},{"questions":{"text":["c","d","e"]}},{},{"questions":{"text":["f","g"]}}]`,
				field("questions", arrow.StructOf(field("text", arrow.ListOf(stringType))))),
		},
	})
}

// sheetXML returns a workbook of one sheet, with the given rows and shared texts.
func sheetXML(rows, shared string) string {
	const (
		schemas = "http://schemas.openxmlformats.org/"
		main    = ` xmlns="` + schemas + `spreadsheetml/2006/main"`
		links   = schemas + "officeDocument/2006/relationships"
	)
	link := func(kind, target string) string {
		return `<Relationships xmlns="` + schemas + `package/2006/relationships">` +
			`<Relationship Id="1" Type="` + links + "/" + kind + `" Target="` + target + `"/></Relationships>`
	}
	return zipped(map[string]string{
		"_rels/.rels":                link("officeDocument", "xl/workbook.xml"),
		"xl/_rels/workbook.xml.rels": link("worksheet", "worksheets/sheet1.xml"),
		"xl/workbook.xml":            `<workbook` + main + ` xmlns:r="` + links + `"><sheets><sheet name="S" r:id="1"/></sheets></workbook>`,
		"xl/worksheets/sheet1.xml":   "<worksheet" + main + "><sheetData>" + rows + "</sheetData></worksheet>",
		"xl/sharedStrings.xml":       "<sst" + main + ">" + shared + "</sst>",
	})
}

const (
	headerXML = `<row><c t="inlineStr"><is><t>source</t></is></c><c t="str"><f>A1</f><v>target</v></c></row>`
	pairXML   = `<row r="4"><c t="s"><v>0</v></c><c r="B4"><v>0.30000000000000004</v></c></row>`
	sharedXML = `<si><r><t>a_x000D_</t></r><r><t>b &amp; c</t></r><rPh><t>guide</t></rPh></si>`
)

func TestWorkbook(t *testing.T) {
	two := workbookOf(map[string][][]string{"Dev": {{"s1", "s2"}, {"a", "b"}}, "Train": cleanTable})
	checkAll(t, []readCase{
		{
			name: "title and types", rows: "a b>12 | !5 | -c>d", says: "the header is on line 3",
			content: workbookOf(map[string][][]any{"P": {{"Pairs"}, {}, {"Source", "Target", "Label"}, {"a\nb", 12, true}, {nil, "b", 1}, {}, {"c", "d", 0.0}}}),
		},
		{name: "notes first", content: workbookOf(map[string][][]string{"About": {{"Made on", "a Monday"}}, "P": cleanTable}), rows: cleanRows, says: `only the sheet "P"`},
		{name: "two sheets", content: two, refusal: "choose one with ingest.Options.Sheet"},
		{name: "chosen sheet", content: two, options: Options{Sheet: "dev"}, rows: "a>b"},
		{name: "absent sheet", content: two, options: Options{Sheet: "Test"}, refusal: `"Dev", "Train"`},
		{name: "markup", content: sheetXML(headerXML+pairXML+`<row><c t="e"><v>#N/A</v></c><c><v>1</v></c></row>`, sharedXML), rows: "a b & c>0.3 | !5"},
		{name: "missing text", content: sheetXML(headerXML+pairXML, ""), rows: "!4", says: "the source is empty"},
		{name: "broken XML", content: sheetXML(headerXML+pairXML+"<row><c><v>\x01</v></c></row>"+pairXML, sharedXML), refusal: "damaged"},
		{name: "emoji", content: sheetXML(headerXML+pairXML, "<si><t>_xD83D__xDE00_</t></si>"), rows: "😀>0.3"},
		{name: "emoji inline", content: sheetXML(headerXML+`<row><c t="inlineStr"><is><t>a_xd83d__xde00_</t></is></c><c><v>1</v></c></row>`, ""), rows: "a😀>1"},
		{name: "escaped escape", content: sheetXML(headerXML+pairXML, "<si><t>_x005F_xD83D__x005F_xDE00_</t></si>"), rows: "_xD83D__xDE00_>0.3"},
	})
}
