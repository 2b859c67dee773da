// Command phrasemill-cluster runs 'phrasemill prepare' on many machines with Temporal.
package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/cmd/internal/cli"
	"github.com/phrasemill/phrasemill/internal/cluster"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/progress"
)

func main() {
	os.Exit(cli.Run(rootCommand()))
}

func rootCommand() *cobra.Command {
	root := cli.Root("phrasemill-cluster", "Prepare paraphrase corpora on many machines with Temporal")
	server := new(serverFlags)
	flags := root.PersistentFlags()
	flags.StringVar(&server.Address, "temporal", "", "`HOST:PORT` of the Temporal server")
	flags.StringVar(&server.Namespace, "namespace", "default", "`name` of the Temporal namespace")
	flags.StringVar(&server.Queue, "task-queue", "phrasemill", "`name` of the queue that a job shares with its workers")
	root.AddCommand(workerCommand(server), prepareCommand(server), pullCommand())
	return root
}

type serverFlags cluster.Config

func (f *serverFlags) dial(ctx context.Context, log *progress.Log) (*cluster.Client, error) {
	switch {
	case f.Address == "":
		return nil, fault.Inputf("name the Temporal server, such as --temporal 127.0.0.1:7233")
	case f.Namespace == "" || f.Queue == "":
		return nil, fault.Inputf("--namespace and --task-queue must not be empty")
	}
	f.Log = log
	return cluster.Dial(ctx, cluster.Config(*f))
}
