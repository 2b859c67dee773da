package cli

import (
	"encoding/json"
	"io"

	"github.com/spf13/cobra"
)

// WantsJSON reports whether --json was given.
func WantsJSON(cmd *cobra.Command) bool {
	on, err := cmd.Flags().GetBool("json")
	return err == nil && on
}

// PrintJSON writes v as one line of JSON.
func PrintJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}
