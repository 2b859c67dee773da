package ingest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
)

const (
	shut    = "The shop is shut."
	closed  = "The store is closed."
	notOpen = "The shop is not open."

	onePair  = shut + ">" + closed
	twoPairs = onePair + " | " + shut + ">" + notOpen
	bothWays = onePair + " | " + closed + ">" + shut
)

// expand writes $1, $2 and $3 out as the three sentences above.
var expand = strings.NewReplacer("$1", shut, "$2", closed, "$3", notOpen).Replace

// checkLayouts is checkAll for contents and rows that use expand.
func checkLayouts(t *testing.T, cases []readCase) {
	t.Helper()
	for i := range cases {
		if !strings.HasPrefix(cases[i].content, "P") {
			cases[i].content = expand(cases[i].content)
		}
		cases[i].rows = expand(cases[i].rows)
	}
	checkAll(t, cases)
}

func with(columns string) Options { return Options{Columns: columns} }

func inCell(list string) string {
	return csvOf([][]string{{"original", "paraphrase"}, {shut, expand(list)}}, ',')
}

func TestListsOfParaphrases(t *testing.T) {
	lists := []arrow.Field{field("text", stringType), field("paraphrases", arrow.ListOf(stringType))}
	checkLayouts(t, []readCase{
		{
			name: "JSON Lines", rows: twoPairs + " | a b>c | a b>d | a b>e",
			content: `{"text":"$1","paraphrases":["$2","$3"]}` + "\n" + `{"text":"a b","paraphrases":["c","d","e"]}`,
		},
		{name: "two under a singular name", content: `{"text":"$1","paraphrase":["$2","$3"]}`, rows: twoPairs},
		{name: "one", content: `{"query":"$1","pos":["$2"]}`, rows: onePair},
		{name: "negatives", content: `{"query":"$1","neg":["It rains.","It is dry."],"pos":["$2"]}`, rows: onePair},
		{name: "only negatives", content: `{"query":"$1","neg":["It rains."]}`, refusal: "cannot tell which columns"},
		{name: "part of speech", content: "source,pos,target\n$1,NN,$2\n", rows: onePair},
		{name: "given name", content: `{"a":"$1","b":["$2","$3"]}`, options: with("source=a,target=b"), rows: twoPairs},
		{name: "escaped Chinese", content: strings.Repeat(`{"text":"Is it so?","paraphrases":["\u662f\u8fd9\u6837\u7684\u5417\uff1f"]}`+"\n", 2), rows: "Is it so?>是这样的吗？ | Is it so?>是这样的吗？"},
		{name: "padding and numbers", content: `{"text":"$1","paraphrases":["$2",null,"",7,"$3"]}`, rows: onePair + " | !1 | $1>$3", says: "not text: 7"},
		{name: "empty", content: `{"text":"$1","paraphrases":[]}`, rows: "!1", says: "the target is empty"},
		{name: "label", content: `{"text":"$1","paraphrases":["$2","$3"],"label":0}`, rows: "-$1>$2 | -$1>$3"},
		{
			name: "Parquet", rows: twoPairs + " | !2 | !3 | a>b | a>c | a>d",
			content: parquetOf(expand(`[{"text":"$1","paraphrases":["$2","$3"]},{"text":"a"},{"text":"a","paraphrases":[]},`+
				`{"text":"a","paraphrases":["b",null,"c","d"]}]`), lists...),
		},
		{
			name: "Parquet, longer than a batch", rows: strings.Repeat("a>b | ", 200) + "a>c",
			content: parquetOf(`[{"text":"a","paraphrases":[`+strings.Repeat(`"b",`, 200)+`"c"]}]`, lists...),
		},
		{name: "Python in a cell", content: inCell(`['$2', '$3']`), rows: twoPairs},
		{name: "JSON in a cell", content: inCell(`["$2", "$3"]`), rows: twoPairs},
		{name: "NumPy in a cell", content: inCell("['$2'\n '$3']"), rows: twoPairs},
		{name: "Python's quotes", content: inCell(`["It isn't.", 'It\'s "no",\xa0caf\xe9', None,]`), rows: `$1>It isn't. | $1>It's "no", café`},
		{name: "a cell of a sheet", content: workbookOf(map[string][][]string{"S": {{"text", "paraphrases"}, {shut, expand("['$2', '$3']")}}}), rows: twoPairs},
		{name: "no header", content: "$1\t[\"$2\", \"$3\"]\n", rows: twoPairs},
		{name: "cut off", content: "s1\ts2\na\t['b']\nc\t['d']\ne\t['f', 'g\n", rows: "a>b | c>d | !4", says: "cut off"},
		{name: "a list as the source", content: "s1\ts2\n['a', 'b']\tc\n", rows: "!2", says: "the source is a list"},
		{name: "line-aligned files", input: aligned("source", "a", "target", "['b', 'c']"), rows: "a>['b', 'c']"},
	})
	for _, text := range []string{"[sic] $2", "[1, 2]", "[laughs]", `["Shut"] is the word.`, "['tis shut]", "[a, b]"} {
		t.Run(text, readCase{content: inCell(text), rows: shut + ">" + expand(text)}.check)
	}
}

