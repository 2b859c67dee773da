package pipeline

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/builds/inspect"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/syntax"
)

func TestAwkwardSentencesWithTheRealParser(t *testing.T) {
	targets := []string{
		"No, I don’t.", "why is n't it -lrb- still -rrb- here ?", "Is f(x) bigger than g(x)?", "Stop. Go back.",
		"? Where do owls sleep", "12 + 30 = ?", "🙂 🦉 🙂", "What is it about?", "Volcanoes?", "NaN",
	}
	var lines []string
	for _, target := range targets {
		lines = append(lines, "She buys bread.\t"+target)
	}
	j := newJob(t, append(lines, "Large dogs bark.\t"+strings.Repeat("and a fox ", 200), "Large dogs bark.\tnull"))
	j.Parser = nil
	j.prepare()
	if got := j.leftOut(); !slices.Equal(got, []string{"train.tsv:12 rejected"}) {
		t.Fatalf("got %q", got)
	}
	rows := j.rows(shard.Train)
	for _, row := range rows {
		tree, err := syntax.ParseTree(row.TargetTree)
		must(t, err)
		if !slices.Equal(tree.Words(), row.TargetTokens) || strings.Join(row.TargetTokens, "") != strings.ReplaceAll(row.Target, " ", "") ||
			row.POS != tree.POS() || row.LCT != tree.LCT() || row.LCTTruncated != tree.Truncated() || row.KeywordsKeyBERT != nil {
			t.Errorf("got %+v", row)
		}
	}
	for i, want := range map[int][]string{1: {}, 6: {}, 7: {}, 8: {"Volcanoes"}} {
		if row := rows[i]; !reflect.DeepEqual(row.KeywordsTFIDF, want) || !reflect.DeepEqual(row.KeywordsTextRank, want) {
			t.Errorf("%s: got %q and %q", row.Target, row.KeywordsTFIDF, row.KeywordsTextRank)
		}
	}
	if len(rows[0].TargetTokens) != 6 || !slices.Contains(rows[0].Synonyms, "purchases") || !slices.Contains(rows[10].Synonyms, "Big") {
		t.Errorf("got %q, %q and %q", rows[0].TargetTokens, rows[0].Synonyms, rows[10].Synonyms)
	}
}

func TestOwnExemplarsAndTrees(t *testing.T) {
	const tree = "( (S (NP-SBJ (PRP She)) (VP (VBZ reads) (NP (DT a) (NN book)) (NP (-NONE- *))) (. .)))"
	j := newJob(t, []string{
		"source\ttarget\texemplar\ttarget_tree",
		"A book is read.\tShe reads a book.\t\t" + tree,
		"A text is read.\tShe reads a book.\tWho sings?\t" + tree,
		"Another one.\tHe writes a letter.\t\t" + tree,
	})
	j.prepare()
	rows := j.rows(shard.Train)
	if r := rows[0]; r.ConditionsFrom != "target" || r.POS != "PRP VBZ DT NN ." || r.LCTTruncated != "(ROOT (S (NP) (VP (NP))))" ||
		r.Template != "She [MASK] a [MASK] ." || r.ID != "88946886b175963876cc" {
		t.Errorf("got %+v", r)
	}
	trees, err := j.parser.Parse(t.Context(), [][]string{{"Who", "sings", "?"}})
	must(t, err)
	if r := rows[1]; r.ConditionsFrom != "exemplar" || r.LCT != trees[0].LCT() || r.POS != trees[0].POS() || r.TargetTree != rows[0].TargetTree ||
		r.Exemplar != "Who sings?" || r.ExemplarByPOS != "Who sings?" || r.ExemplarByPOSDistance < 0.4 || r.ExemplarDistance == 0 {
		t.Errorf("got %+v", r)
	}
	if got := j.leftOut(); !slices.Equal(got, []string{"train.tsv:4 rejected"}) {
		t.Errorf("a tree of other words gave %q", got)
	}
}

// Explain goes through the whole dictionary with guards of its own, so it checks the search.
func TestExemplarsAreTheNearestEligible(t *testing.T) {
	j := newJob(t, randomRows(11, 150))
	j.Rule.MaxOverlap = 0.3
	j.prepare()
	build := j.open()
	for i, row := range j.rows(shard.Train) {
		for _, exemplar := range []string{row.Exemplar, row.ExemplarByPOS} {
			if fold := syntax.Fold(exemplar); exemplar == "" || fold == syntax.Fold(row.Source) || fold == syntax.Fold(row.Target) {
				t.Errorf("%+v has the exemplar %q", row, exemplar)
			}
		}
		if i%15 > 0 {
			continue
		}
		e, err := inspect.Explain(t.Context(), build, row.ID)
		must(t, err)
		for _, choice := range e.Exemplars {
			if choice.Eligible == 0 || *choice.Overlap > 0.3 || choice.Refusals[0].Distance != 0 {
				t.Errorf("got %+v", choice)
			}
		}
	}
}

func TestARowWithNoEligibleExemplarHasNull(t *testing.T) {
	j := newJob(t, []string{"Dogs bark.\tHounds bay."})
	j.prepare()
	if row := j.rows(shard.Train)[0]; row.Exemplar != "" || row.ExemplarByPOS != "" {
		t.Errorf("got %+v", row)
	}
}
