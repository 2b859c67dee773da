package ingest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/syntax"
)

func TestQuotes(t *testing.T) {
	checkAll(t, []readCase{
		{name: "never closed", content: "\"Big dogs bark\tLarge dogs bark\ncats purr\tcats hum\n", rows: `"Big dogs bark>Large dogs bark | cats purr>cats hum`},
		{name: "closed in the next field", content: "\"a b\tc d\"\ne f\tg h\n", rows: `"a b>c d" | e f>g h`},
		{name: "closed by a later row", content: "a b\t\"c d\ne f\tg h\"\n", rows: `a b>"c d | e f>g h"`, says: "--quoting csv"},
		{name: "the same, forced", content: "s1\ts2\na b\t\"c d\ne f\tg h\"\n", options: Options{Quoting: "csv"}, rows: "a b>c d e f g h"},
		{name: "the same.csv", content: "s1,s2\na b,\"c d\ne f,g h\"\n", rows: "a b>c d e f,g h", says: "--quoting none"},
		{name: "bare", content: "\"Go,\" he said.\tHe said go.\n\"Why?\"\tHow so?\n", rows: `"Go," he said.>He said go. | "Why?">How so?`},
		{name: "bare beside enclosed", content: "\"Yes, go.\"\tHe said \"go\".\n", rows: `"Yes, go.">He said "go".`},
		{name: "doubled", content: "\"Why?\"\tHow so?\n\"A \"\"b\"\"\"\tc d\n", rows: `Why?>How so? | A "b">c d`},
		{name: "all enclosed", content: "\"a b\"\t\"c d\"\n", rows: "a b>c d"},
		{name: "line break", content: "s1\ts2\n\"a\r\n\r\nb\"\tc\n\td\n", rows: "a b>c | !5"},
		{name: "backslashes.csv", content: "s1,s2\n\"a \\\"b\\\", c\",d\n", rows: `a "b", c>d`},
		{name: "spaces around.csv", content: "s1, s2\n\"a, b\" , \"c, d\"\n", rows: "a, b>c, d"},
		{name: "one not closed.csv", content: "s1,s2\n\"a, b\",c\n\"d,e\nf,g\n\"h, i\",j\n", rows: "a, b>c | !3 | f>g | h, i>j", says: "not closed"},
		{name: "off", content: "\"a b\"\t\"c \"\"d\"\"\"\n", options: Options{Quoting: "none"}, rows: `"a b">"c ""d"""`},
	})
}

func TestEvidenceOfQuotingMayComeLate(t *testing.T) {
	rows, _, err := read(single("a", "\"Why?\"\tHow so?\n"+strings.Repeat("a b\tc d\n", 9000)+"\"A \"\"b\"\"\"\tc d\n"), Options{})
	if err != nil || len(rows) != 9002 || rows[0].Source != "Why?" {
		t.Errorf("got %d rows, %v, starting with %q", len(rows), err, brief(rows[:min(1, len(rows))]))
	}
}

func TestOpenQuoteCostsNoRowHoweverLongTheFile(t *testing.T) {
	const n = 3 * maxRowLines
	rows, _, err := read(single("a", "\"a b\tc d\n"+strings.Repeat("e f\tg h\n", n)), Options{})
	if want := `"a b>c d` + strings.Repeat(" | e f>g h", n); err != nil || brief(rows) != want {
		t.Errorf("got %d rows, %v", len(rows), err)
	}
}

func TestAsPeopleSaveIt(t *testing.T) {
	for _, delimiter := range "\t,;|" {
		d := string(delimiter)
		for _, header := range []int{0, 1} {
			clean := csvOf(cleanTable[1-header:], delimiter)
			ends := func(end string) string { return strings.ReplaceAll(clean, "\n", end) }
			forms := map[string]string{
				"clean":           clean,
				"byte order mark": "\ufeff" + clean,
				"CRLF":            ends("\r\n"),
				"CR":              ends("\r"),
				"CR CRLF":         ends("\r\r\n"),
				"no last newline": strings.TrimSpace(clean),
				"Ctrl-Z":          clean + "\x1a",
				"blank rows":      "\n" + ends("\n \n"+d+"\n"),
				"spare columns":   ends(d + d + "\n"),
				"separator hint":  "sep=" + d + "\r\n" + clean,
				"decomposed":      strings.ReplaceAll(clean, "é", "e\u0301"),
				"odd spaces":      strings.ReplaceAll(clean, " the ", "\u00a0the  "),
			}
			if header == 1 {
				forms["title"] = "Pairs, second round\nExported" + d + "Monday\n\n" + clean
				forms["case"] = " SOURCE " + d + "Target" + clean[len("source,target"):]
			}
			for form, content := range forms {
				t.Run(fmt.Sprint(form, d, header), readCase{name: "a.csv", content: content, rows: cleanRows}.check)
			}
		}
	}
}

