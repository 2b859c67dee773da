package pipeline

import (
	"context"
	"fmt"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/phrasemill/phrasemill/internal/exemplar/spill"
	"github.com/phrasemill/phrasemill/keywords"
	"github.com/phrasemill/phrasemill/sse"
)

// The stages that have tasks, but for KeyBERT.
const (
	stageParse       = "parse"
	stageRepeats     = "repeats"
	stageScreen      = "screen"
	stageCount       = "count"
	stageMerge       = "merge"
	stageFrequencies = "frequencies"
	stageIndex       = "index"
	stageExemplars   = "exemplars"
	stageAssemble    = "assemble"
)

// task is a run of which only a piece is done here. Its methods move the stages' values to and from a
// job's files. Each makes again whatever it finds lost.
type task struct {
	*run
	job     *description
	files   sealedFiles
	shared  *jobState
	scratch string
}

// jobState is what the tasks of a job share on one machine. Each part is loaded by the first that needs it.
type jobState struct {
	memo        memo
	heldOut     lazy[map[xxh3.Uint128]row]
	frequencies lazy[*keywords.Frequencies]
	dictionary  lazy[*sse.Dictionary]
	sentences   *spill.File // the dictionary's
	shards      lazy[[]*plannedShard]
	keyBERT     lazy[*keywords.KeyBERT]
}

func (s *jobState) close() {
	if s.sentences != nil {
		_ = s.sentences.Close()
	}
	if s.keyBERT.loaded {
		_ = s.keyBERT.value.Close()
	}
}

// lazy is a value that is loaded once. Unlike sync.OnceValues it forgets a failure, which may have been
// the cancelling of one task.
type lazy[T any] struct {
	mu     sync.Mutex
	value  T
	loaded bool
}

func (l *lazy[T]) get(load func() (T, error)) (_ T, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.loaded {
		l.value, err = load()
		l.loaded = err == nil
	}
	return l.value, err
}

// do runs a piece of a stage, unless its last file is there from an earlier submission.
func (t *task) do(ctx context.Context, stage string, n int) error {
	unless := func(last string, work func(context.Context, int) error) error {
		if t.files.has(last) {
			return nil
		}
		return work(ctx, n)
	}
	switch stage {
	case stageParse:
		err := unless(hashesName(n, 0), t.parseBatch)
		t.tally.add(stageParse, func(s *Stage) { s.Cached = len(t.batch(n)) - s.Computed })
		return err
	case stageRepeats:
		return unless(repeatsName(n, len(t.job.Batches)-1), t.findRepeats)
	case stageScreen:
		return unless(verdictsName(n), t.screenBatch)
	case stageCount:
		return unless(countsName(n), t.countBatch)
	case stageMerge:
		return unless(t.partName(n), t.mergePart)
	case stageFrequencies:
		return unless(frequenciesName, t.mergeFrequencies)
	case methodKeyBERT:
		return t.rankBatch(ctx, n)
	case stageIndex:
		return t.stageIndex(ctx)
	case stageExemplars:
		return t.searchBatch(ctx, n)
	case stageAssemble:
		return t.stageShards(ctx, n)
	}
	return fmt.Errorf("there is no stage %q", stage)
}

func (t *task) batch(n int) []*chunk {
	return chunksOf(t.job.Chunks[t.job.Batches[n].From:t.job.Batches[n].To])
}

// batches returns the numbers of the training split's batches, or of the others.
func (t *task) batches(train bool) (numbers []int) {
	for n, b := range t.job.Batches {
		if b.Train == train {
			numbers = append(numbers, n)
		}
	}
	return numbers
}
