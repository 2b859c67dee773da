package cli

import "github.com/phrasemill/phrasemill/internal/fault"

// ingestFlagNames gives the flags of the settings of ingest.
var ingestFlagNames = map[fault.Setting]string{}
