package cli

import "github.com/phrasemill/phrasemill/internal/fault"

// indexFlagNames gives the flags of the settings of index, shard, parse, keywords and synonyms.
var indexFlagNames = map[fault.Setting]string{
	"index.Options.Parser":        "--parser corenlp",
	"pipeline.Prepare":            "phrasemill prepare -o",
	"pipeline.Prepare into":       "phrasemill prepare INPUT -o",
	"corenlp.Config.URL":          "--corenlp-url",
	"pipeline.Config.Thesaurus":   "--thesaurus",
	`pipeline.Config.Lang = "zh"`: "--lang zh",
}
