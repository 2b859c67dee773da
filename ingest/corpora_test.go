package ingest

import (
	"compress/gzip"
	"encoding/csv"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/phrasemill/phrasemill/internal/testutil/sharedtest"
	"github.com/phrasemill/phrasemill/syntax"
)

func corpusText(t *testing.T, name string) string {
	content := string(must(os.ReadFile(sharedtest.Path(t, name))))
	if strings.HasSuffix(name, ".gz") {
		return string(must(io.ReadAll(must(gzip.NewReader(strings.NewReader(content))))))
	}
	return content
}

// The reference is told each file's layout: encoding/csv where quotes enclose, and else a split.
func TestPublishedCorporaNeedNoFlag(t *testing.T) {
	for _, c := range []struct {
		name                            string
		csv                             rune
		header, source, target, notPair int
	}{
		{"formats/quora/quora_duplicate_questions.first1000.tsv", '\t', 1, 3, 4, 620},
		{"formats/quora/slice-with-empty-question.tsv", '\t', 1, 3, 4, 620},
		{"formats/wikianswers/qcpg-test.csv.gz", ',', 1, 0, 1, 0},
		{"formats/mrpc/msr_paraphrase_train.txt", 0, 1, 3, 4, 4076 - 2753},
		{"formats/glue-qqp/dev.tsv", 0, 1, 3, 4, 5},
		{"formats/glue-qqp/test.tsv", 0, 1, 1, 2, 0},
		{"formats/paws/dev.tsv", 0, 1, 1, 2, 8000 - 3539},
		{"qqp-pos/train-leaks.tsv.gz", 0, 0, 0, 1, 0},
		{"qqp-pos/dev.tsv", 0, 1, 0, 2, 0},
		{"paranmt/train.tsv", 0, 0, 0, 1, 0},
		{"paranmt-small/dev.trees.tsv", 0, 0, 0, 1, 0},
		{"lcqmc/dev.tsv", 0, 0, 0, 1, 4400},
	} {
		t.Run(c.name, func(t *testing.T) {
			var table [][]string
			if content := corpusText(t, c.name); c.csv == 0 {
				for line := range strings.Lines(content) {
					table = append(table, strings.Split(line, "\t"))
				}
			} else {
				r := csv.NewReader(strings.NewReader(content))
				r.Comma = c.csv
				table = must(r.ReadAll())
			}
			rows, _, err := read(expandOne(t, &Expander{}, sharedtest.Path(t, c.name)), Options{})
			if err != nil || len(rows) != len(table)-c.header {
				t.Fatalf("got %d rows of %d, %v", len(rows), len(table)-c.header, err)
			}
			notPair := 0
			for i, cells := range table[c.header:] {
				r := rows[i]
				if r.Source != syntax.Clean(cells[c.source]) || r.Target != syntax.Clean(cells[c.target]) || (r.Status == Rejected) != (r.Target == "") {
					t.Fatalf("got %+v; want %q", r, cells)
				}
				if r.Status == NotParaphrase {
					notPair++
				}
			}
			if notPair != c.notPair {
				t.Errorf("%d rows are no paraphrase; want %d", notPair, c.notPair)
			}
		})
	}
}

func TestRealChineseInGBK(t *testing.T) {
	content := corpusText(t, "lcqmc/dev.tsv")
	want, _, _ := read(single("a", content), Options{})
	got, about, err := read(single("a", encoded(simplifiedchinese.GB18030, content)), Options{})
	if err != nil || about.Encoding != "gbk" || brief(got) != brief(want) || len(got) == 0 {
		t.Errorf("got %d rows in %s, %v; want the same %d as in UTF-8", len(got), about.Encoding, err, len(want))
	}
}
