package pipeline

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/shard"
)

func screeningJob(t *testing.T) *job {
	long := strings.Repeat("and a fox ", 200)
	j := newJob(t, []string{
		"source\ttarget\tlabel",
		"Dogs bark.\tHounds bay.\t1",
		"\tNo source.\t0",                      // rejected before it is no paraphrase
		"Owls sleep.\tOwls sleep.\t0",          // no paraphrase before it is leaked
		"OWLS SLEEP\towls sleep !\t1",          // leaked before it is identical
		"Fish swim.\tbirds, rest\t1",           // leaked by its target
		"Owls sleep.\t" + long + "\t1",         // rejected before it is leaked
		"Cats purr.\tcats purr\t1",             // identical
		"Cats purr.\tcats purr\t1",             // identical again, since the first was not kept
		"dogs bark\tHounds   bay\t1",           // a duplicate
		"Hounds bay.\tDogs bark.\t1",           // the other order is none
		"Learn C++ now.\tLearn C# now.\t1",     // not identical
		"Only an exemplar.\tIt is no leak.\t1", // exemplars are not screened against
		long + "\tNo paraphrase.\t0",           // rejected, though it is never parsed
	})
	j.Dev = []string{writeFile(t, "dev.tsv", "source\ttarget\texemplar", "Owls sleep.\tOwls sleep.\tOnly an exemplar.", "Owls sleep.\tOwls sleep.\t", "Empty.\t\t")}
	j.Test = []string{writeFile(t, "test.tsv", "source\ttarget", "Owls sleep.\tBirds rest.")}
	return j
}

func TestEachRowGoesToTheFirstCountThatFits(t *testing.T) {
	j := screeningJob(t)
	m := j.prepare().Manifest
	want := [3]shard.Counts{
		{Read: 13, Rejected: 3, NotParaphrase: 1, Leaked: 2, Identical: 2, Duplicate: 1, Kept: 4}, {Read: 3, Rejected: 1, Kept: 2}, {Read: 1, Kept: 1},
	}
	if got := [3]shard.Counts{m.Counts, m.DevCounts, m.TestCounts}; got != want {
		t.Errorf("got %+v", got)
	}
	leftOut := []string{
		"dev.tsv:4 rejected", "train.tsv:3 rejected", "train.tsv:4 not_paraphrase", "train.tsv:5 leaked", "train.tsv:6 leaked",
		"train.tsv:7 rejected", "train.tsv:8 identical", "train.tsv:9 identical", "train.tsv:10 duplicate", "train.tsv:14 rejected",
	}
	if got := j.leftOut(); !slices.Equal(got, leftOut) {
		t.Errorf("got %q", got)
	}
	var sources []string
	for _, row := range j.rows(shard.Train) {
		sources = append(sources, row.Source)
	}
	if !slices.Equal(sources, []string{"Dogs bark.", "Hounds bay.", "Learn C++ now.", "Only an exemplar."}) {
		t.Errorf("got %q", sources)
	}
}

func TestKeptLeaksAreStillScreenedAndWarnedOf(t *testing.T) {
	j := screeningJob(t)
	j.Leaks = "keep"
	m := j.prepare().Manifest
	if c := m.Counts; c.Leaked != 0 || c.Identical != 3 || c.Kept != 5 || len(m.Warnings) != 1 || !strings.HasSuffix(m.Warnings[0], "split: 2") {
		t.Errorf("got %+v and %q", c, m.Warnings)
	}
}

func TestGates(t *testing.T) {
	good := randomRows(1, 100)
	withBad := func(rows []string, bad int) []string {
		return append(slices.Clone(rows), slices.Repeat([]string{"Alone.\t"}, bad)...)
	}
	for _, c := range []struct {
		name   string
		change func(*job)
		want   string // empty if the run passes
	}{
		{"leaks", func(j *job) { j.Leaks, j.Dev = "fail", []string{writeFile(j.t, "dev.tsv", "source\ttarget", good[0])} }, "train.tsv:2: the source is the same as"},
		{"no leaks", func(j *job) {
			j.Leaks, j.Dev = "fail", []string{writeFile(j.t, "dev.tsv", "source\ttarget", "Hi.\tHello.")}
		}, ""},
		{"no rows", func(j *job) { j.setRows(nil) }, "no train row was kept, of 0 read"},
		{"none kept", func(j *job) { j.setRows([]string{"Hi there.\thi there"}) }, "no train row was kept, of 1 read"},
		{"empty test split", func(j *job) { j.Test = []string{writeFile(j.t, "test.tsv", "source\ttarget")} }, "no test row was kept"},
		{"20 rejected", func(j *job) { j.setRows(withBad(good, 20)) }, ""},
		{"21 rejected", func(j *job) { j.setRows(withBad(good, 21)) }, "21 of 121 train rows (17.4%) were rejected"},
		{"5% rejected", func(j *job) { j.setRows(withBad(randomRows(1, 399), 21)) }, ""},
		{"a wider gate", func(j *job) { j.setRows(withBad(good, 21)); j.MaxRejectedShare = 0.2 }, ""},
		{"shrinking is allowed by default", func(j *job) { j.setRows(good[:5]) }, ""},
		{"shrinking", func(j *job) { j.setRows(good[:79]); j.MaxShrink = 0.2 }, "rows read fell from 100"},
		{"fewer kept", func(j *job) { j.setRows(slices.Repeat(good[:50], 2)); j.MaxShrink = 0.2 }, "rows kept fell from"},
		{"a little shrinking", func(j *job) { j.setRows(good[:90]); j.MaxShrink = 0.2 }, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			j := newJob(t, good)
			first := j.prepare()
			c.change(j)
			_, err := Prepare(t.Context(), j.Config)
			if c.want == "" {
				must(t, err)
				return
			}
			if !errors.Is(err, ErrGate) || fault.Status(err) != fault.StatusGate || !strings.Contains(err.Error(), c.want) {
				t.Fatalf("got %v, want %q", err, c.want)
			}
			if builds, _ := os.ReadDir(filepath.Join(j.Output, "builds")); len(builds) != 1 || j.open().Manifest.ID != first.Manifest.ID {
				t.Errorf("the builds are %v", builds)
			}
			saved := filepath.Join(j.Output, "failed", shard.RejectedName)
			_, err = os.Stat(saved)
			must(t, err)

			j.setRows(good)
			j.Leaks, j.Dev, j.Test = "drop", nil, nil
			j.prepare()
			if _, err := os.Stat(saved); err == nil {
				t.Error("a good run left the failed one's rows")
			}
		})
	}
}

func TestATighterGateStopsAnUnchangedRun(t *testing.T) {
	j := newJob(t, append(randomRows(1, 10), "Alone.\t"))
	j.prepare()
	j.MaxRejectedRows = 0
	if _, err := Prepare(t.Context(), j.Config); !errors.Is(err, ErrGate) || !strings.Contains(err.Error(), "train.tsv:12: the target is empty") {
		t.Errorf("got %v", err)
	}
}
