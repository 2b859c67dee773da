// Package english cuts English text into tokens, tags and parses them with a model that is embedded
// in the program, and gives each token its lemma and word class.
package english

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/matrix"
	"github.com/phrasemill/phrasemill/internal/lang/spanparser"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/syntax"
)

// embeddedFile is made by recipe/build.sh.
//
//go:embed english.parser
var embeddedFile []byte

var embedded = sync.OnceValues(func() (parse.Parser, error) { return load(embeddedFile) })

// NewParser returns the embedded parser. All calls share one copy of its model.
func NewParser() (parse.Parser, error) { return embedded() }

// LoadParser returns the parser in a file that 'phrasemill parser train' wrote.
func LoadParser(path string) (parse.Parser, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, fault.Inputf("%w", err)
	}
	p, err := load(file)
	if err != nil {
		return nil, fault.Inputf("%s: %w", path, err)
	}
	return p, nil
}

type parser struct {
	model       *spanparser.Model
	fingerprint func() string
}

func load(file []byte) (parse.Parser, error) {
	model, err := spanparser.Load(file)
	if err != nil {
		return nil, err
	}
	return parser{model, sync.OnceValue(func() string {
		sum := sha256.Sum256(file)
		name := fmt.Sprintf("native-%d-%x", spanparser.Revision, sum[:8])
		if !matrix.Fused() {
			name += "-unfused"
		}
		return name
	})}, nil
}

func (p parser) Fingerprint() string { return p.fingerprint() }

func (p parser) Parse(ctx context.Context, sentences [][]string) ([]*syntax.Tree, error) {
	for i, words := range sentences {
		if err := parse.CheckLength(len(words)); err != nil {
			return nil, fault.Inputf("sentence %d: %w", i+1, err)
		}
		if slices.Contains(words, "") {
			return nil, fault.Inputf("sentence %d has an empty token", i+1)
		}
	}
	return p.model.Parse(ctx, sentences)
}
