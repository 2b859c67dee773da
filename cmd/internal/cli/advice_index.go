package cli

import "github.com/phrasemill/phrasemill/internal/fault"

// indexFlagNames gives the flags of the settings of index, parse, keywords and synonyms.
var indexFlagNames = map[fault.Setting]string{
	"index.Options.Parser":        "--parser corenlp",
	"corenlp.Config.URL":          "--corenlp-url",
	"pipeline.Config.Thesaurus":   "--thesaurus",
	`pipeline.Config.Lang = "zh"`: "--lang zh",
}
