package ingest

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

// Each compressed input unpacks to a gigabyte, and must be refused long before that is allocated.
func TestLimitsHoldInBoundedMemory(t *testing.T) {
	const megabyte = 1 << 20
	bomb := func(pack func(string) string, start, filler string) string {
		return pack(start) + strings.Repeat(pack(strings.Repeat(filler, megabyte/len(filler))), 1024)
	}
	var names strings.Builder
	for i := range maxColumns + 1 {
		fmt.Fprintf(&names, "{\"%d\":1}\n", i)
	}
	const sharedCell = `<c t="s"><v>0</v></c>`
	sharedText := "<si><t>" + strings.Repeat("word ", 6000) + "</t></si>"
	long := strings.Repeat("a", maxLineBytes+1)
	for _, c := range []readCase{
		{name: "line", content: bomb(gzipped, cleanTSV, "a"), refusal: "line:5: the line is longer than the limit of 1 MiB"},
		{name: "zstd line", content: bomb(zstdOf, cleanTSV, "a"), refusal: ":5: the line is longer"},
		{name: "UTF-16 line", content: bomb(gzipped, "\xff\xfe", "a\x00"), refusal: ":1: the line is longer"},
		{name: "aligned line", input: aligned("source", "a", "target", bomb(gzipped, "", "a")), refusal: "target:1: the line is longer"},
		{name: "tree", input: aligned("source", "a", "target", "b", "source_tree", bomb(gzipped, "(S", " (A aaaaaaaaaaaaaaaaaaaaaaaaaaa)\n")), refusal: "the tree is larger"},
		{name: "JSON value", content: bomb(gzipped, `[{"source":"`, "a"), refusal: "is longer than the limit"},
		{name: "JSON array nesting", content: bomb(gzipped, `[{"a":`, "["), refusal: "exceeded max depth"},
		{name: "JSON line nesting", content: "{\"s1\":1,\"s2\":2}\n" + strings.Repeat("[", 10001), rows: "1>2 | !2", says: "exceeded max depth"},
		{name: "JSON names", content: "{" + strings.NewReplacer("{", "", "}\n", ",").Replace(names.String()) + `"a":1}`, refusal: "more columns than the limit"},
		{name: "columns", content: cleanTSV + strings.Repeat("a\t", maxColumns), refusal: ":5: there are more columns than the limit of 16384"},
		{name: "zstd window", content: "\x28\xb5\x2f\xfd\x00\xa8\x09\x00\x00a", refusal: "zstd window"},
		{name: "Parquet value", content: parquetOf(`[{"source":"`+long+`","target":"b"}]`, pairFields...), refusal: ":1: the value is longer"},
		{name: "Parquet footer", content: "PAR1\x00\xff\xff\xff\x7fPAR1", refusal: "footer is larger"},
		{name: "xlsx cell", content: sheetXML("<row><c><v>"+strings.Repeat(long, 9), ""), refusal: "expand past the limit of 8 MiB"},
		{name: "xlsx row", content: sheetXML(headerXML+pairXML, "<si><t>"+long+"</t></si>"), refusal: ":4: the row is longer"},
		{name: "xlsx columns", content: sheetXML("<row>"+strings.Repeat("<c><v>1</v></c>", maxColumns+1)+"</row>", ""), refusal: "more columns"},
		{name: "xlsx address", content: sheetXML(`<row><c r="ZZZZZZZZZZZZZZZ1"><v>1</v></c></row>`, ""), refusal: "damaged: row 1"},
		{name: "xlsx text shared down a column", content: sheetXML(strings.Repeat("<row>"+sharedCell+sharedCell+"</row>", 20000), sharedText), refusal: "expand past the limit"},
		{name: "xlsx text shared along a row", content: sheetXML("<row>"+strings.Repeat(sharedCell, maxColumns)+"</row>", sharedText), refusal: ":1: the row is longer"},
		{name: "xlsx cells far out", content: sheetXML(headerXML+strings.Repeat(`<row><c r="XFD1"><v>1</v></c></row>`, 20000), ""), refusal: "expand past the limit"},
		{name: "xlsx escapes", content: sheetXML(pairXML, "<si><t>"+strings.Repeat("a_x0041_", 100000)+"</t></si>"), refusal: "escaped characters"},
		{name: "sentence with a long list", content: `{"s1":"` + long[:20000] + `","s2":[` + strings.Repeat(`"a",`, 50000) + `"a"]}`, rows: "!1"},
		{name: "xlsx nesting", content: sheetXML(strings.Repeat("<a>", 200), ""), refusal: "damaged"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		t.Run(c.name, c.check)
		runtime.ReadMemStats(&after)
		if used := (after.TotalAlloc - before.TotalAlloc) / megabyte; used > 100 {
			t.Errorf("%s: allocated %d MiB", c.name, used)
		}
	}
}

func TestInputAtTheLimitsIsRead(t *testing.T) {
	for name, content := range map[string]string{
		"line":    "s1\ts2\na\t" + strings.Repeat("b", maxLineBytes-2) + "\r\n",
		"commas":  "a b\t" + strings.Repeat("c,", 2*maxColumns),
		"columns": "s1\ts2" + strings.Repeat("\tx", maxColumns-2) + "\n" + strings.Repeat("a\t", maxColumns-1) + "a",
		"nesting": `{"s1":"a","s2":"b","c":` + strings.Repeat("[", 9999) + strings.Repeat("]", 9999) + "}",
	} {
		if rows, _, err := read(single(name, content), Options{}); err != nil || len(rows) != 1 || rows[0].Status != Usable {
			t.Errorf("%s: got %.80q, %v", name, brief(rows), err)
		}
	}
}
