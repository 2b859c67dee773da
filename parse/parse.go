// Package parse defines what a constituency parser does, and reads trees that were made
// elsewhere. The parsers are in the packages below it.
package parse

import (
	"context"

	"github.com/phrasemill/phrasemill/syntax"
)

// MaxTokens is the length of the longest sentence that is parsed.
const MaxTokens = 250

// Parser gives sentences their trees. It is safe for concurrent use.
type Parser interface {
	// Parse returns one normalised tree for each sentence, in order, whose leaves are the
	// sentence's words. Each sentence has from 1 to MaxTokens words, none with white space in it.
	Parse(ctx context.Context, sentences [][]string) ([]*syntax.Tree, error)

	// Fingerprint names the parser and its model. Equal fingerprints promise equal trees.
	Fingerprint() string
}
