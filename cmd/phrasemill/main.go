// Command phrasemill turns paraphrase corpora into training shards and an index of syntactic
// exemplars.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/release"
)

// commands holds a constructor for each command. A command's file adds its own in init.
var commands []func() *cobra.Command

func main() {
	os.Exit(run())
}

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// After the first signal a second one ends the process at once.
	context.AfterFunc(ctx, stop)

	root := &cobra.Command{
		Use:           "phrasemill",
		Short:         "Prepare paraphrase corpora for controllable generation",
		Version:       release.Version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().Bool("json", false, "print results as JSON")
	for _, command := range commands {
		root.AddCommand(command())
	}
	// Whatever goes wrong before a command starts is wrong usage.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}

	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case !started:
		err = fault.Inputf("%w\nSee '%s --help'", err, cmd.CommandPath())
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		err = errors.New("interrupted")
	}
	fmt.Fprintln(os.Stderr, "phrasemill:", err)
	if wantsJSON(cmd) {
		// Standard error has the message already, should this write fail.
		_ = printJSON(os.Stdout, map[string]any{"error": err.Error(), "status": fault.Status(err)})
	}
	return fault.Status(err)
}
