package pipeline

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/ingest"
	"github.com/phrasemill/phrasemill/internal/builds/inspect"
	"github.com/phrasemill/phrasemill/internal/cluster/remote"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
	"github.com/phrasemill/phrasemill/shard"
)

var allSplits = []string{shard.Train, shard.Dev, shard.Test}

// naivelyNear takes sentences of randomRows, whose only token without a letter is the last.
func naivelyNear(a, b []string) bool {
	sides := map[string]int{}
	for i, tokens := range [][]string{a, b} {
		for _, word := range tokens[:len(tokens)-1] {
			sides[word] |= 1 << i
		}
	}
	shared := len(slices.DeleteFunc(slices.Collect(maps.Values(sides)), func(in int) bool { return in != 3 }))
	return 5*shared >= 4*len(sides)
}

// withNearCopies adds rows that have one more word on each side than another row.
func withNearCopies(seed uint64, rows []string) []string {
	rng := rand.New(rand.NewPCG(seed, 2))
	for range len(rows) / 4 {
		edited := strings.ReplaceAll(rows[rng.IntN(len(rows))], " .", " indeed .")
		rows = slices.Insert(rows, rng.IntN(len(rows)), edited)
	}
	return rows
}

// splitsByID checks the build, and that no sentence is in two splits.
func (j *job) splitsByID() map[string]string {
	j.t.Helper()
	must(j.t, errors.Join(inspect.Verify(j.t.Context(), j.open())...))
	byID, bySentence := map[string]string{}, map[string]string{}
	for _, split := range allSplits {
		for _, row := range j.rows(split) {
			byID[row.ID] = split
			for _, sentence := range []string{row.Source, row.Target} {
				if other, ok := bySentence[sentence]; ok && other != split {
					j.t.Errorf("%q is in %s and %s", sentence, other, split)
				}
				bySentence[sentence] = split
			}
		}
	}
	return byID
}

func TestNearCopiesAreThoseOfANaiveSearch(t *testing.T) {
	t.Parallel()
	rows := withNearCopies(1, randomRows(1, 500))
	j := newJob(t, rows[60:])
	j.Test = []string{writeFile(t, "test.tsv", append([]string{"source\ttarget"}, rows[:60]...)...)}
	j.prepare()
	test := j.rows(shard.Test)
	var want []shard.Row
	var counts shard.Counts
	for _, row := range j.rows(shard.Train) {
		leaks := func(held shard.Row) bool {
			return naivelyNear(row.SourceTokens, held.SourceTokens) || naivelyNear(row.SourceTokens, held.TargetTokens) ||
				naivelyNear(row.TargetTokens, held.SourceTokens) || naivelyNear(row.TargetTokens, held.TargetTokens)
		}
		repeats := func(kept shard.Row) bool {
			return naivelyNear(row.SourceTokens, kept.SourceTokens) && naivelyNear(row.TargetTokens, kept.TargetTokens)
		}
		switch {
		case slices.ContainsFunc(test, leaks):
			counts.NearLeaked++
		case slices.ContainsFunc(want, repeats):
			counts.NearDuplicate++
		default:
			want = append(want, row)
		}
	}
	j.Filters = []string{"near-duplicates", "near-leaks"}
	got := j.prepare().Manifest
	if !slices.EqualFunc(j.rows(shard.Train), want, func(a, b shard.Row) bool { return a.ID == b.ID }) {
		t.Errorf("%d rows were kept, and a naive search keeps %d", got.Counts.Kept, len(want))
	}
	if counts.NearLeaked < 10 || counts.NearDuplicate < 10 || got.TestCounts.Kept != 60 {
		t.Errorf("the naive counts are %+v, and those of the test split %+v", counts, got.TestCounts)
	}
}

func TestHeldOutRowsStayOutOfTrainingAsRowsAreAppended(t *testing.T) {
	t.Parallel()
	rows := withNearCopies(2, randomRows(2, 1200))
	j := newJob(t, nil)
	j.DevShare, j.TestShare, j.Filters = 0.05, 0.1, []string{"near-leaks"}
	j.Train = append(j.Train, writeFile(t, "later.tsv", append([]string{"source\ttarget"}, rows[1000:]...)...))
	heldOut := map[string]string{}
	var result *Result
	for _, night := range []int{300, 600, 1000} {
		j.setRows(rows[:night])
		result = j.prepare()
		for id, split := range j.splitsByID() {
			if before, ok := heldOut[id]; ok && before != split {
				t.Errorf("row %s moved from %s to %s", id, before, split)
			}
			if split != shard.Train {
				heldOut[id] = split
			}
		}
	}
	j.sameAsClean(result)
	m := result.Manifest
	if m.DevCounts.Kept < 40 || m.TestCounts.Kept < 90 || m.Counts.SplitOff != m.DevCounts.Kept+m.TestCounts.Kept {
		t.Errorf("the counts are %+v, %+v and %+v", m.Counts, m.DevCounts, m.TestCounts)
	}
	train := j.rows(shard.Train)
	for _, held := range slices.Concat(j.rows(shard.Dev), j.rows(shard.Test)) {
		for _, row := range train {
			if naivelyNear(row.SourceTokens, held.SourceTokens) || naivelyNear(row.TargetTokens, held.TargetTokens) {
				t.Errorf("%q is near the held-out %q", row.Source, held.Source)
			}
		}
		if slices.ContainsFunc(train, func(row shard.Row) bool { return row.Exemplar == held.Target }) {
			t.Errorf("the held-out %q is an exemplar in training", held.Target)
		}
	}
}