func TestNumberedColumns(t *testing.T) {
	checkLayouts(t, []readCase{
		{name: "two", content: "original,paraphrase1,paraphrase2\n$1,$2,$3\n", rows: twoPairs},
		{name: "gaps", content: "Ref 1,Ref 2,Ref 3,Source\n$2,,$3,$1\n,,,a\n", rows: twoPairs + " | !3"},
		{name: "first without a number", content: "text,paraphrase,paraphrase.1\n$1,$2,$3\n", rows: twoPairs},
		{name: "late in JSON", content: `{"text":"a","para_1":"b"}` + "\n" + `{"text":"$1","para_1":"$2","para_2":"$3"}`, rows: "a>b | " + twoPairs},
		{name: "no original", content: "paraphrase1,paraphrase2\n$1,$2\n", rows: onePair},
		{name: "source names a corpus", content: "source,paraphrase1,paraphrase2\nwiki,$1,$2\nwiki,$2,$1\n", rows: bothWays},
		{name: "a target outranks them", content: "source,target,ref1,ref2\n$1,$2,$3,$3\n", rows: onePair},
		{name: "one chosen", content: "original,paraphrase1,paraphrase2\n$1,$2,$3\n", options: with("target=paraphrase1"), rows: onePair},
		{name: "by position", content: "$2\t$1\t$3\n", options: with("target,source,target"), rows: twoPairs},
		{name: "by name", content: "x,y,z\n$1,$2,$3\n", options: with("source=x,target=y,target=z"), rows: twoPairs},
	})
}

func chatOf(turns ...string) string {
	var messages []map[string]string
	for _, turn := range turns {
		role, content, _ := strings.Cut(turn, ":")
		messages = append(messages, map[string]string{"role": role, "content": expand(content)})
	}
	return `{"messages":` + string(must(json.Marshal(messages))) + "}\n"
}

func TestChats(t *testing.T) {
	plain := chatOf("system:Reword it.", "user:$1", "assistant:$2")
	instructed := chatOf("user:Reword this:\n\n$1", "assistant:$2")
	strip := func(text string) Options { return Options{StripInstruction: text} }
	turns := arrow.ListOf(arrow.StructOf(field("content", stringType), field("role", stringType)))
	python := expand("[{'role': 'user', 'content': '$1'}\n {'role': 'assistant', 'content': '$2'}]")
	checkLayouts(t, []readCase{
		{name: "messages", content: plain, rows: onePair},
		{name: "last exchange", content: chatOf("user:Hi.", "assistant:Hello.", "user:$1", "assistant:", "tool:x", "assistant:$2"), rows: onePair},
		{name: "ShareGPT", content: `[{"source":"web","conversations":[{"from":"human","value":"$1"},{"from":"gpt","value":"$2"}]}]`, rows: onePair},
		{name: "parts", content: `{"messages":[{"role":"user","content":[{"type":"text","text":"$1"}]},{"role":"assistant","content":"$2"}]}`, rows: onePair},
		{name: "wrapped", content: `{"data":[` + plain + "," + plain + "]}", rows: onePair + " | " + onePair},
		{name: "no reply", content: plain + chatOf("user:a", "assistant:b", "user:c") + chatOf("assistant:b") + `{"messages":"a"}`, rows: onePair + " | !2 | !3 | !4", says: "has no reply"},
		{name: "Parquet", content: parquetOf("["+plain+",{}]", field("messages", turns)), rows: onePair + " | !2"},
		{name: "one column.csv", content: csvOf([][]string{{"messages"}, {python}}, ','), rows: onePair},
		{name: "one column.tsv", content: "messages\n" + strings.Replace(python, "\n", ",", 1), rows: onePair},
		{name: "two columns.csv", content: csvOf([][]string{{"", "messages"}, {"0", python}}, ','), rows: onePair},
		{name: "another name", content: strings.Replace(plain, "messages", "dialog", 1), options: with("source=dialog,target=dialog"), rows: onePair},
		{name: "the name as a word", content: "chat\ttalk\nmessages\tnotes\n", rows: "chat>talk | messages>notes"},
		{name: "instruction", content: instructed, rows: "Reword this: " + onePair, says: `start with "Reword this:"`},
		{name: "stripped", content: instructed, options: strip("Reword this: "), rows: onePair},
		{name: "stripped without its colon", content: instructed, options: strip("Reword this"), rows: onePair},
		{name: "stripped from the end", content: chatOf("user:$1\nReword it.", "assistant:$2"), options: strip("Reword it."), rows: onePair},
		{name: "lacking", content: instructed + plain, options: strip("Reword this:"), rows: onePair + " | " + onePair, says: "1 of the first 2"},
		{name: "part of a word", content: plain, options: strip("Th"), rows: onePair},
		{name: "stripped in a table", content: "input\toutput\nparaphrase: $1\t$2\n", options: strip("paraphrase:"), rows: onePair},
	})
}

