package train

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/phrasemill/phrasemill/shard"
)

// An epoch takes the shards in a shuffled order, a window of them at a time, so memory does not grow
// with the corpus. A window's rows are shuffled and cut into pools, and a pool is sorted by length
// and cut into batches, which are shuffled in turn.
const (
	windowRows  = 1 << 15 // at least, but for an epoch's last
	poolBatches = 32
)

// cursor is a place in the endless series of batches.
type cursor struct {
	Epoch  int `json:"epoch"`
	Window int `json:"window"`
	Batch  int `json:"batch"`
}

// stream gives batches in an order that depends only on the shards, the batch size and the seed.
type stream struct {
	build *shard.Build
	task  task
	size  int
	seed  uint64

	loaded  cursor // with a Batch of 0
	batches [][]example
}

// next returns the batch at c, and moves c on. The build must have a training row.
func (s *stream) next(c *cursor) ([]example, error) {
	for {
		if window := (cursor{Epoch: c.Epoch, Window: c.Window}); s.batches == nil || s.loaded != window {
			windows := s.windows(c.Epoch)
			if c.Window >= len(windows) {
				*c = cursor{Epoch: c.Epoch + 1}
				continue
			}
			if err := s.load(window, windows[c.Window]); err != nil {
				return nil, err
			}
		}
		if c.Batch < len(s.batches) {
			c.Batch++
			return s.batches[c.Batch-1], nil
		}
		*c = cursor{Epoch: c.Epoch, Window: c.Window + 1}
	}
}

// The uses of randomness, each of which has a generator of its own.
const (
	forShards = iota
	forRows
	forConditions
	forDropout
)

// random returns the generator for a use at a place in the run.
func random(seed uint64, use int, place cursor) *rand.Rand {
	for _, n := range []int{use, place.Epoch, place.Window, place.Batch} {
		seed = rand.NewPCG(seed, uint64(n)).Uint64()
	}
	return rand.New(rand.NewPCG(seed, 0))
}

func shuffle[T any](r *rand.Rand, items []T) {
	r.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

func (s *stream) windows(epoch int) (windows [][]shard.Shard) {
	shards := slices.Clone(s.build.Shards(shard.Train))
	shuffle(random(s.seed, forShards, cursor{Epoch: epoch}), shards)
	rows := int64(windowRows)
	for _, next := range shards {
		if rows >= windowRows {
			windows, rows = append(windows, nil), 0
		}
		windows[len(windows)-1], rows = append(windows[len(windows)-1], next), rows+next.Rows
	}
	return windows
}

func (s *stream) load(window cursor, shards []shard.Shard) error {
	s.batches = nil
	var examples []example
	chance := random(s.seed, forConditions, window)
	for _, file := range shards {
		for row, err := range shard.Read(s.build.Dir, file) {
			if err != nil {
				return err
			}
			e, err := s.task.example(&row, chance)
			if err != nil {
				return err
			}
			examples = append(examples, e)
		}
	}
	order := random(s.seed, forRows, window)
	shuffle(order, examples)
	for pool := range slices.Chunk(examples, poolBatches*s.size) {
		batches := byLength(pool, s.size)
		shuffle(order, batches)
		s.batches = append(s.batches, batches...)
	}
	s.loaded = window
	return nil
}

// byLength sorts examples, and cuts them into batches.
func byLength(examples []example, size int) [][]example {
	slices.SortStableFunc(examples, func(a, b example) int {
		return cmp.Or(len(a.Source)-len(b.Source), len(a.Labels)-len(b.Labels))
	})
	return slices.Collect(slices.Chunk(examples, size))
}