func TestBrokenRows(t *testing.T) {
	const whole = "Is it far?\tIs it a long way?\n"
	const row = "Is it far?>Is it a long way?"
	checkAll(t, []readCase{
		{name: "cut in the middle", content: "id\tq1\tq2\tlabel\n1\ta\nb\tc\t1\n2\td\te\t1\n", rows: "!2 | !3 | d>e", says: "cut the row"},
		{name: "cut among spare columns", content: "id,q1,q2,note,,\n1,a\nb,c,d,,\n2,e,f,g,,\n3,e,f,g,,\n", rows: "!2 | !3 | e>f | e>f"},
		{name: "cut in the source", content: whole + "Where does\nit go?\tWhat is its goal?\n" + whole, rows: row + " | !2 | it go?>What is its goal? | " + row, says: "from the end of line 1 or the start of line 3"},
		{name: "cut in the target", content: whole + "Where does it go?\tWhat is\n\nits goal?\n" + whole, rows: row + " | Where does it go?>What is | !4 | " + row, says: "from the end of line 2"},
		{name: "stray word", content: "where is the bus\tshow me the stop to wait at\nhello\n", rows: "where is the bus>show me the stop to wait at | !2", says: "from the end of line 1"},
		{name: "cut in Chinese", content: "s1\ts2\n今天天\n气好吗\t今天天气怎么样\n", rows: "!2 | 气好吗>今天天气怎么样", says: "from the start of line 3"},
		{name: "stray line", content: "s1\ts2\nCats purr\tCats hum\nonly one side\ndogs bark\tdogs woof\n", rows: "Cats purr>Cats hum | !3 | dogs bark>dogs woof"},
		{name: "extra separator", content: "s1,s2\na, b,c\nd,e\n", rows: "!2 | d>e", says: "3 columns instead of 2"},
		{name: "shifted into an empty column", content: "s1,s2,note\na,b,\nc, d,e,\nf,g,h\n", rows: "a>b | !3 | f>g"},
		{name: "one trailing separator", content: "s1\ts2\na\tb\t\nc\td\ne\tf\n", rows: "a>b | c>d | e>f"},
		{name: "empty sides", content: whole + "\ta b\nc d\t \u00a0\n", rows: row + " | !2 | !3", says: "the source is empty"},
		{name: "CR and U+2028", content: "a\rb\tc\u2028d\ne\u0085f\tg\vh\n", rows: "a b>c d | e f>g h"},
		{name: "line feed in a Mac cell", content: "s1,s2\r\"a\nb\",c\rd,e\rf,g\r", rows: "a b>c | d>e | f>g"},
		{name: "NUL", content: whole + "a\x00b\tc d\n", rows: row + " | !2", says: "NUL"},
		{name: "spreadsheet error", content: whole + "#NAME?\tc d\n", rows: row + " | !2", says: "formula"},
		{name: "pair above the header", content: whole + "s1\ts2\na\tb\n", rows: "!1 | a>b"},
		{name: "joined files", content: "s1\ts2\na\tb\n\ufeffs1\ts2\nc\td\n", rows: "a>b | !3 | c>d", says: "repeats the header"},
		{name: "joined in another order", content: "s1\ts2\na\tb\ns2\ts1\nc\td\n", refusal: ":3: a second header"},
		{name: "one column", content: "Well, it rains.\nYes, it does.\n", refusal: "source=FILE,target=FILE"},
		{name: "given delimiter", content: "a, b#c\n", options: Options{Delimiter: "#"}, rows: "a, b>c"},
	})
}

// Text made of quotes, separators and line ends must come back from encoding/csv's writer.
func TestRandomTablesReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{`"`, `"`, ",", ";", "\n", " ", " ", "ab", "cd", "é", `\`, "."}
	sentence := func() string {
		parts := make([]string, 1+random.IntN(6))
		for i := range parts {
			parts[i] = pieces[random.IntN(len(pieces))]
		}
		parts[random.IntN(len(parts))] = "x"
		return strings.Join(parts, "")
	}
	for range 500 {
		table := [][]string{{"source", "target"}, {`a "b"`, "c"}}
		for range random.IntN(6) {
			table = append(table, []string{sentence(), sentence()})
		}
		var want []Row
		for _, pair := range table[1:] {
			want = append(want, Row{Source: syntax.Clean(pair[0]), Target: syntax.Clean(pair[1])})
		}
		content := csvOf(table, rune("\t,;"[random.IntN(3)]))
		if rows, _, err := read(single("a", content), Options{}); err != nil || brief(rows) != brief(want) {
			t.Fatalf("%q: got %q, %v; want %q", content, brief(rows), err, brief(want))
		}
	}
}
