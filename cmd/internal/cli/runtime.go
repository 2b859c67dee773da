package cli

import (
	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/internal/nn/ort"
	"github.com/phrasemill/phrasemill/internal/nn/ortlib"
)

// RuntimeFlags adds the flags of a command that runs neural models, and returns what they fill in.
func RuntimeFlags(cmd *cobra.Command) *ort.Options {
	var options ort.Options
	cmd.Flags().StringVar(&options.Device, "device", "cpu", "`device` for neural models: cpu or cuda")
	cmd.Flags().StringVar(&options.Library, "onnxruntime", "",
		"`path` of the ONNX Runtime library or its folder (default $"+ortlib.Variable+", else found or fetched)")
	return &options
}
