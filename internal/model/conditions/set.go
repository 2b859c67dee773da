// Package conditions renders a model's input from a row. Exporting, training and generating all use
// it, so that a model sees in use what it saw in training.
package conditions

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/shard"
)

// The keyword conditions.
const (
	TFIDF    = "tfidf"
	TextRank = "textrank"
	KeyBERT  = "keybert"
)

// The syntactic conditions. There is also one for each number of levels of a tree, such as "tree:5".
const (
	POS            = "pos"
	LCT            = "lct"
	Truncated      = "truncated"
	Template       = "template"
	Exemplar       = "exemplar"
	ExemplarPOS    = "exemplar-pos"
	ExemplarMasked = "exemplar-masked"
)

const (
	treePrefix           = "tree:"
	minLevels, maxLevels = 2, 99 // One level is the root alone, which says nothing.
)

var (
	keywordNames = []string{TFIDF, TextRank, KeyBERT}
	syntaxNames  = []string{POS, LCT, Truncated, Template, Exemplar, ExemplarPOS, ExemplarMasked}
)

// Set is a choice of conditions. An empty field is a part of the input that is not used.
type Set struct {
	Keywords string
	Syntax   string
	// Masker is needed to render ExemplarMasked. WithMasker sets it.
	Masker *Masker
}

// levelsOf returns the N of "tree:N", or 0 for any other name.
func levelsOf(name string) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(name, treePrefix))
	if name != treePrefix+strconv.Itoa(n) || n < minLevels || n > maxLevels {
		return 0
	}
	return n
}

// ReadsExemplar reports whether the syntactic condition is a sentence, and not the tags or the tree of one.
func (s Set) ReadsExemplar() bool {
	return s.Syntax == Exemplar || s.Syntax == ExemplarPOS || s.Syntax == ExemplarMasked
}

// ReadsTree reports whether the syntactic condition is a tree.
func (s Set) ReadsTree() bool {
	return s.Syntax == LCT || s.Syntax == Truncated || levelsOf(s.Syntax) > 0
}

// ByPOS reports whether the exemplars that suit the syntactic condition are those with a near POS sequence.
func (s Set) ByPOS() bool { return s.Syntax != Exemplar && !s.ReadsTree() }

// ExemplarOf returns the row's exemplar of the kind that suits the syntactic condition.
func (s Set) ExemplarOf(row *shard.Row) string {
	if s.ByPOS() {
		return row.ExemplarByPOS
	}
	return row.Exemplar
}

// Parse reads "none", or at most one condition of each kind, in either order, with a comma between.
func Parse(list string) (Set, error) {
	var s Set
	if strings.EqualFold(strings.TrimSpace(list), "none") {
		return s, nil
	}
	for name := range strings.SplitSeq(strings.ToLower(list), ",") {
		name = strings.TrimSpace(name)
		switch {
		case slices.Contains(keywordNames, name) && s.Keywords == "":
			s.Keywords = name
		case (slices.Contains(syntaxNames, name) || levelsOf(name) > 0) && s.Syntax == "":
			s.Syntax = name
		default:
			return Set{}, fault.Inputf("conditions %q: cannot use %q here; "+
				"give none, or at most one of %s and at most one of %s, tree:N with N from %d to %d",
				list, name, strings.Join(keywordNames, ", "), strings.Join(syntaxNames, ", "), minLevels, maxLevels)
		}
	}
	return s, nil
}

// String returns the list that Parse reads back.
func (s Set) String() string { return cmp.Or(strings.Trim(s.Keywords+","+s.Syntax, ","), "none") }

// FromReference reports whether the row's input tells a model something of the target, which makes a
// score on that row an upper bound.
func (s Set) FromReference(row *shard.Row) bool {
	return s.Keywords != "" || (s.Syntax != "" && row.ConditionsFrom != shard.FromExemplar)
}

// Warning returns what to tell a user who scores development or test rows of which FromReference
// holds.
func (s Set) Warning() string {
	var parts []string
	if s.Keywords != "" {
		parts = append(parts, "keywords")
	}
	if s.Syntax != "" {
		parts = append(parts, "the syntactic conditions of rows that bring no exemplar")
	}
	return strings.Join(parts, " and ") + " come from the reference, so scores made with them are an upper bound"
}
