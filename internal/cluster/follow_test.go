//go:build cluster

package cluster_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/phrasemill/phrasemill/internal/cluster"
	"github.com/phrasemill/phrasemill/internal/cluster/remote"
	"github.com/phrasemill/phrasemill/internal/progress"
	"github.com/phrasemill/phrasemill/internal/testutil/clustertest"
	"github.com/phrasemill/phrasemill/internal/testutil/sharedtest"
)

type failingWorker struct{}

func (failingWorker) Do(context.Context, remote.Task) error {
	return errors.New("the folder is not mounted")
}

// untilWarned is a log that ends a run at the failingWorker's warning.
type untilWarned context.CancelFunc

func (cancel untilWarned) Write(line []byte) (int, error) {
	if strings.Contains(string(line), "the folder is not mounted; the task is tried again") {
		cancel()
	}
	return len(line), nil
}

func TestARunSaysWhyATaskIsTriedAgain(t *testing.T) {
	server, err := clustertest.Temporal(t.Context(), sharedtest.Repository(t), t.TempDir())
	must(t, err)
	defer server.Kill()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	c, err := cluster.Dial(ctx, cluster.Config{Address: server.Address, Namespace: "default", Queue: "test", Log: progress.New(untilWarned(cancel))})
	must(t, err)
	defer c.Close()
	stopped := make(chan error)
	go func() { stopped <- c.Work(ctx, failingWorker{}, 1) }()
	if err := c.Run(ctx, remote.Job{}, [][]remote.Step{{{Stage: "parse", Tasks: 2}}}, func([]remote.Status) {}); !errors.Is(err, context.Canceled) {
		t.Errorf("no warning came: %v", err)
	}
	cancel()
	must(t, <-stopped)
}
