package pipeline

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/cluster/remote"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
)

var rowByRow = remote.Sizes{ChunkRows: 1, TaskRows: 1}

func TestASubmissionOfOddRowsEqualsALocalRun(t *testing.T) {
	t.Parallel()
	const words = "(PRP She)) (VP (VBZ reads) (NP (DT a) (NN book))) (. .)))"
	t.Run("own trees and exemplars", func(t *testing.T) {
		j := newJob(t, []string{
			"source\ttarget\texemplar\ttarget_tree",
			"A book is read.\tShe reads a book.\t\t( (S (NP " + words,
			"A text is read.\tShe reads a book.\t\t( (SINV (ADJP " + words,
			"Another one.\tHe writes a letter.\t\t( (S (NP " + words,
			"The dog can sing.\tA dog sings.\tWho sings?\t",
			"She reads a book.\tThe cat will walk today.\t\t",
		})
		j.sameAsLocal(j.submit(rowByRow, nil))
	})
	t.Run("batches that keep nothing", func(t *testing.T) {
		j := newJob(t, slices.Concat(randomRows(1, 4), randomRows(1, 4), []string{"no target\t", "nor here\t"}))
		j.Train = append(j.Train, writeFile(t, "empty.tsv", "source\ttarget"))
		j.sameAsLocal(j.submit(rowByRow, nil))
	})
	t.Run("Chinese", func(t *testing.T) {
		j := newJob(t, chineseRows)
		result, err := j.submit(rowByRow, nil)
		must(t, err)
		j.sameAsClean(result)
	})
	t.Run("KeyBERT", func(t *testing.T) {
		neuraltest.Runtime(t)
		j := newJob(t, randomRows(3, 12))
		j.Keywords, j.KeyBERT.Model, j.KeyBERT.Diversity = []string{"keybert"}, neuraltest.Model(t, "bert"), 0.3
		j.sameAsLocal(j.submit(remote.Sizes{}, nil))
	})
	t.Run("standard input", func(t *testing.T) {
		rows := randomRows(2, 6)
		j := newJob(t, rows)
		file := j.Train
		j.Train, j.Stdin = []string{"-"}, strings.NewReader(strings.Join(rows, "\n"))
		result, err := j.submit(rowByRow, nil)
		must(t, err)
		j.Train = file
		j.sameAsClean(result)
	})
}

func TestASubmissionWithoutRowsFailsAsALocalRunDoes(t *testing.T) {
	t.Parallel()
	for _, rows := range [][]string{nil, {"no target\t"}, {"the dog .\tThe dog"}} {
		j := newJob(t, rows)
		_, got := j.submit(rowByRow, nil)
		if _, want := Prepare(t.Context(), j.Config); !errors.Is(got, ErrGate) || got.Error() != want.Error() {
			t.Errorf("%q gave %v, and a local run %v", rows, got, want)
		}
	}
}
