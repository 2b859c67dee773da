package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/nearest"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/parse/english"
	"github.com/phrasemill/phrasemill/sse"
	"github.com/phrasemill/phrasemill/syntax"
)

// The default and the limits of a query.
const (
	DefaultK     = 5
	MaxK         = 10000
	MaxKeyTokens = 4000
)

// ErrQuery is wrapped by each error that is the fault of a query, and not of the index.
var ErrQuery = errors.New("unusable query")

func unusable(format string, args ...any) error {
	return fault.Inputf("%w: %s", ErrQuery, fmt.Sprintf(format, args...))
}

// Query asks for exemplars. It has either a Sentence or a Tree.
//
// The guards of sse.Rule apply to the sentence, or to the tree's words, even in an index that was made
// with the paper's rule. A tree without words has none.
type Query struct {
	Sentence   string
	Tree       string // in Penn brackets, with or without words
	By         sse.By
	K          int      // how many keys; DefaultK if 0
	PerKey     int      // the most sentences from each key; 1 if 0
	MaxOverlap *float64 // if nil, the index's, or sse.DefaultMaxOverlap where that had no guards

	// Match holds words, and phrases in double quotes, all of which each result must have as tokens, in
	// any letter case. No other character has a meaning of its own.
	Match string
}

// Answer holds the exemplars for a query, nearest first.
type Answer struct {
	Key     string   `json:"key"` // the query's
	Results []Result `json:"results"`
}

// Result is an exemplar.
type Result struct {
	Sentence string  `json:"sentence"`
	Key      string  `json:"key"`
	Distance float64 `json:"distance"`
}

// Check returns an error if the query's settings are out of range. It ignores the sentence and tree.
func (q Query) Check() error {
	switch {
	case q.By != sse.Truncated && q.By != sse.POS:
		return unusable("there is no kind of key with the number %d", q.By)
	case q.K < 0 || q.PerKey < 0 || q.K > MaxK || q.PerKey > MaxK || cmp.Or(q.K, DefaultK)*q.PerKey > MaxK:
		return unusable("ask for 1 to %d results", MaxK)
	case q.MaxOverlap != nil && (*q.MaxOverlap < 0 || *q.MaxOverlap > 1 || math.IsNaN(*q.MaxOverlap)):
		return unusable("the greatest overlap is from 0 to 1, not %v", *q.MaxOverlap)
	}
	_, err := parseMatch(q.Match)
	return err
}

func (o Options) parser() (parse.Parser, error) {
	if o.Parser != nil {
		return o.Parser, nil
	}
	return english.NewParser()
}

// Query returns sentences from the nearest keys that have an eligible one. The search is exact.
func (x *Index) Query(ctx context.Context, q Query) (Answer, error) {
	s, err := x.begin(ctx, q)
	if err != nil {
		return Answer{}, err
	}
	results, err := s.run(ctx, cmp.Or(q.K, DefaultK), max(q.PerKey, 1))
	return Answer{Key: s.key, Results: results}, err
}

// begin checks a query, and finds its key and the sentences that may match it.
func (x *Index) begin(ctx context.Context, q Query) (*search, error) {
	if err := errors.Join(q.Check(), ctx.Err()); err != nil {
		return nil, err
	}
	row, err := x.resolve(ctx, q)
	if err != nil {
		return nil, err
	}
	wanted, err := parseMatch(q.Match)
	if err != nil {
		return nil, err
	}
	f, err := x.filter(q.By, wanted)
	if err != nil {
		return nil, err
	}
	rule := x.info.Rule
	if q.MaxOverlap != nil {
		rule.MaxOverlap = *q.MaxOverlap
	} else if rule.Paper {
		rule.MaxOverlap = sse.DefaultMaxOverlap
	}
	return newSearch(f, rule, row), nil
}

// tokenize is all that this package knows of a language.
func tokenize(text string) []string { return syntax.Words(english.Tokenize(text)) }

// resolve returns the query's key, and the sentence that the guards apply to.
func (x *Index) resolve(ctx context.Context, q Query) (row sse.Row, err error) {
	var tree *syntax.Tree
	switch {
	case !utf8.ValidString(q.Sentence) || !utf8.ValidString(q.Tree):
		return row, unusable("it is not UTF-8 text")
	case q.Sentence != "" && q.Tree != "":
		return row, unusable("give a sentence or a tree, not both")
	case q.Tree != "":
		if tree, err = syntax.ParseTree(norm.NFC.String(q.Tree)); err != nil {
			return row, unusable("%v", err)
		}
		if tree = tree.Normalize(); tree == nil {
			return row, unusable("the tree holds nothing but traces")
		}
		row.Tokens = tree.Words()
		row.Target = strings.Join(row.Tokens, " ")
	default:
		row.Target = syntax.Clean(q.Sentence)
		row.Tokens = tokenize(row.Target)
		if tree, err = x.parse(ctx, row.Tokens); err != nil {
			return row, err
		}
	}
	if row.Key = tree.Truncated(); q.By == sse.POS {
		row.Key = tree.POS()
	}
	switch length := nearest.Length(row.Key); {
	case length == 0:
		return row, unusable("the tree has no POS tags")
	case length > MaxKeyTokens:
		return row, unusable("its key has %d tokens, and the limit is %d", length, MaxKeyTokens)
	}
	return row, nil
}

func (x *Index) parse(ctx context.Context, words []string) (*syntax.Tree, error) {
	if err := parse.CheckLength(len(words)); err != nil {
		return nil, unusable("%v", err)
	}
	parser, err := x.parser()
	if err != nil {
		return nil, err
	}
	trees, err := parser.Parse(ctx, [][]string{words})
	if err != nil {
		return nil, err
	}
	return trees[0], nil
}
