//go:build cluster

package cluster_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/phrasemill/phrasemill/internal/cluster"
	"github.com/phrasemill/phrasemill/internal/cluster/blobstore"
	"github.com/phrasemill/phrasemill/internal/cluster/remote"
	"github.com/phrasemill/phrasemill/internal/prepare"
	"github.com/phrasemill/phrasemill/internal/testutil/clustertest"
	"github.com/phrasemill/phrasemill/internal/testutil/sharedtest"
	"github.com/phrasemill/phrasemill/pipeline"
)

var taskRows = flag.Int("task-rows", 45, "chunks for one task; at 1 there are 20,000 tasks, which takes minutes")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTenThousandChunksStayInsideTemporalsLimits(t *testing.T) {
	const chunks = 10000
	server, err := clustertest.Temporal(t.Context(), sharedtest.Repository(t), t.TempDir())
	must(t, err)
	defer server.Kill()
	c, err := cluster.Dial(t.Context(), cluster.Config{Address: server.Address, Namespace: "default", Queue: "test"})
	must(t, err)
	defer c.Close()
	working, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() {
		stopped <- c.Work(working, cluster.NewWorker(prepare.Config{}, remote.WorkerOptions{Open: blobstore.Open}), 8)
	}()
	defer func() {
		stop()
		must(t, <-stopped)
	}()

	var rows strings.Builder
	for i := range chunks {
		fmt.Fprintf(&rows, "Buy %d .\tGet %d .\n", i%100, i/100)
	}
	config := pipeline.DefaultConfig()
	config.Train, config.Output = []string{filepath.Join(t.TempDir(), "train.tsv")}, t.TempDir()
	must(t, os.WriteFile(config.Train[0], []byte(rows.String()), 0o666))
	store, err := blobstore.Open(t.Context(), config.Output)
	must(t, err)
	got, err := cluster.Submit(t.Context(), prepare.Config(config), remote.Target{Store: store, Cluster: c, Sizes: remote.Sizes{ChunkRows: 1, TaskRows: *taskRows}})
	must(t, err)
	if i := slices.IndexFunc(got.Stages, func(s prepare.StageResult) bool { return s.Name == "parse" }); got.Stages[i].Computed != chunks {
		t.Errorf("the stages are %+v", got.Stages)
	}
	config.Output = t.TempDir()
	local, err := pipeline.Prepare(t.Context(), config)
	must(t, err)
	if !slices.Equal(got.Manifest.Shards, local.Manifest.Shards) {
		t.Errorf("the shards are %v, and a local run's %v", got.Manifest.Shards, local.Manifest.Shards)
	}

	temporal, err := client.Dial(client.Options{HostPort: server.Address})
	must(t, err)
	defer temporal.Close()
	var workflows, events, bytes int64
	must(t, server.Await(func() error {
		list, err := temporal.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{PageSize: 1000})
		for _, execution := range list.GetExecutions() {
			if execution.CloseTime == nil {
				return fmt.Errorf("%s is still listed as running", execution.Execution.WorkflowId)
			}
			events, bytes = max(events, execution.HistoryLength), max(bytes, execution.HistorySizeBytes)
		}
		workflows = int64(len(list.GetExecutions()))
		return err
	}))
	t.Logf("%d workflows; the longest history has %d events, and the largest %d bytes", workflows, events, bytes)
	// Temporal warns at 10,240 events and 10 MB, and fails at five times those.
	if events < 600 || events > 2048 || bytes == 0 || bytes > 1<<20 {
		t.Error("no span was full, or a history is too long")
	}
}
