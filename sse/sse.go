// Package sse chooses syntactic exemplars: for a target sentence, another sentence of a dictionary
// whose key, a truncated LCT or a POS sequence, is nearest to the target's. The search is exact, and
// its answers do not depend on the order in which sentences were added.
package sse

import "fmt"

// By names a kind of key.
type By uint8

// The kinds of key.
const (
	Truncated By = iota // the truncated LCT
	POS                 // the POS sequence
)

// String returns "truncated" or "pos".
func (by By) String() string {
	if by == POS {
		return "pos"
	}
	return "truncated"
}

// ParseBy is the inverse of By.String.
func ParseBy(name string) (By, error) {
	for _, by := range []By{Truncated, POS} {
		if name == by.String() {
			return by, nil
		}
	}
	return 0, fmt.Errorf("unknown kind of key %q: choose truncated or pos", name)
}

// Entry is a sentence with its keys, as package syntax prints them. An entry with an empty key is
// never found by that kind of key.
type Entry struct {
	Text      string
	Tokens    []string
	Truncated string
	POS       string
}

// DefaultMaxOverlap is the usual value of Rule.MaxOverlap.
const DefaultMaxOverlap = 0.5

// Rule says which sentences may be exemplars, and which of several at one distance is taken.
//
// The guarded rule refuses a sentence that is the same as the row's source or target (see
// syntax.Fold), or that overlaps the target by more than MaxOverlap. Of the rest at the least
// distance it takes the first at or after the target on the ring of seeded hashes.
//
// The paper's rule refuses nothing and starts at the ring's zero, so one random sentence of each key
// is all that it ever uses.
type Rule struct {
	Paper      bool    `json:"paper"`
	MaxOverlap float64 `json:"max_overlap"` // the greatest Jaccard overlap of lower-cased tokens, from 0 to 1
	Seed       uint64  `json:"seed"`
}

// Row asks for an exemplar.
type Row struct {
	Key    string   // the target's; with an empty one there is no exemplar
	Source string   // may be empty
	Target string   // may be empty
	Tokens []string // the target's
	// Refuses, unless it is nil, is a further guard of the guarded rule. It gets entries with tokens in lower case.
	Refuses func(Entry) bool
}

// Match is an exemplar. The zero Match means that no sentence is eligible.
type Match struct {
	Text   string
	Key    string
	Edits  int // the Levenshtein distance between the keys, in tokens
	Length int // the tokens of the longer key
}

// Found reports whether m is an exemplar.
func (m Match) Found() bool { return m.Length > 0 }

// Distance returns the normalised distance, from 0 to 1.
func (m Match) Distance() float64 { return float64(m.Edits) / float64(max(m.Length, 1)) }
