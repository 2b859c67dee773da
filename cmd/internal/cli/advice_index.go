package cli

import "github.com/phrasemill/phrasemill/internal/fault"

// indexFlagNames gives the flags of the settings of index, parse, keywords and synonyms.
var indexFlagNames = map[fault.Setting]string{}
