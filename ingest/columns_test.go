package ingest

import (
	"strings"
	"testing"
)

func TestOwnColumns(t *testing.T) {
	const scored = "a b\tc d\t0.91\ne f\tg h\t0,4\ni j\tk l\t0.5\n"
	checkAll(t, []readCase{
		{name: "Quora", content: "id\tqid1\tqid2\tquestion1\tquestion2\tis_duplicate\n0\t1\t2\ta\tb\t0\n", rows: "-a>b"},
		{name: "MRPC", content: "\ufeffQuality\t#1 ID\t#2 ID\t#1 String\t#2 String\n0\t1\t2\ta\tb\n", rows: "-a>b"},
		{name: "PAWS", content: "id\tsentence1\tsentence2\tlabel\n1\ta\tb\t1\n", rows: "a>b"},
		{name: "any order", content: "Target,Exemplar,Source\na,b,c\n", rows: "c>a~b"},
		{name: "export", content: "source,target,exemplar,conditions_from\na,b,c,target\nd,e,f,exemplar\n", rows: "a>b | d>e~f"},
		{name: "pandas", content: ",0,1\n0,a b,c d\n1,e f,g h\n2,i j,k l\n", rows: "a b>c d | e f>g h | i j>k l"},
		{name: "R", content: "\"source\" \"target\"\n\"1\" \"a b\" \"c\"\n", options: Options{Delimiter: " "}, rows: "a b>c"},
		{name: "header alone", content: "source\ttarget\n"},
		{name: "words.csv", content: "null,zero\nNaN,not a number\n", rows: "null>zero | NaN>not a number"},
		{name: "names like code", content: "old_text,new_text\nIt is.,So it is.\n", rows: "It is.>So it is.", says: "read as a header"},
		{name: "names or a pair", content: "First form\tSecond form\nA b.\tC d.\nE f.\tG h.\n", rows: "First form>Second form | A b.>C d. | E f.>G h.", says: "line 1 is read as a pair"},
		{name: "tgt beside ref", content: "src\ttgt\tref\na\tb\tc\n", refusal: `"src", "tgt", "ref"`},
		{name: "three texts", content: "a b\tc d\te f\n", refusal: "ingest.Options.Columns source,exemplar,target"},
		{name: "label without a header", content: "你好\t您好\t1\n再见\t早安\t0\n", rows: "你好>您好 | -再见>早安", says: "column 3 is read as the label"},
		{name: "unused label", content: "s1,s2,good\na,b,1\nc,d,0\ne,f,1\n", rows: "a>b | c>d | e>f", says: `"good" looks like a label`},
		{name: "grades", content: "a b\tc d\t4\ne f\tg h\t2\n", refusal: "cannot tell what the columns"},
		{name: "score", content: scored + "m n\to p\tn/a\n", options: Options{MinScore: new(0.5)}, rows: "a b>c d | -e f>g h | i j>k l | !4"},
		{name: "unused score", content: scored, rows: "a b>c d | e f>g h | i j>k l", says: "without --min-score"},
		{name: "score of one", content: "a b\tc d\t1.0\n", options: Options{MinScore: new(0.5)}, rows: "a b>c d"},
		{name: "no score held out", content: "a b\tc d\n", options: Options{MinScore: new(0.5), HeldOut: true}, rows: "a b>c d"},
	})
}

func TestLabels(t *testing.T) {
	for want, labels := range map[string]string{
		"a>b":  "1 1.0 1,0 true TRUE yes Y １",
		"-a>b": "0 0.0 False no -1",
		"!2":   "2 0.5 maybe NaN ",
	} {
		for label := range strings.SplitSeq(labels, " ") {
			t.Run(label, readCase{content: "s1\ts2\tlabel\na\tb\t" + label + "\n", rows: want}.check)
		}
	}
}

func TestGivenColumns(t *testing.T) {
	const (
		two, three = "a b\tc d\n", "a b\tc d\te f\n"
		labelled   = "question1\tquestion2\tis_duplicate\na\tb\t0\n"
		exemplars  = "source\texemplar\ttarget\na\tb\tc\n"
	)
	train := func(spec string) Options { return Options{Columns: spec} }
	dev := func(spec string) Options { return Options{Columns: spec, HeldOut: true} }
	checkAll(t, []readCase{
		{name: "positions", content: three, options: train("source,exemplar,target"), rows: "a b>e f~c d"},
		{name: "skip", content: three, options: train("target, -, source"), rows: "e f>a b"},
		{name: "numbers", content: three, options: train("source=3,target=2"), rows: "e f>c d"},
		{name: "names", content: "Title\nfoo\tBar Baz\na\tb\n", options: train("source=bar_baz,target=FOO"), rows: "b>a"},
		{name: "label stays", content: labelled, options: train("source=question2,target=question1"), rows: "-b>a"},
		{name: "label beyond the list", content: labelled, options: train("target,source"), rows: "-b>a"},
		{name: "label skipped", content: labelled, options: train("source,target,-"), rows: "a>b"},
		{name: "label off", content: labelled, options: train("label=-"), rows: "a>b"},
		{name: "absent name", content: labelled, options: train("source=q,target=question2"), refusal: `"question1", "question2", "is_duplicate"`},
		{name: "absent label", content: labelled, options: train("label=gold"), refusal: `"gold" as the label`},
		{name: "name twice", content: "x\tx\ty\na\tb\tc\n", options: train("source=x,target=y"), refusal: "several columns"},
		{name: "too many", content: two, options: train("source,target,label"), refusal: "lists 3 columns"},
		{name: "exemplars only held out", content: two, options: train("source,exemplar,target"), rows: "a b>c d", says: "does not fit"},
		{name: "held out with its own header", content: exemplars, options: dev("source,target,score"), rows: "a>c~b", says: "does not fit"},
		{name: "held out with other names", content: exemplars, options: dev("source=x,target=y"), rows: "a>c~b", says: "does not fit"},
		{name: "held out without the label", content: "q1\tq2\na\tb\n", options: dev("source=q2,target=q1,label=gold"), rows: "b>a"},
		{name: "held out without the score", content: two, options: dev("target,source,score"), rows: "c d>a b"},
		{name: "held out with more text", content: three, options: dev("source,target"), refusal: "give the file a header"},
	})
}

func TestTreeColumns(t *testing.T) {
	const a, b = "(ROOT (NN a))", "(ROOT (NN b))"
	for _, content := range []string{"a\tb\t" + a + "\t" + b, "target_tree,source,target,source_tree\n" + b + ",a,b," + a} {
		rows, _, err := read(single("a", content), Options{})
		if err != nil || brief(rows) != "a>b" || rows[0].SourceTree != a || rows[0].TargetTree != b {
			t.Errorf("%q: got %+v, %v", content, rows, err)
		}
	}
}
