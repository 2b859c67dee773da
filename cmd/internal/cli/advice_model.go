package cli

import "github.com/phrasemill/phrasemill/internal/fault"

// modelFlagNames gives the flags of the settings of train, generate and the neural runtime.
var modelFlagNames = map[fault.Setting]string{}
