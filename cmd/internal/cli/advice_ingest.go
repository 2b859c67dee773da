package cli

import "github.com/phrasemill/phrasemill/internal/fault"

// ingestFlagNames gives the flags of the settings of ingest.
var ingestFlagNames = map[fault.Setting]string{
	"ingest.Options.Columns":     "--columns",
	"ingest.Options.MinScore":    "--min-score",
	"ingest.Options.Encoding":    "--encoding",
	"ingest.Options.Delimiter":   "--delimiter",
	"ingest.Options.Quoting":     "--quoting",
	"ingest.Options.Sheet":       "--sheet",
	"ingest.Options.GroupPairs":  "--group-pairs",
	"ingest.Options.KeepColumns": "--keep-columns",
	"the text column's name":     "--text-column",
}
