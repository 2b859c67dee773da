package ingest

import (
	"math"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// Options say what Open cannot find out, or overrule what it would. The zero value detects all.
type Options struct {
	// Columns gives columns their roles, by position ("source,-,target") or by name or number
	// ("source=question1,target=5"). The roles are source, target, exemplar, label, score,
	// source_tree and target_tree, and target may be given several times. A file of sentences that
	// paraphrase each other in groups has the roles group and sentence instead of source and target.
	Columns string

	// HeldOut marks a development or test input that shares Columns and MinScore with the training
	// inputs. Its own header then counts for more than positions, and it may lack their columns.
	HeldOut bool

	// MinScore, if set, is the lowest score of a paraphrase.
	MinScore *float64

	// Encoding names a text encoding, such as "gbk".
	Encoding string

	// Delimiter is one ASCII character, or "tab".
	Delimiter string

	// Quoting is "csv" if quotes enclose fields, and "none" if they are text.
	Quoting string

	// Sheet names the sheet to read in a workbook.
	Sheet string

	// GroupPairs says of how many pairs a sentence in a group is the source. With "one", the default, its target is
	// the group's next sentence. With "all" it is paired with each of the others.
	GroupPairs string

	// StripInstruction is taken off the start or the end of each source that has it, such as a user's turn in a chat.
	StripInstruction string

	// KeepColumns lists, with commas between them, the names or numbers of the columns that go into Row.Metadata.
	// Those that an input lacks are left out, with a note.
	KeepColumns string
}

// These are the options as errors name them.
const (
	columnsOption     fault.Setting = "ingest.Options.Columns"
	minScoreOption    fault.Setting = "ingest.Options.MinScore"
	encodingOption    fault.Setting = "ingest.Options.Encoding"
	delimiterOption   fault.Setting = "ingest.Options.Delimiter"
	quotingOption     fault.Setting = "ingest.Options.Quoting"
	sheetOption       fault.Setting = "ingest.Options.Sheet"
	groupPairsOption  fault.Setting = "ingest.Options.GroupPairs"
	keepColumnsOption fault.Setting = "ingest.Options.KeepColumns"
)

func (o Options) check() error {
	if o.MinScore != nil && math.IsNaN(*o.MinScore) {
		return fault.Inputf("%s must be a number", minScoreOption)
	}
	if o.Quoting != "" && o.Quoting != quotingCSV && o.Quoting != quotingNone {
		return fault.Inputf("%s is %q; it takes csv or none", quotingOption, o.Quoting)
	}
	if o.GroupPairs != "" && o.GroupPairs != groupPairsOne && o.GroupPairs != groupPairsAll {
		return fault.Inputf("%s is %q; it takes one or all", groupPairsOption, o.GroupPairs)
	}
	if _, err := parseDelimiter(o.Delimiter); err != nil {
		return err
	}
	_, err := namedCharset(o.Encoding)
	return err
}
