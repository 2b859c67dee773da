package pipeline

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"path"

	"github.com/phrasemill/phrasemill/internal/builds/inspect"
	"github.com/phrasemill/phrasemill/internal/cluster/remote"
	"github.com/phrasemill/phrasemill/internal/progress"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/sse"
)

// round has the workers run some stages, and shows their progress.
func (s *submission) round(ctx context.Context, phases [][]remote.Step) error {
	job := remote.Job{Program: program(), Location: s.target.Store.Location(), Folder: s.files.folder, Name: "job-" + rand.Text()}
	s.job.Chunks = describeChunks(s.chunks)
	if err := s.files.putValue(job.Name, s.job); err != nil {
		return err
	}
	_, kept := s.keptChunks()
	rows := map[string]int64{
		stageParse: rowsOf(s.chunks), stageScreen: rowsOf(s.chunks), stageCount: s.manifest.Counts.Kept,
		methodKeyBERT: kept, stageExemplars: kept, stageAssemble: kept,
	}
	type shown struct {
		bar  *progress.Task
		rows int64
		over bool
	}
	stages := map[string]*shown{}
	return s.target.Cluster.Run(ctx, job, phases, func(steps []remote.Status) {
		for _, step := range steps {
			total, stage := rows[step.Stage], stages[step.Stage]
			if stage == nil {
				stage = new(shown)
				if stages[step.Stage] = stage; total > 0 {
					stage.bar = s.log.Start(step.Stage, "rows", total)
				}
			}
			if stage.over || step.Tasks == 0 {
				continue
			}
			// Tasks are about equal.
			done := max(stage.rows, total*int64(step.Done)/int64(step.Tasks))
			stage.bar.Add(int(done - stage.rows))
			if stage.rows, stage.over = done, step.Over; step.Over {
				stage.bar.DoneIn(step.Seconds)
				s.tally.add(step.Stage, func(s *Stage) { s.Seconds, s.Computed, s.Cached = step.Seconds, step.Computed, step.Cached })
			}
		}
	})
}

// uploadPool makes the parts of the dictionary from --exemplars, which the workers need not reach.
func (s *submission) uploadPool(ctx context.Context) (err error) {
	if s.heldOut, err = s.heldOutSentences(ctx); err != nil {
		return err
	}
	var part encoder
	var putErr error
	entries, size := 0, cmp.Or(s.target.Sizes.PartitionRows, partSentences)
	s.job.Parts = 0
	end := func() {
		if putErr == nil {
			putErr = s.files.put(s.partName(s.job.Parts), part)
		}
		s.job.Parts, part = s.job.Parts+1, part[:0]
	}
	err = s.drawOnPool(ctx, func(e sse.Entry) {
		part.entry(e)
		if entries++; entries%size == 0 {
			end()
		}
	})
	end()
	return errors.Join(err, putErr)
}

// collect moves what the workers have made into the new build.
func (s *submission) collect(ctx context.Context) error {
	if err := s.loadFrequencies(ctx); err != nil {
		return err
	}
	if err := s.writeFrequencies(); err != nil {
		return err
	}
	m, store := &s.manifest, s.target.Store
	lists := []string{s.stagedName(stageIndex, 0)}
	for n := range s.shardTasks() {
		lists = append(lists, s.stagedName(stageAssemble, n))
	}
	var moves [][2]string
	err := inOrder(ctx, transfers, lists, func(_ context.Context, name string) (made staged, err error) {
		err = s.files.getValue(name, &made)
		return made, err
	}, func(_ string, made staged) error {
		m.Shards, m.Files, m.Index = append(m.Shards, made.Shards...), append(m.Files, made.Files...), cmp.Or(m.Index, made.Index)
		if made.Folder == s.job.Build {
			return nil
		}
		for _, file := range inspect.Files(&shard.Manifest{Shards: made.Shards, Files: made.Files}) {
			moves = append(moves, [2]string{path.Join(made.Folder, file.Path), path.Join(s.job.Build, file.Path)})
		}
		return nil
	})
	if err != nil {
		return err
	}
	return each(ctx, transfers, moves, func(ctx context.Context, move [2]string) error { return store.Move(ctx, move[0], move[1]) })
}
