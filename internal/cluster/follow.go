package cluster

import (
	"context"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/phrasemill/phrasemill/internal/remote"
)

// follow reports a round's progress until ctx ends. Workers answer the queries, so a query that gets no
// answer is the time to look for them.
func (c *Client) follow(ctx context.Context, run client.WorkflowRun, watch func([]remote.Status)) {
	said := ""
	for {
		var steps []stepProgress
		trouble := ""
		if c.query(ctx, run.GetID(), run.GetRunID(), &steps) {
			watch(c.statuses(ctx, steps))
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
			if done := 0; c.query(ctx, id, "", &done) {
				statuses[i].Done += done
			}
		}
	}
	return statuses
}

func (c *Client) diagnose(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, quietTime)
	defer cancel()
	if _, err := c.temporal.DescribeTaskQueue(ctx, c.config.Queue, enums.TASK_QUEUE_TYPE_WORKFLOW); err != nil {
		return "waiting for the Temporal server at " + c.config.Address
	}
	return "waiting for a worker on the task queue " + c.config.Queue + ": 'phrasemill-cluster worker' starts one"
}
