// Package english cuts English text into tokens, tags and parses them with a model that is embedded
// in the program, and gives each token its lemma and word class.
package english

import (
	_ "embed"
	"os"
	"sync"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/spanparser"
	"github.com/phrasemill/phrasemill/parse"
)

// embeddedFile is made by recipe/build.sh.
//
//go:embed english.parser
var embeddedFile []byte

var embedded = sync.OnceValues(func() (parse.Parser, error) { return spanparser.Load(embeddedFile) })

// NewParser returns the embedded parser. All calls share one copy of its model. Words that make
// several sentences get one root, with a child for each.
func NewParser() (parse.Parser, error) { return embedded() }

// LoadParser returns the parser in a file that 'phrasemill parser train' wrote.
func LoadParser(path string) (parse.Parser, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, fault.Inputf("%w", err)
	}
	p, err := spanparser.Load(file)
	if err != nil {
		return nil, fault.Inputf("%s: %w", path, err)
	}
	return p, nil
}
