package prepare

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/phrasemill/phrasemill/internal/builds/cache"
	"github.com/phrasemill/phrasemill/internal/builds/outdir"
	"github.com/phrasemill/phrasemill/internal/curate/meaning"
)

func TestOnlyNewPairsOfAChangedChunkAreScored(t *testing.T) {
	var asked []string
	score := func(_ context.Context, pairs []meaning.Pair) (scores []float32, _ error) {
		for _, p := range pairs {
			asked = append(asked, p.Source.Text+p.Target.Text)
			scores = append(scores, 1/float32(len(asked)))
		}
		return scores, nil
	}
	run := func(known *sync.Map, texts ...string) (artifact []byte, scores []float32) {
		var pairs []parsedPair
		for _, text := range texts {
			pairs = append(pairs, parsedPair{source: sentence{text: text[:1]}, target: sentence{text: text[1:]}})
		}
		artifact, err := scoreChunk(t.Context(), score, pairs, known)
		if err != nil {
			t.Fatal(err)
		}
		for _, j := range decodeJudgements(artifact) {
			scores = append(scores, *j.score)
		}
		return artifact, scores
	}
	store, old := outdir.Dir(t.TempDir()).Cache(), cache.KeyOf("old")
	job := &Job{LastRun: record{Program: Program(), Parses: []cache.Key{old}}}
	artifact, first := run(new(sync.Map), "ab", "cd", "ba")
	if err := store.Put(job.meaningKey(old), artifact); err != nil {
		t.Fatal(err)
	}
	_, second := run(scoresOfGoneChunks(job, store), "dc", "ef", "gh", "ab")
	if want := []string{"ab", "cd", "ef", "gh"}; !slices.Equal(asked, want) {
		t.Errorf("the pairs %q were scored, want %q", asked, want)
	}
	if !slices.Equal(first, []float32{1, 0.5, 1}) || !slices.Equal(second, []float32{0.5, 1. / 3, 0.25, 1}) {
		t.Errorf("the scores are %v, and then %v", first, second)
	}
}
