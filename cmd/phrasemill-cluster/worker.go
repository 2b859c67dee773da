package main

import (
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/cmd/internal/cli"
	"github.com/phrasemill/phrasemill/internal/cluster/blobstore"
	"github.com/phrasemill/phrasemill/internal/cluster/remote"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/progress"
	"github.com/phrasemill/phrasemill/pipeline"
)

func workerCommand(server *serverFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Run the tasks of jobs until stopped",
		Long: `Take tasks from Temporal and run them. Start one worker on each machine, with the parser flags of the
jobs. It takes all other settings from the job, and refuses one whose version or models are not its own.`,
		Example: "  phrasemill-cluster --temporal temporal:7233 worker --scratch /var/tmp",
		Args:    cobra.NoArgs,
	}
	options := remote.WorkerOptions{Open: blobstore.Open}
	cores := cmd.Flags().Int("workers", 0, "cores to use (default: all)")
	cmd.Flags().StringVar(&options.Scratch, "scratch", "", "a local `DIR` for the dictionary's sentences and the index (default: $TMPDIR)")
	parser, neural := cli.AddParserFlags(cmd), cli.RuntimeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if *cores < 0 {
			return fault.Inputf("--workers is %d; it must be 0 or more", *cores)
		} else if *cores > 0 {
			runtime.GOMAXPROCS(min(*cores, runtime.NumCPU()))
		}
		if info, err := os.Stat(options.Scratch); options.Scratch != "" && (err != nil || !info.IsDir()) {
			return fault.Inputf("--scratch %s is not a folder", options.Scratch)
		}
		var config pipeline.Config
		config.KeyBERT.Device, config.KeyBERT.Library, config.KeyBERT.Log = neural.Device, neural.Library, cmd.ErrOrStderr()
		if config.Parser, err = parser.OpenIfNamed(cmd.Context()); err != nil {
			return err
		}
		client, err := server.dial(cmd.Context(), progress.New(cmd.ErrOrStderr()))
		if err != nil {
			return err
		}
		defer client.Close()
		// The spare task keeps the cores busy while others wait for the server or the store.
		return client.Work(cmd.Context(), pipeline.NewWorker(config, options), max(*cores, runtime.GOMAXPROCS(0))+1)
	}
	return cmd
}
