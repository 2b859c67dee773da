package augment

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/phrasemill/phrasemill/internal/curate/protect"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/syntax"
)

const (
	defaultN           = 3
	maxN               = 20
	defaultMinMeaning  = 0.7
	maxExpressions     = 100
	maxExpressionBytes = 64 << 10
	// maxTextBytes is far above the length of any text that can be parsed.
	maxTextBytes = 8 << 10
)

// Settings say how many rows are wanted, and what they must keep.
type Settings struct {
	// N is the number of new rows for each row, and at most 20. If it is 0 it is 3, or with Balance 20.
	N int `json:"n,omitempty"`
	// Balance asks only for the rows that make each label as common as the commonest, with at most N for a row.
	Balance bool `json:"balance,omitempty"`
	// Protect holds regular expressions, whose matches must stay as they are.
	Protect []string `json:"protect,omitempty"`
	// MinMeaning is the least score of a paraphrase. It is 0.7 if it is nil.
	MinMeaning *float64 `json:"min_meaning,omitempty"`
	Seed       uint64   `json:"seed,omitempty"`
}

// job is what one call knows of all its rows. It surveys them all before any is augmented.
type job struct {
	Settings
	protected  []*regexp.Regexp
	minMeaning float64
	labels     labels
	// known holds the input's sentences and the new ones, so that no output repeats either.
	known   map[uint64]bool
	uses    wordUses
	summary Summary
}

func newJob(s Settings) (*job, error) {
	j := &job{Settings: s, minMeaning: *cmp.Or(s.MinMeaning, new(defaultMinMeaning)), known: map[uint64]bool{},
		uses:   wordUses{},
		labels: labels{byName: map[string]*label{}}, summary: Summary{Missing: map[string]int{}}}
	switch {
	case s.N < 0 || s.N > maxN:
		return nil, fault.Inputf("%s is %d; it must be from 1 to %d", settingN, s.N, maxN)
	case len(s.Protect) > maxExpressions || len(strings.Join(s.Protect, "")) > maxExpressionBytes:
		return nil, fault.Inputf("%s takes at most %d expressions, of 64 KiB in all", settingProtect, maxExpressions)
	case !(j.minMeaning >= 0 && j.minMeaning <= 1):
		return nil, fault.Inputf("%s is %v; it must be from 0 to 1", settingMinMeaning, j.minMeaning)
	}
	for _, expression := range s.Protect {
		pattern, err := regexp.Compile(expression)
		if err != nil {
			return nil, fault.Inputf("%s: %w", settingProtect, err)
		}
		j.protected = append(j.protected, pattern)
	}
	return j, nil
}

func sentenceKey(text string) uint64 { return xxh3.HashString(syntax.Fold(syntax.Clean(text))) }

func (j *job) read(text string) protect.Text {
	return protect.Read(strings.TrimSpace(text), j.protected)
}

// survey takes note of one of the input's rows.
func (j *job) survey(row Row) {
	if checkText(row.Text) == "" {
		j.known[sentenceKey(row.Text)] = true
		j.labels.add(row.Label, j.read(row.Text).Plain)
	}
}

// checkText returns why a text cannot be augmented, as far as that shows without parsing it.
func checkText(text string) (problem string) {
	switch {
	case strings.TrimSpace(text) == "":
		return "the text is empty"
	case len(text) > maxTextBytes:
		return "the text is longer than the limit of 8 KiB"
	case strings.ToValidUTF8(text, "") != text || strings.ContainsRune(text, 0):
		return "the text is not UTF-8 text"
	}
	return ""
}

// ask returns the number of new rows that the next row should get. It is called once for each row, in order.
func (j *job) ask(row Row) int {
	if !j.Balance {
		return cmp.Or(j.N, defaultN)
	}
	if checkText(row.Text) != "" {
		return 0
	}
	return min(j.labels.nextShare(row.Label), cmp.Or(j.N, maxN))
}

// record takes note of a row's result, whether it is new or from an earlier run.
func (j *job) record(row Row, r Result) {
	j.summary.add(r)
	for _, p := range r.Paraphrases {
		j.known[sentenceKey(p.Text)] = true
		j.uses.add(labelName(row.Label), p.Text)
	}
}
