package ingest

import (
	"slices"
	"strings"
	"testing"
)

// aligned takes roles and contents in turn. Each file is named after its role.
func aligned(parts ...string) Input {
	var input Input
	for part := range slices.Chunk(parts, 2) {
		file := memory(part[0], part[1])
		file.Role = part[0]
		input.Files = append(input.Files, file)
	}
	return input
}

func TestAligned(t *testing.T) {
	pair := func(a, b string) Input { return aligned("source", a, "target", b) }
	withTrees := func(trees string) Input { return aligned("source", "a\nb\n", "target", "c\nd\n", "target_tree", trees) }
	checkAll(t, []readCase{
		{name: "saved differently", input: pair("\ufeff\"a\tb\r\nsource", gzipped("caf\xe9\ntarget\n\n\n")), rows: `"a b>café | source>target`},
		{name: "UTF-16", input: pair(encoded(utf16LE.encoding, "\ufeffa\r\nb"), "c\rd\r"), rows: "a>c | b>d"},
		{name: "exemplars", input: aligned("source", "a\nb", "target", "c\nd", "exemplar", "\ne"), rows: "a>c | b>d~e"},
		{name: "shorter", input: pair("a\nb\nc\n", "d\ne\n"), refusal: "source has 3 lines and target has 2"},
		{name: "longer", input: pair("", "d\ne\n"), refusal: "target has 2 lines and source has 0"},
		{name: "blank on one side", input: pair("a\n\nc\nd\n", "e\nf\ng\n\n"), rows: "a>e | !2 | c>g | !4"},
		{name: "blank on both", input: pair("a\n\nc\n", "e\n \ng\n"), rows: "a>e | c>g"},
		{name: "CR and U+2028", input: pair("a\rb\nc\u2028d\n", "e\nf\n"), rows: "a b>e | c d>f"},
		{name: "bad bytes", input: pair("é\n\xff\né\n", "a\nb\nc\n"), rows: "é>a | !2 | é>c", says: "--encoding"},
		{name: "cut off", input: pair("a\n", gzipped("b\n")[:15]), refusal: "target: the file is cut off"},
		{name: "log line", input: withTrees("(NN c)\n[main] INFO done\n(NN d)\n"), refusal: "target_tree:2: "},
		{name: "too few trees", input: withTrees("(NN c)\n"), refusal: "target_tree has 1 trees, but target has 2"},
		{name: "too many trees", input: withTrees("(NN c)(NN d)(NN e)"), refusal: "has 3 trees"},
	})
}

func TestTreesFollowTheirSentences(t *testing.T) {
	const first, last = "( (S (NP-SBJ (-NONE- *))\n  (NN a\u00a0b)))", "(ROOT (NN c))"
	for name, trees := range map[string]string{
		"none for a blank line": first + "\n\n" + last,
		"one for a blank line":  first + "(ROOT (X x))\n" + last,
		"CRLF and gzip":         gzipped(strings.ReplaceAll(first+"\n"+last, "\n", "\r\n")),
		"UTF-16":                encoded(utf16LE.encoding, "\ufeff"+first+last),
	} {
		rows, _, err := read(aligned("source", "a b\n\nc\n", "target", "d\ne\nf\n", "source_tree", trees), Options{})
		if err != nil || brief(rows) != "a b>d | !2 | c>f" || rows[0].SourceTree != first || rows[2].SourceTree != last {
			t.Errorf("%s: got %+v, %v", name, rows, err)
		}
	}
}
