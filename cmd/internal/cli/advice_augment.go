package cli

import "github.com/phrasemill/phrasemill/internal/fault"

// augmentFlagNames gives the flags of the settings of augment.
var augmentFlagNames = map[fault.Setting]string{
	"augment.Options.Model":         "--model",
	"augment.Options.Prompt":        "--prompt",
	"augment.Options.Endpoint":      "--endpoint",
	"augment.Options.EndpointModel": "--endpoint-model",
	"augment.Options.Concurrency":   "--concurrency",
	"augment.Settings.N":            "-n",
	"augment.Settings.Protect":      "--protect",
	"augment.Settings.MinMeaning":   "--min-meaning",
	"augment.Config.LabelColumn":    "--label-column",
}
