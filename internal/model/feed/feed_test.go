package feed

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/internal/model/vocabulary"
	"github.com/phrasemill/phrasemill/internal/testutil/shardtest"
	"github.com/phrasemill/phrasemill/shard"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// numbered returns a stream of rows whose targets are their numbers, and whose sources differ in length.
func numbered(t *testing.T, count int, task Task) *Stream {
	rows := slices.Repeat(shardtest.Rows(t, 1), count)
	for i := range rows {
		rows[i].Source, rows[i].Target = "a"+strings.Repeat(" a", i%23), fmt.Sprint(i)
	}
	learnt := must(vocabulary.Learn(slices.Values([]string{"a a a"}), 300))
	task.Vocabulary, _, _ = learnt.Extend(must(vocabulary.Reserved(task.Conditions, nil)))
	return &Stream{Build: shardtest.Build{Train: rows, ShardRows: 5000}.Open(t), Task: task, Size: 50, Seed: 7}
}

func TestAnEpochHasEachRowOnceInBatchesOfOneLength(t *testing.T) {
	const count = windowRows + 9000
	s := numbered(t, count, Task{})
	var at Cursor
	var orders [2][]string
	tokens, padded := 0, 0
	for batch := must(s.Next(&at)); at.Epoch < 2; batch = must(s.Next(&at)) {
		for _, e := range batch {
			orders[at.Epoch] = append(orders[at.Epoch], s.Task.Vocabulary.Decode(e.Labels))
			tokens, padded = tokens+len(e.Source), padded+len(batch[len(batch)-1].Source)
		}
		if len(s.batches)*s.Size >= count {
			t.Fatal("the whole corpus is in memory")
		}
	}
	for epoch, order := range orders {
		if distinct := slices.Compact(slices.Sorted(slices.Values(order))); len(order) != count || len(distinct) != count {
			t.Errorf("epoch %d has %d rows, %d distinct; want %d", epoch, len(order), len(distinct), count)
		}
	}
	if slices.Equal(orders[0][:100], orders[1][:100]) {
		t.Error("two epochs have one order")
	}
	if float64(padded) > 1.05*float64(tokens) {
		t.Errorf("%d tokens are padded to %d", tokens, padded)
	}
}

func TestACursorAndASeedDecideTheBatch(t *testing.T) {
	s := numbered(t, 230, Task{Conditions: conditions.Set{Syntax: conditions.Exemplar}, Drop: 0.5})
	var at Cursor
	for range 12 {
		same, other, copies := Stream{Build: s.Build, Task: s.Task, Size: s.Size, Seed: s.Seed}, *s, [2]Cursor{at, at}
		other.Seed, other.batches = s.Seed+1, nil
		want := must(s.Next(&at))
		if !reflect.DeepEqual(must(same.Next(&copies[0])), want) || copies[0] != at {
			t.Fatalf("a new stream gives another batch before %+v", at)
		}
		if reflect.DeepEqual(must(other.Next(&copies[1])), want) {
			t.Fatalf("another seed gives the same batch before %+v", at)
		}
	}
}

func TestConditionsAreDroppedEachOnItsOwn(t *testing.T) {
	s := numbered(t, 4000, Task{Conditions: conditions.Set{Keywords: conditions.TFIDF, Syntax: conditions.Exemplar}, Drop: 0.25})
	shares := map[[2]bool]float64{}
	var at Cursor
	for batch := must(s.Next(&at)); at.Epoch == 0; batch = must(s.Next(&at)) {
		for _, e := range batch {
			text := s.Task.Vocabulary.Decode(e.Source)
			shares[[2]bool{strings.Contains(text, "book"), strings.Contains(text, "fence")}] += 1.0 / 4000
		}
	}
	for kept, want := range map[[2]bool]float64{{true, true}: 9, {true, false}: 3, {false, true}: 3, {false, false}: 1} {
		if math.Abs(shares[kept]-want/16) > 0.03 {
			t.Errorf("keywords and exemplar kept %v in %.3f of the rows, want %.3f", kept, shares[kept], want/16)
		}
	}
}

func TestAPredictorSeesTheSourceAlone(t *testing.T) {
	task := numbered(t, 1, Task{Conditions: conditions.Set{Keywords: conditions.TFIDF}, Predicts: true}).Task
	e := must(task.Example(&shard.Row{Source: "a b", Target: "c d e", KeywordsTFIDF: []string{"e", "c"}}, nil))
	if in, out := task.Vocabulary.Decode(e.Source), task.Vocabulary.Decode(e.Labels); in != "a b" || out != "e c" {
		t.Errorf("got %q to %q", in, out)
	}
}

func TestAMixDrawsEachCorpusByItsWeightInEveryWindow(t *testing.T) {
	const count = 2 * windowRows
	s := numbered(t, count, Task{})
	// Each row of the small corpus is drawn 3 times an epoch, and each of the large one once in 3 epochs.
	s.Build.Manifest.Corpora = []shard.Corpus{
		{Weight: 9, Counts: shard.Counts{Kept: count / 4}},
		{Weight: 1},
		{Weight: 1, Counts: shard.Counts{Kept: count / 4 * 3}},
	}
	drawn := make([]int, count)
	var at Cursor
	early := 0
	var wanted []Example
	for batch := must(s.Next(&at)); at.Epoch < 3; batch = must(s.Next(&at)) {
		if at == (Cursor{Epoch: 2, Window: 1, Batch: 6}) {
			wanted = batch
		}
		for _, e := range batch {
			row := must(strconv.Atoi(strings.TrimSpace(s.Task.Vocabulary.Decode(e.Labels))))
			drawn[row]++
			if at.Epoch == 0 && at.Window == 0 && at.Batch <= 64 && row < count/4 {
				early++
			}
		}
	}
	for row, times := range drawn {
		if want := map[bool]int{true: 9, false: 1}[row < count/4]; times != want {
			t.Fatalf("row %d was drawn %d times, want %d", row, times, want)
		}
	}
	if share := float64(early) / float64(64*s.Size); math.Abs(share-0.75) > 0.03 {
		t.Errorf("the small corpus has %.2f of the first batches, want 0.75", share)
	}
	resumed := &Stream{Build: s.Build, Task: s.Task, Size: s.Size, Seed: s.Seed}
	if got := must(resumed.Next(&Cursor{Epoch: 2, Window: 1, Batch: 5})); !reflect.DeepEqual(got, wanted) {
		t.Error("a resumed stream has another batch")
	}
}