func TestIdentifiersAreNotSentences(t *testing.T) {
	checkLayouts(t, []readCase{
		{name: "numbers", content: "7\t$1\n7\t$2\n", refusal: "Columns group=1,sentence=2"},
		{name: "file names", content: "a.jpg\t$1\nb.jpg\t$2\n", refusal: "two columns of text, and this file has 1"},
		{name: "tags", content: "$1\tshops\n$2\tshops\n", refusal: "Columns group=2,sentence=1"},
		{name: "tags of two words", content: strings.Repeat("$1\tsmall shops\n$2\tbig shops\n", 10), refusal: "group=2,sentence=1"},
		{name: "rare tags", content: "7\t$1\tpresent simple\n7\t$2\t\n8\t$3\t\n", refusal: "group=1,sentence=2"},
		{name: "ids alone", content: "q1\tq7\nq2\tq8\nq3\tq9\n", refusal: "this file has 0"},
		{name: "ids under a known name", content: "source,target\nq-17,$1\nq-18,$2\n", refusal: "cannot tell which columns"},
		{name: "classes under a known name", content: "text,target\n$1,0\n$2,1\n", refusal: "cannot tell which columns"},
		{name: "a tag beside the pair", content: "source,text,paraphrase\nwiki,$1,$2\nwiki,$2,$1\n", rows: bothWays},
		{name: "ids before the pair", content: "q1\t$1\t$2\nq2\t$2\t$1\n", rows: bothWays},
		{name: "tags that may be labels", content: "$1\t$2\tneutral\n$2\t$1\tneutral\n", refusal: "Columns source=1,target=2 ignores them"},
		{name: "words beside examples", content: "source,target,use\nbig,large,$1\nbig,large,$2\n", rows: "big>large | big>large"},
		{name: "the user insists", content: "a.jpg\t$1\n", options: with("source,target"), rows: "a.jpg>$1", says: "looks like ids or tags"},
	})
}

func TestGradedLabels(t *testing.T) {
	labelled := func(labels string) string {
		text := "s1\ts2\tlabel\n"
		for label := range strings.FieldsSeq(labels) {
			text += "a\tb\t" + label + "\n"
		}
		return text
	}
	const graded = `{"sentence1":"$1","sentence2":"$2","label":4.8}` + "\n" + `{"sentence1":"It rains.","sentence2":"He sings.","label":1.0}`
	const advice = "ingest.Options.Columns source=sentence1,target=sentence2,score=label and ingest.Options.MinScore"
	rated := strings.ReplaceAll(strings.ReplaceAll(graded, "label", "annot_score"), "4.8", "4.0")
	asScore := Options{Columns: "source=sentence1,target=sentence2,score=label", MinScore: new(4.0)}
	checkLayouts(t, []readCase{
		{name: "graded", content: graded, refusal: `:1: the label "label" is graded, with values such as 4.8`},
		{name: "advice", content: graded, refusal: advice},
		{name: "advice with a minimum", content: graded, options: Options{MinScore: new(4.0)}, refusal: advice},
		{name: "advice taken", content: graded, options: asScore, rows: onePair + " | -It rains.>He sings."},
		{name: "label off", content: graded, options: with("label=-"), rows: onePair + " | It rains.>He sings."},
		{name: "three classes", content: labelled("0 1 2"), refusal: "has the classes 0, 1 and 2"},
		{name: "whole grades", content: labelled("1 5 3 1 0 4"), refusal: "is graded"},
		{name: "sorted", content: labelled(strings.Repeat("1 ", 600) + strings.Repeat("2 ", 50)), refusal: ":602: the label"},
		{name: "line-aligned", input: aligned("source", "a\nb", "target", "c\nd", "label", "1\n3.5"), refusal: "give its file the role score"},
		{name: "strays", content: labelled("1 0 -1 7 maybe"), rows: "a>b | -a>b | -a>b | !5 | !6"},
		{name: "a row of totals", content: labelled("1 1") + "Total\t\t2\n", rows: "a>b | a>b | !4"},
		{name: "a stray 2", content: labelled("1 0 1 2 1"), rows: "a>b | -a>b | a>b | !5 | a>b"},
		{
			name: "Parquet", refusal: "is graded",
			content: parquetOf(`[{"source":"a","target":"b","label":1},{"source":"a","target":"b","label":0.5}]`,
				append(pairFields[:2:2], field("label", arrow.PrimitiveTypes.Float32))...),
		},
		{name: "score under another name", content: rated, rows: onePair + " | It rains.>He sings.", says: `"annot_score" looks like a score but is not used`},
		{name: "how to use it", content: rated, options: Options{MinScore: new(4.0)}, refusal: "score=annot_score"},
		{name: "fractions under any name", content: "s1,s2,x\na,b,0.5\n", rows: "a>b", says: "--columns source=s1,target=s2,score=x with --min-score"},
	})
}

