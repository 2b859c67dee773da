// Command phrasemill turns paraphrase corpora into training shards and an index of syntactic
// exemplars.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/cmd/internal/cli"
)

// commands holds a constructor for each command. A command's file adds its own in init.
var commands []func() *cobra.Command

func main() {
	os.Exit(cli.Run(rootCommand()))
}

func rootCommand() *cobra.Command {
	root := cli.Root("phrasemill", "Prepare paraphrase corpora for controllable generation")
	for _, command := range commands {
		root.AddCommand(command())
	}
	return root
}

// page is a result for people to read. A command's file adds the methods that print its own parts.
type page struct {
	cli.Page
}
