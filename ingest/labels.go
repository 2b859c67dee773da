package ingest

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// parseLabel reads whether a pair is a paraphrase.
func parseLabel(cell string) (paraphrase, ok bool) {
	switch strings.ToLower(strings.TrimSpace(cell)) {
	case "1", "true", "yes", "t", "y", "paraphrase", "duplicate", "equivalent",
		"wahr", "vrai", "verdadero", "vero", "waar", "是":
		return true, true
	case "0", "false", "no", "f", "n", "not_paraphrase", "not_duplicate", "not_equivalent",
		"falsch", "faux", "falso", "onwaar", "否":
		return false, true
	}
	n, ok := parseNumber(cell)
	return n == 1, ok && (n == 1 || n == 0 || n == -1)
}

// judge reads a row's label and score.
func (c *Corpus) judge(r record) (Status, string) {
	if c.layout.columns[label] != absent {
		cell := r.cell(c.layout.columns[label])
		paraphrase, ok := parseLabel(cell)
		switch {
		case !ok && kindOfCell(cell).isNumeric():
			const advice = "if the column is a score, give it that role in --columns"
			return Rejected, fmt.Sprintf("the label %.40q is not 1 or 0; %s", cell, advice)
		case !ok:
			return Rejected, fmt.Sprintf("the label %.40q is not 1, 0, true, false, yes or no", cell)
		case !paraphrase:
			return NotParaphrase, "the label marks the pair as no paraphrase"
		}
	}
	if c.layout.columns[score] != absent && c.options.MinScore != nil {
		cell := r.cell(c.layout.columns[score])
		n, ok := parseNumber(cell)
		switch {
		case !ok:
			return Rejected, fmt.Sprintf("the score %.40q is not a number", cell)
		case n < *c.options.MinScore:
			return NotParaphrase, fmt.Sprintf("the score %g is below the minimum of %g", n, *c.options.MinScore)
		}
	}
	return Usable, ""
}

// labelTally finds a label column that is graded or has more than two classes, where 1 does not mean yes.
type labelTally struct {
	labels    int
	grades    int // grades counts the numbers other than 1, 0 and -1.
	firstLine int // firstLine has the first of those.
	values    []float64
}

// maxShownGrades bounds the values that a message lists.
const maxShownGrades = 6

func (t *labelTally) add(l *layout, r record) {
	if l.columns[label] == absent || r.problem != "" || l.checkLength(r) != "" {
		return
	}
	// A row of totals has a number, and no pair.
	if isBlank(r.cell(l.columns[target]) + r.cell(l.columns[sentence])) {
		return
	}
	cell := r.cell(l.columns[label])
	if _, ok := parseLabel(cell); ok {
		t.labels++
	} else if n, ok := parseNumber(cell); ok {
		t.labels++
		t.grades++
		t.firstLine = cmp.Or(t.firstLine, r.line)
		if len(t.values) < maxShownGrades && !slices.Contains(t.values, n) {
			t.values = append(t.values, n)
		}
	}
}

// isGraded tells grades from stray labels, which cost only their own rows. One odd value is a stray, unless it
// looks like a grade and there is next to nothing else to go by.
func (t *labelTally) isGraded() bool {
	if t.grades == 1 {
		n := t.values[0]
		looksGraded := n == 2 || n != math.Trunc(n) || (t.labels == 2 && n <= 5)
		return looksGraded && 2 <= t.labels && t.labels <= 4
	}
	return (t.grades >= 2 && t.grades*20 >= t.labels) || (t.grades >= 10 && t.grades*200 >= t.labels)
}

// check refuses a column whose labels are not yes or no.
func (t *labelTally) check(l *layout) error {
	if !t.isGraded() {
		return nil
	}
	found := fmt.Sprintf("is graded, with values such as %s", strings.Trim(fmt.Sprint(t.values), "[]"))
	if slices.Equal(t.values, []float64{2}) {
		found = "has the classes 0, 1 and 2"
	}
	problem := fmt.Sprintf("%s:%d: the label %s %s, so 1 need not mean a paraphrase",
		l.file, t.firstLine, l.columnName(l.columns[label]), found)
	if l.isPlain {
		return fault.Inputf("%s; give its file the role score, and set %s", problem, minScoreOption)
	}
	return fault.Inputf("%s; read it as a score with %s %s and %s, or keep every pair with label=-",
		problem, columnsOption, l.specWithScore(l.columns[label]), minScoreOption)
}
