package prepare

import (
	"context"
	"slices"
	"time"

	"github.com/phrasemill/phrasemill/internal/builds/outdir"
	"github.com/phrasemill/phrasemill/internal/prepare/parallel"
	"github.com/phrasemill/phrasemill/internal/progress"
)

// goroutines is the Executor of a local run.
type goroutines struct{}

func (goroutines) Run(ctx context.Context, w *Workspace, draft *outdir.Draft, phases []Phase) ([]Report, error) {
	var reports []Report
	for _, phase := range phases {
		done, err := parallel.Map(ctx, w.Config.workers(), phase, func(ctx context.Context, s Stage) (Report, error) {
			return runPieces(ctx, w, s, draft.Path)
		})
		if err != nil {
			return nil, err
		}
		reports = append(reports, done...)
	}
	return reports, nil
}

func runPieces(ctx context.Context, w *Workspace, stage Stage, dir string) (Report, error) {
	start := time.Now()
	rows := stage.Pieces(w)
	bar := StartProgress(w.Log, stage.Name, rows)

	// Neighbours share sentences, so pieces go in order. Of the last few the longest go first, so that the cores
	// finish together.
	order := parallel.Numbers(len(rows))
	last := order[max(0, len(order)-8*w.Config.workers()):]
	slices.SortStableFunc(last, func(a, b int) int { return rows[b] - rows[a] })

	outputs := make([]Output, len(rows))
	err := parallel.Each(ctx, w.Config.workers(), order, func(ctx context.Context, n int) (err error) {
		outputs[n], err = stage.Work(ctx, w, Piece{Number: n, Dir: dir, Progress: bar})
		return err
	})
	if err != nil {
		return Report{}, err
	}
	bar.Done()
	report := Report{Name: stage.Name, Seconds: time.Since(start).Seconds()}
	for _, output := range outputs {
		report.Add(output)
	}
	return report, nil
}

// StartProgress begins to show the progress of a stage, given the rows of its pieces. It returns nil if they have none.
func StartProgress(log *progress.Log, stage string, rows []int) *progress.Task {
	if Sum(rows) == 0 {
		return nil
	}
	return log.Start(stage, "rows", int64(Sum(rows)))
}

// Sum returns the rows of all pieces.
func Sum(rows []int) int {
	total := 0
	for _, n := range rows {
		total += n
	}
	return total
}
