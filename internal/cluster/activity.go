package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/phrasemill/phrasemill/internal/cluster/remote"
	"github.com/phrasemill/phrasemill/internal/fault"
)

// These are the types of a task's error. Only the first is tried again.
const (
	plainFailure = "failure"
	inputFailure = "input"
	refusal      = "refusal"
)

// drainTime is how long a stopping worker lets its tasks go on.
const drainTime = 20 * time.Second

// Work runs up to slots tasks at once, until ctx ends.
func (c *Client) Work(ctx context.Context, tasks remote.Worker, slots int) error {
	fatal := make(chan error, 1)
	w := worker.New(c.temporal, c.config.Queue, worker.Options{
		MaxConcurrentActivityExecutionSize: slots,
		MaxHeartbeatThrottleInterval:       heartbeatInterval,
		WorkerStopTimeout:                  drainTime,
		// Else a span's first tasks all go to the worker that scheduled them.
		DisableEagerActivities: true,
		OnFatalError: func(err error) {
			select {
			case fatal <- err:
			default:
			}
		},
	})
	host, _ := os.Hostname()
	name := fmt.Sprintf("the worker on %s, process %d", host, os.Getpid())
	w.RegisterWorkflowWithOptions(runRound, workflow.RegisterOptions{Name: roundWorkflow})
	w.RegisterWorkflowWithOptions(runSpan, workflow.RegisterOptions{Name: spanWorkflow})
	do := func(ctx context.Context, task remote.Task) error { return c.do(ctx, tasks, task, name) }
	w.RegisterActivityWithOptions(do, activity.RegisterOptions{Name: taskActivity})
	if err := w.Start(); err != nil {
		return fmt.Errorf("starting the worker: %w", err)
	}
	defer w.Stop()
	c.config.Log.Printf("taking up to %d tasks at once from the queue %s at %s",
		slots, c.config.Queue, c.config.Address)
	select {
	case <-ctx.Done():
		return nil
	case err := <-fatal:
		return fmt.Errorf("the worker has stopped: %w", err)
	}
}

func (c *Client) do(ctx context.Context, tasks remote.Worker, task remote.Task, name string) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go beat(ctx)
	start := time.Now()
	err := tasks.Do(ctx, task)
	if err == nil {
		c.config.Log.Printf("%s %d: done in %.1fs", task.Stage, task.Number, time.Since(start).Seconds())
		return nil
	}
	c.config.Log.Printf("%s %d: %v", task.Stage, task.Number, err)
	message := fmt.Sprintf("%s: %s: %v", task.Stage, name, err)
	switch {
	case errors.Is(err, remote.ErrRefused):
		return temporal.NewNonRetryableApplicationError(message, refusal, nil)
	case fault.Status(err) == fault.StatusInput:
		return temporal.NewNonRetryableApplicationError(message, inputFailure, nil)
	}
	return temporal.NewApplicationError(message, plainFailure)
}

// beat tells Temporal that the task is alive. The answer ends its context if the job is over.
func beat(ctx context.Context) {
	for ticks := time.Tick(heartbeatInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			activity.RecordHeartbeat(ctx)
		}
	}
}
