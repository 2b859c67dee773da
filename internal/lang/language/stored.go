package language

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/phrasemill/phrasemill/internal/lang/spanparser"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/parse/english"
)

// firstModel is the embedded parser of the first release. Keys from two parsers cannot be compared, so the indexes
// and models that were made with it still need it.
//
//go:embed first.parser
var firstModel []byte

var firstParser = sync.OnceValues(func() (parse.Parser, error) { return spanparser.Load(firstModel) })

// IsFirstParser reports whether a fingerprint is that of the first release's embedded parser.
func IsFirstParser(fingerprint string) bool {
	return strings.TrimSuffix(fingerprint, spanparser.Unfused) == "native-1-bca1b40d307c6136"
}

// AnalyserFor returns the analyser for sentences that meet something stored, given the fingerprint of the parser that
// made it. If that was the first release's, and the chosen parser is nil or today's embedded one, the analyser has the
// first release's too. Otherwise it is Analyser's.
func (l Language) AnalyserFor(stored string, chosen parse.Parser) (*Analyser, error) {
	if l == Chinese || !IsFirstParser(stored) {
		return l.Analyser(chosen)
	}
	if chosen != nil {
		embedded, err := english.NewParser()
		if err != nil {
			return nil, err
		}
		if chosen.Fingerprint() != embedded.Fingerprint() {
			return l.Analyser(chosen)
		}
	}
	first, err := firstParser()
	if err != nil {
		return nil, err
	}
	return l.Analyser(first)
}
