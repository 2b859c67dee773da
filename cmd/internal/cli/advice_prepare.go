package cli

import "github.com/phrasemill/phrasemill/internal/fault"

// prepareFlagNames gives the flags of the settings of pipeline.
var prepareFlagNames = map[fault.Setting]string{}
