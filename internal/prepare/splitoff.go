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
// Every parsed pair is placed, even one that a filter will drop. So a change of filters moves no row. A reversed pair
// is not placed: it goes to training unless its sentences are held out.
func (s *screening) splitOff(ctx context.Context, w *Workspace) error {
	s.splitter = split.New(split.Config{
		DevShare: s.config.DevShare, TestShare: s.config.TestShare, Seed: s.config.Rule.Seed,
	})
	s.settled = map[rowNumber]verdict{}
	s.splitOffRows = map[string]int{}
	bar := StartProgress(w.Log, "split", everyChunk(w))
	input := -1
	placeChunk := func(c *chunk, rows []candidate) error {
		for i := range rows {
			row := &rows[i]
			if !row.exempt && !row.reversed && row.problem == "" {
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
				v := s.judge(row)
				s.settled[rowNumber{c, i}] = v
				if !row.exempt {
					s.splitOffRows[v.split]++
				}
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

// reservedSide returns the cause if a training row has a sentence that the splitter keeps out of training.
func (s *screening) reservedSide(row *candidate) string {
	if s.splitter == nil || row.split != shard.Train {
		return ""
	}
	for i, side := range row.sides() {
		if s.splitter.Reserved(side.identity) {
			return "the " + sideNames[i] + " is a sentence of a held-out cluster"
		}
	}
	return ""
}

// warnOfShortSplits tells of a split that got far less than its share of the kept rows.
func (s *screening) warnOfShortSplits(counts shard.Counts, warn warner) {
	kept := counts.Kept + counts.SplitOff
	if s.config.BothDirections {
		// The shares are of the pairs as they were read.
		kept -= counts.Kept / 2
	}
	check := func(split string, share float64) {
		got := s.splitOffRows[split]
		if float64(got) < 0.75*share*float64(kept) {
			warn("--%s-share %g gave only %d of %d rows: the corpus is small, or its clusters are large",
				split, share, got, kept)
		}
	}
	check(shard.Dev, s.config.DevShare)
	check(shard.Test, s.config.TestShare)
}
