package cli

import (
	"github.com/spf13/pflag"

	"github.com/phrasemill/phrasemill/ingest"
)

// addLayoutFlags adds the flags for corpora that do not have one pair a row.
func addLayoutFlags(flags *pflag.FlagSet, options *ingest.Options) {
	flags.StringVar(&options.GroupPairs, "group-pairs", "",
		"`pairs` of which a sentence in a group is the source: one or all (default: one)")
	flags.StringVar(&options.StripInstruction, "strip-instruction", "",
		"`TEXT` to take off the start or the end of each source, such as the instruction in a chat")
}
