package cluster

import (
	"context"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/phrasemill/phrasemill/internal/cluster/remote"
)

// follow reports a round's progress until ctx ends. Workers answer the queries, so a query that gets no
// answer is the time to look for them.
func (c *Client) follow(ctx context.Context, run client.WorkflowRun, watch func([]remote.Status)) {
	said := ""
	looked := time.Now()
	warned := map[string]bool{}
	for {
		var steps []stepProgress
		trouble := ""
		if c.query(ctx, run.GetID(), run.GetRunID(), &steps) {
			watch(c.statuses(ctx, steps))
			if time.Since(looked) > quietTime {
				c.warnOfRetries(ctx, steps, warned)
				looked = time.Now()
			}
		} else {
			trouble = c.diagnose(ctx)
		}
		if trouble != "" && trouble != said && ctx.Err() == nil {
			c.config.Log.Printf("%s", trouble)
		}
		said = trouble
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollInterval):
		}
	}
}

func (c *Client) query(ctx context.Context, id, runID string, answer any) bool {
	ctx, cancel := context.WithTimeout(ctx, quietTime)
	defer cancel()
	value, err := c.temporal.QueryWorkflow(ctx, id, runID, progressQuery)
	return err == nil && value.Get(answer) == nil
}

// statuses adds what the running spans have done.
func (c *Client) statuses(ctx context.Context, steps []stepProgress) []remote.Status {
	statuses := make([]remote.Status, len(steps))
	for i, step := range steps {
		statuses[i] = step.Status
		for _, id := range step.Running {
			done := 0
			if c.query(ctx, id, "", &done) {
				statuses[i].Done += done
			}
		}
	}
	return statuses
}

// warnOfRetries gives one failure of each stage, since a task takes minutes to use up its attempts.
func (c *Client) warnOfRetries(ctx context.Context, steps []stepProgress, warned map[string]bool) {
	ctx, cancel := context.WithTimeout(ctx, quietTime)
	defer cancel()
	for _, step := range steps {
		for i := 0; i < len(step.Running) && !warned[step.Stage]; i++ {
			running, err := c.temporal.DescribeWorkflow(ctx, step.Running[i], "")
			if err != nil {
				continue
			}
			for _, task := range running.RawResponse.GetPendingActivities() {
				if failure := task.GetLastFailure(); failure.GetApplicationFailureInfo() != nil {
					c.config.Log.Printf("warning: %s; the task is tried again", failure.GetMessage())
					warned[step.Stage] = true
					break
				}
			}
		}
	}
}

func (c *Client) diagnose(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, quietTime)
	defer cancel()
	if _, err := c.temporal.DescribeTaskQueue(ctx, c.config.Queue, enums.TASK_QUEUE_TYPE_WORKFLOW); err != nil {
		return "waiting for the Temporal server at " + c.config.Address
	}
	return "waiting for a worker on the task queue " + c.config.Queue + ": 'phrasemill-cluster worker' starts one"
}
