// Package parse defines what a constituency parser does, and reads trees that were made
// elsewhere. The parsers are in the packages below it.
package parse

import (
	"context"
	"errors"
	"fmt"

	"github.com/phrasemill/phrasemill/syntax"
)

// MaxTokens is the length of the longest sentence that is parsed.
const MaxTokens = 250

// CheckLength returns why a sentence of n tokens cannot be parsed, or nil if it can.
func CheckLength(n int) error {
	switch {
	case n == 0:
		return errors.New("the sentence has no tokens")
	case n > MaxTokens:
		return fmt.Errorf("the sentence has %d tokens, over the limit of %d", n, MaxTokens)
	}
	return nil
}

// Parser gives sentences their trees. It is safe for concurrent use.
type Parser interface {
	// Parse returns one normalised tree for each sentence, in order, whose leaves are the
	// sentence's words. Each sentence has from 1 to MaxTokens words, none with white space in it.
	Parse(ctx context.Context, sentences [][]string) ([]*syntax.Tree, error)

	// Fingerprint names the parser and its model. Equal fingerprints promise equal trees.
	Fingerprint() string
}
