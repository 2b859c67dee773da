package cli

import (
	"maps"

	"github.com/phrasemill/phrasemill/internal/builds/reasons"
	"github.com/phrasemill/phrasemill/internal/fault"
)

// Message returns an error as a user of the command line should read it. A package names its settings as a Go
// program sets them, and here each becomes the flag that sets it.
func Message(err error) string { return fault.Reword(err, flagNames()) }

// flagNames joins the tables of the files advice_*.go, and adds the filters' gates.
func flagNames() map[fault.Setting]string {
	flags := map[fault.Setting]string{}
	maps.Copy(flags, ingestFlagNames)
	maps.Copy(flags, prepareFlagNames)
	maps.Copy(flags, indexFlagNames)
	maps.Copy(flags, modelFlagNames)
	maps.Copy(flags, augmentFlagNames)
	for _, reason := range reasons.Optional() {
		flags[reason.Gate()] = "--" + gateFlag(reason)
	}
	return flags
}
