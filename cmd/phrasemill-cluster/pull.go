package main

import (
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/cmd/internal/cli"
	"github.com/phrasemill/phrasemill/internal/builds/outdir"
	"github.com/phrasemill/phrasemill/internal/cluster/blobstore"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/progress"
)

func pullCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pull URL -o DIR",
		Short: "Bring a bucket's current build to a local folder",
		Long: `Download the current build, check its hashes, and publish it as DIR/current, where 'phrasemill serve' and
'phrasemill train' find it. It downloads nothing if DIR has the build whole, and needs no Temporal server.`,
		Example: "  phrasemill-cluster pull s3://corpora/paranmt -o out",
		Args:    cobra.ExactArgs(1),
	}
	output := cmd.Flags().StringP("output", "o", "", "the output folder `DIR`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *output == "" || blobstore.IsURL(*output) {
			return fault.Inputf("name a local folder with -o")
		}
		bucket, err := blobstore.OpenBucket(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		pulled, err := blobstore.Pull(cmd.Context(), bucket, outdir.Dir(*output), progress.New(cmd.ErrOrStderr()))
		if err != nil {
			return err
		}
		if cli.WantsJSON(cmd) {
			return cli.PrintJSON(cmd.OutOrStdout(), pulled)
		}
		var p cli.Page
		if pulled.Unchanged {
			p.Linef("Nothing has changed, so %s is still the current build.", pulled.Dir)
		} else {
			size := humanize.IBytes(uint64(pulled.Bytes))
			p.Linef("Downloaded %s, and published %s as the current build.", size, pulled.Dir)
		}
		return p.Print(cmd)
	}
	return cmd
}
