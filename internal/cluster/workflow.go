package cluster

import (
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/phrasemill/phrasemill/internal/cluster/remote"
)

// These are the names under which workers register. A worker of another version must still be able to refuse a task, so
// the names and the payloads do not change.
const (
	roundWorkflow = "phrasemill.round"
	spanWorkflow  = "phrasemill.span"
	taskActivity  = "phrasemill.task"
	progressQuery = "progress"
)

// A workflow may have 2,000 pending activities and 51,200 events, and an activity takes up to 6. So a step's tasks
// are in spans, each a child workflow, of which a window run at once. A payload names files, and holds none.
const (
	spanTasks = 200
	window    = 8
)

// A task whose worker falls silent for heartbeatTimeout goes to another.
const (
	heartbeatInterval = 2 * time.Second
	heartbeatTimeout  = 15 * time.Second
	taskTimeout       = 24 * time.Hour
	attempts          = 10
)

// span is the tasks of a stage from one number up to another.
type span struct {
	Job      remote.Job
	Stage    string
	From, To int
}

// stepProgress counts the spans that are over, and names the others' workflows.
type stepProgress struct {
	remote.Status
	Running []string
}

func runRound(ctx workflow.Context, job remote.Job, phases [][]remote.Step) ([]*stepProgress, error) {
	var steps []*stepProgress
	answer := func() ([]*stepProgress, error) { return steps, nil }
	if err := workflow.SetQueryHandler(ctx, progressQuery, answer); err != nil {
		return nil, err
	}
	for _, phase := range phases {
		var failure error
		left := len(phase)
		for _, step := range phase {
			progress := &stepProgress{Status: remote.Status{Step: step}}
			steps = append(steps, progress)
			workflow.Go(ctx, func(ctx workflow.Context) {
				if err := runStep(ctx, job, progress); err != nil && failure == nil {
					failure = err
				}
				left--
			})
		}
		// Temporal ends the children that are still running with their parent.
		if err := workflow.Await(ctx, func() bool { return left == 0 || failure != nil }); err != nil {
			return nil, err
		}
		if failure != nil {
			return nil, failure
		}
	}
	return steps, nil
}

func runStep(ctx workflow.Context, job remote.Job, step *stepProgress) (err error) {
	start := workflow.Now(ctx)
	children := workflow.NewSelector(ctx)
	for from := 0; err == nil && step.Done < step.Tasks; {
		if from == step.Tasks || len(step.Running) == window {
			children.Select(ctx)
			continue
		}
		s := span{job, step.Stage, from, min(from+spanTasks, step.Tasks)}
		id := fmt.Sprintf("%s %s %d", workflow.GetInfo(ctx).WorkflowExecution.RunID, s.Stage, s.From)
		named := workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{WorkflowID: id})
		children.AddFuture(workflow.ExecuteChildWorkflow(named, spanWorkflow, s), func(result workflow.Future) {
			err = result.Get(ctx, nil)
			step.Done += s.To - s.From
			step.Running = slices.DeleteFunc(step.Running, func(other string) bool { return other == id })
		})
		step.Running = append(step.Running, id)
		from = s.To
	}
	step.Over = err == nil
	step.Seconds = workflow.Now(ctx).Sub(start).Seconds()
	return err
}

func runSpan(ctx workflow.Context, s span) (err error) {
	done := 0
	if err := workflow.SetQueryHandler(ctx, progressQuery, func() (int, error) { return done, nil }); err != nil {
		return err
	}
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: taskTimeout,
		HeartbeatTimeout:    heartbeatTimeout,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: attempts, MaximumInterval: time.Minute},
	})
	tasks := workflow.NewSelector(ctx)
	for n := s.From; n < s.To; n++ {
		task := workflow.ExecuteActivity(ctx, taskActivity, remote.Task{Job: s.Job, Stage: s.Stage, Number: n})
		tasks.AddFuture(task, func(result workflow.Future) { err = result.Get(ctx, nil) })
	}
	for ; done < s.To-s.From && err == nil; done++ {
		tasks.Select(ctx)
	}
	return err
}
