package pipeline

import (
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/builds/inspect"
	"github.com/phrasemill/phrasemill/internal/cluster/remote"
	"github.com/phrasemill/phrasemill/internal/testutil/ssetest"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/sse"
	"github.com/phrasemill/phrasemill/syntax"
)

// naiveCluster returns the folded sentences that the rows join to either side of one.
func naiveCluster(rows []shard.Row, of shard.Row) map[string]bool {
	cluster := map[string]bool{syntax.Fold(of.Source): true, syntax.Fold(of.Target): true}
	for size := 0; size < len(cluster); {
		size = len(cluster)
		for _, row := range rows {
			if source, target := syntax.Fold(row.Source), syntax.Fold(row.Target); cluster[source] || cluster[target] {
				cluster[source], cluster[target] = true, true
			}
		}
	}
	return cluster
}

// strictJob has two corpora, which share some sentences.
func strictJob(t *testing.T, rows []string) *job {
	j := newJob(t, rows)
	second := append([]string{"source\ttarget"}, randomRows(21, 40)...)
	for i, sentence := range sentencesOfRows(rows[:8]) {
		second = append(second, sentence+"\t"+strings.Repeat("often ", i+1)+".")
	}
	j.Corpora = []Corpus{{Name: "second", Inputs: []string{writeFile(t, "second.tsv", second...)}, Weight: 1}}
	j.StrictExemplars, j.Rule.MaxOverlap = true, 1
	return j
}

func TestStrictExemplarsAreThoseOfANaiveSearch(t *testing.T) {
	j := strictJob(t, withNearCopies(20, randomRows(20, 80)))
	j.prepare()
	rows := j.rows(shard.Train)
	refused := map[string]int{}
	for _, row := range rows {
		var all []sse.Entry
		inCorpus, cluster := map[string]bool{}, naiveCluster(rows, row)
		for _, other := range rows {
			for text, brackets := range map[string]string{other.Source: other.SourceTree, other.Target: other.TargetTree} {
				tree, err := syntax.ParseTree(brackets)
				must(t, err)
				all = append(all, sse.Entry{Text: text, Tokens: tree.Words(), POS: tree.POS()})
				inCorpus[text] = inCorpus[text] || other.Corpus == row.Corpus
			}
		}
		asked := sse.Row{Key: row.POS, Source: row.Source, Target: row.Target, Tokens: row.TargetTokens}
		ranked := ssetest.Rank(j.Rule, all, sse.POS, asked)
		for ; ; ranked = ranked[1:] {
			if text := ranked[0].Text; !inCorpus[text] {
				refused["corpus"]++
			} else if cluster[syntax.Fold(text)] {
				refused["cluster"]++
			} else if naivelyNear(strings.Fields(text), row.SourceTokens) {
				refused["near"]++
			} else {
				break
			}
		}
		if row.ExemplarByPOS != ranked[0].Text {
			t.Errorf("%q, %q has the exemplar %q, want %q", row.Source, row.Target, row.ExemplarByPOS, ranked[0].Text)
		}
	}
	if len(refused) < 3 {
		t.Errorf("the corpus does not try each guard: %v", refused)
	}
}

func TestStrictExemplarsFollowClustersAndCorporaAsTheyChange(t *testing.T) {
	rows := slices.Clone(manyRows)
	j := strictJob(t, rows)
	j.prepare()
	var bridges, shared []string
	for _, row := range j.rows(shard.Train) {
		if row.Corpus == "second" {
			shared = append(shared, row.Target+"\tnever "+row.Source)
		} else if len(bridges) < 20 {
			bridges = append(bridges, row.Target+"\t"+row.Exemplar)
		}
	}
	for _, added := range [][]string{bridges, bridges[:5], shared, shared[:3]} {
		j.setRows(slices.Concat(rows, added))
		result := j.prepare()
		if s := stageOf(result, "exemplars"); s.Updated == 0 {
			t.Errorf("no chunk was brought up to date: %+v", s)
		}
		j.sameAsClean(result)
	}
	for range 2 {
		j.StrictExemplars = !j.StrictExemplars
		j.sameAsClean(j.prepare())
	}
}

func TestStrictExemplarsOnAClusterEqualALocalRun(t *testing.T) {
	t.Parallel()
	j := mixedJob(t)
	j.StrictExemplars = true
	j.sameAsLocal(j.submit(remote.Sizes{ChunkRows: 25, TaskRows: 60}, nil))
}

func TestExplainNamesTheStrictGuards(t *testing.T) {
	j := newJob(t, []string{"the red dog can sing today .\twho can sing ?", "who can sing ?\twho will walk ?",
		"the red dog can sing .\ta bird ."})
	j.Corpora = []Corpus{{Inputs: []string{writeFile(t, "second.tsv", "source\ttarget", "why buy bread ?\tfind a road .")}, Weight: 1}}
	j.StrictExemplars = true
	j.prepare()
	row := j.rows(shard.Train)[0]
	e, err := inspect.Explain(t.Context(), j.open(), row.ID)
	must(t, err)
	why := map[string]string{}
	for _, refusal := range e.Exemplars[1].Refusals {
		why[refusal.Sentence] = refusal.Why
	}
	if row.ExemplarByPOS != "a bird ." || e.Exemplars[1].Eligible != 1 ||
		why["who will walk ?"] != "it is from the row's own cluster" || why["why buy bread ?"] != "it is from another corpus" {
		t.Errorf("the exemplar is %q, and explain says %+v", row.ExemplarByPOS, e.Exemplars[1])
	}
}