func TestSpareTrailingFields(t *testing.T) {
	const (
		short = "news\tset\t2015\t0001\t4.8\t$1\t$2\n"
		long  = "forum\tset\t2015\t0003\t4.6\t$1\t$2\tsite-a\tsite-b\n"
		three = onePair + " | " + onePair + " | " + onePair
	)
	given := with("source=6,target=7,score=5")
	checkLayouts(t, []readCase{
		{name: "few", content: short + short + long, options: given, rows: three, says: "line 3 has more fields"},
		{name: "most", content: long + short + long, options: given, rows: three},
		{name: "commas", content: strings.ReplaceAll(short+short+long, "\t", ","), options: given, rows: three},
		{name: "a comma in a sentence.csv", content: "a b,c d\nYes, it is,It is\ne f,g h\n", options: with("source,target"), rows: "a b>c d | !2 | e f>g h"},
		{name: "a cut row", content: "a\tb\tx\nc\td\ne\tx\nf\tg\tx\nh\ti\tx\n", options: with("source,target"), rows: "a>b | !2 | !3 | f>g | h>i"},
		{name: "not without the option", content: "a\tb\nc\td\te\ng\th\n", rows: "a>b | !2 | g>h"},
	})
}

func TestEscapedText(t *testing.T) {
	const moses = "the store isn &apos;t open &amp; lit ."
	checkLayouts(t, []readCase{
		{name: "Moses", content: "source\ttarget\nit is shut .\t" + moses, rows: "it is shut .>the store isn 't open & lit .", says: "Moses"},
		{name: "Moses, line-aligned", input: aligned("source", "&quot; a &#91; b &#93; &amp;lt;", "target", "c &amp; d ."), rows: `" a [ b ] &lt;>c & d .`},
		{name: "text about entities", content: "What is &amp; for?\tWhy write &amp;?\n", rows: "What is &amp; for?>Why write &amp;?"},
		{name: "one among bare quotes", content: "It's so.\ta\nUse &quot;.\tb\n", rows: "It's so.>a | Use &quot;.>b"},
		{name: "bytes", content: "sentence1\tsentence2\tlabel\nb'It is shut .'\tb\"It isn't \\xc3\\xa9 .\"\t1\n", rows: "It is shut .>It isn't é .", says: "b'...'"},
		{name: "bytes cut off", content: "b'a b'\tb'c'\nb'd e'\tb'f'\nb'g\tb'\\xe9'\n", rows: "a b>c | d e>f | !3"},
		{name: "one that looks like bytes", content: "b'a'\tb c\nd e\tf g\n", rows: "b'a'>b c | d e>f g"},
	})
}

func TestTargetTreeIsNotSharedByAList(t *testing.T) {
	content := fmt.Sprintf(`{"source":"a","target":["b","c"],"source_tree":%[1]q,"target_tree":%[1]q}`, "(S (NN a))")
	rows, _, err := read(single("a", content), Options{})
	if err != nil || len(rows) != 2 || rows[1].SourceTree == "" || rows[1].TargetTree != "" {
		t.Errorf("got %+v, %v", rows, err)
	}
}