func TestAClusterGivesTrainingNoMoreThanItsLimit(t *testing.T) {
	t.Parallel()
	// The last row joins two clusters, of which each is within the limit.
	j := newJob(t, []string{"a dog\ta cat", "a cat\ta bird", "a road\ta river", "a house\ta stone", "a bird\ta road"})
	j.MaxClusterPairs = 2
	j.prepare()
	if got, want := j.leftOut(), []string{"train.tsv:4 cluster_full", "train.tsv:6 cluster_full"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyALeakIntoAFileFailsTheRun(t *testing.T) {
	t.Parallel()
	rows := randomRows(3, 400)
	j := newJob(t, rows)
	j.TestShare, j.Leaks = 0.3, "fail"
	if counts := j.prepare().Manifest.Counts; counts.Leaked == 0 {
		t.Errorf("no pair joins two splits, so this shows nothing: %+v", counts)
	}
	j.Dev = []string{writeFile(t, "dev.tsv", "source\ttarget", rows[0])}
	if _, err := Prepare(t.Context(), j.Config); !errors.Is(err, ErrGate) || !strings.Contains(err.Error(), "train.tsv:2:") {
		t.Errorf("got %v", err)
	}
	j.Leaks = "drop"
	j.prepare()
	j.splitsByID()
}

// mixedJob uses every setting of curation but meaning.
func mixedJob(t *testing.T) *job {
	j := untidyJob(t, 4)
	j.Dev = nil // It has rows of the test file.
	groups := []string{"group\tsentence\tsite"}
	for i, row := range withNearCopies(5, randomRows(5, 100)) {
		source, _, _ := strings.Cut(row, "\t")
		groups = append(groups, fmt.Sprintf("%d\t%s\ts%d", i/3, source, i))
	}
	reading := ingest.Options{KeepColumns: "site"}
	j.Corpora = []Corpus{{Name: "groups", Inputs: []string{writeFile(t, "groups.tsv", groups...)}, Reading: reading, Weight: 2}}
	j.Filters = []string{"junk", "trivial", "near-leaks", "near-duplicates"}
	j.DevShare, j.TestShare, j.MaxClusterPairs, j.BothDirections = 0.1, 0.1, 6, true
	return j
}

func TestCurationOnAClusterEqualsALocalRun(t *testing.T) {
	t.Parallel()
	j := mixedJob(t)
	j.sameAsLocal(j.submit(remote.Sizes{ChunkRows: 25, TaskRows: 60}, nil))
	j.splitsByID()
	corpora := j.open().Manifest.Corpora
	for i, row := range j.rows(shard.Train) {
		inGroups := int64(i) >= corpora[0].Counts.Kept
		if inGroups != (row.Corpus == "groups") || inGroups != (row.Metadata["site"] != "") || row.Metadata == nil {
			t.Fatalf("row %d has the corpus %q and the metadata %v; the corpora are %+v", i, row.Corpus, row.Metadata, corpora)
		}
	}
}

func TestMeaningIsTheSameOnAClusterAndInARerun(t *testing.T) {
	t.Parallel()
	neuraltest.Runtime(t)
	rows := []string{
		"The shop is shut.\tThe store is closed.",
		"We meet at 9 am.\tWe meet at 9 pm.",
		"How do I learn to swim?\tWhat is the best way to learn swimming?",
		"Owls hunt at night.\tThe bank raised its rates.",
		"It is raining.\tRain is falling.",
	}
	j := newJob(t, rows[:3])
	j.Filters = []string{"meaning"}
	j.Test = []string{writeFile(t, "test.tsv", "source\ttarget", "He is tall.\tHe is not tall.")}
	_, err := Prepare(t.Context(), j.Config)
	neuraltest.Check(t, err)
	j.setRows(rows)
	j.sameAsLocal(j.submit(remote.Sizes{ChunkRows: 2, TaskRows: 2}, nil))
	if got, want := j.leftOut(), []string{"train.tsv:3 unfaithful", "train.tsv:5 unfaithful"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if score := j.rows(shard.Test)[0].Meaning; score == nil || *score != 0 {
		t.Errorf("the test row has the score %v, want 0", score)
	}
}

func TestNeitherReversesNorCopiesInAnEarlierFileChangeTheTestSplit(t *testing.T) {
	t.Parallel()
	first, second := randomRows(6, 200), randomRows(7, 300)
	j := newJob(t, first)
	j.TestShare = 0.2
	j.Train = append(j.Train, writeFile(t, "second.tsv", append([]string{"source\ttarget"}, second...)...))
	j.prepare()
	before := j.splitsByID()
	heldOut := func(splits map[string]string) map[string]string {
		maps.DeleteFunc(splits, func(_, split string) bool { return split == shard.Train })
		return splits
	}
	j.BothDirections = true
	j.prepare()
	if got := heldOut(j.splitsByID()); len(got) < 60 || !maps.Equal(got, heldOut(before)) {
		t.Errorf("the test split has %d rows, and had %d without the reverses", len(got), len(before))
	}
	slices.Reverse(second)
	j.setRows(slices.Concat(first, second))
	j.prepare()
	for id, split := range j.splitsByID() {
		if split == shard.Train && before[id] == shard.Test {
			t.Errorf("row %s moved to training", id)
		}
	}
}
