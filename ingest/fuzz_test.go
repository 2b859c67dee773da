package ingest

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/syntax"
)

// readAnything checks what Open and Rows promise of every input.
func readAnything(t *testing.T, input Input, options Options) ([]Row, error) {
	rows, _, err := read(input, options)
	if err != nil && fault.Status(err) != fault.StatusInput {
		t.Fatalf("the error does not blame the input: %v", err)
	}
	last := 1
	for _, r := range rows {
		ok := r.Line >= last && (r.Reason == "") == (r.Status == Usable) && (r.Status == Rejected || (r.Source != "" && r.Target != ""))
		for _, text := range []string{r.Source, r.Target, r.Exemplar, r.SourceTree, r.TargetTree, r.Reason, r.Text} {
			ok = ok && utf8.ValidString(text)
		}
		if last = r.Line; !ok || r.Source != syntax.Clean(r.Source) {
			t.Fatalf("bad row %#v", r)
		}
	}
	return rows, err
}

func FuzzAnyFile(f *testing.F) {
	for _, content := range []string{
		cleanTSV, "sep=;\r\"a\n\"\"b\";c;1\r", "a\xe9,b,0.5\n\xb0\xa1,\"c", "\xff\xfea\x00\t\x00b\x00", gzipped(cleanTSV),
		`{"data":[{"s1":"a","s2":NaN}],"n":1}`, `[["s1","s2"],["a","b"]]`, `{"questions":{"text":["a","b"]}}` + "\n{\"s1\":2},",
	} {
		f.Add(content, uint8(0))
	}
	specs := []string{"", "source,exemplar,target", "target=1,source=2", "source=a,target=b,label=c"}
	f.Fuzz(func(t *testing.T, content string, n uint8) {
		name := []string{"a", "a.csv", "a.tsv", "a.json", "a.jsonl"}[n/8%5]
		_, _ = readAnything(t, single(name, content), Options{Columns: specs[n%4], HeldOut: n&4 != 0})
	})
}

// Below a header, every x of the file must come out, in a pair or in a rejected row's text.
func FuzzTableLosesNothing(f *testing.F) {
	f.Add("\"x\tx\nx\"\tx\n\"x\"\"\t\"x\n\nx\"\nx\tx\tx", true)
	f.Add("x,\"x\\\"x\"\r\n\"x,x\n,x", false)
	f.Fuzz(func(t *testing.T, body string, tabs bool) {
		header := map[bool]string{true: "s1\ts2\n", false: "s1,s2\n"}[tabs]
		rows, err := readAnything(t, single("a", header+body), Options{Encoding: "utf-8"})
		got := 0
		for _, r := range rows {
			if r.Status == Rejected {
				got += strings.Count(r.Text, "x")
			} else {
				got += strings.Count(r.Source+r.Target, "x")
			}
		}
		// Normalisation may join an x to an accent.
		if want := strings.Count(body, "x"); err == nil && isASCII(body) && got != want {
			t.Fatalf("%d of %d came out: %+v", got, want, rows)
		}
	})
}

func FuzzJSONArrayAgreesWithTheStandardLibrary(f *testing.F) {
	f.Add(`{"a":[1,{"b":"]\"\\"}]}, "c" ,null,[[]],-1e3`)
	f.Fuzz(func(t *testing.T, items string) {
		content := `[{"s1":"a","s2":"b"},` + items + "]"
		rows, err := readAnything(t, single("a.json", content), Options{Columns: "source=s1,target=s2", Encoding: "utf-8"})
		var values []json.RawMessage
		if json.Unmarshal([]byte(content), &values) != nil || isBinary([]byte(content)) {
			return
		}
		if err != nil || len(rows) != len(values) {
			t.Fatalf("got %d rows of %d, %v", len(rows), len(values), err)
		}
	})
}

func FuzzAligned(f *testing.F) {
	f.Add("a\n\nb", "c\r\nd\r\ne\r\n", "(A a)\n(B\n b)")
	f.Fuzz(func(t *testing.T, a, b, trees string) {
		_, _ = readAnything(t, aligned("source", a, "target", b, "source_tree", trees), Options{})
	})
}

func FuzzParquet(f *testing.F) {
	f.Add(parquetOf(`[{"source":"a","target":"b"},{"source":"c"},{"target":"d"}]`, pairFields...))
	f.Fuzz(func(t *testing.T, content string) { _, _ = readAnything(t, single("a", content), Options{}) })
}

func FuzzSheet(f *testing.F) {
	f.Add(headerXML+pairXML, sharedXML)
	f.Fuzz(func(t *testing.T, rows, shared string) {
		_, _ = readAnything(t, single("a", sheetXML(rows, shared)), Options{})
	})
}
