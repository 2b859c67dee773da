package prepare

import (
	"context"

	"github.com/phrasemill/phrasemill/internal/curate/split"
	"github.com/phrasemill/phrasemill/internal/prepare/parallel"
	"github.com/phrasemill/phrasemill/shard"
)

var splitNames = map[split.Split]string{split.Train: shard.Train, split.Dev: shard.Dev, split.Test: shard.Test}

// splitOff is a pass before the screening. It finds the clusters, and settles every row that is not bound for
// training, since a training row must be compared with the held-out rows that come after it too.
//
// Every parsed pair is placed, even one that a filter will drop. So a change of filters moves no row.
func (s *screening) splitOff(ctx context.Context, w *Workspace) error {
	s.splitter = split.New(split.Config{
		DevShare: s.config.DevShare, TestShare: s.config.TestShare, Seed: s.config.Rule.Seed,
	})
	s.settled = map[rowNumber]verdict{}
	bar := StartProgress(w.Log, "split", everyChunk(w))
	input := -1
	placeChunk := func(c *chunk, rows []candidate) error {
		for i := range rows {
			row := &rows[i]
			if !row.exempt && row.problem == "" {
				if row.input != input {
					s.splitter.StartInput()
					input = row.input
				}
				pair := split.Pair{Source: row.source.identity, Target: row.target.identity, Group: row.group}
				placed, conflict := s.splitter.Place(pair)
				row.split, row.conflict = splitNames[placed], string(conflict)
			}
			if row.split != shard.Train || row.conflict != "" {
				s.judgeAlone(row)
				s.settled[rowNumber{c, i}] = s.judge(row)
			}
		}
		bar.Add(c.Rows)
		return nil
	}
	if err := parallel.InOrder(ctx, w.Config.workers(), w.Job.Chunks, w.candidates, placeChunk); err != nil {
		return err
	}
	bar.Done()
	return nil
}
