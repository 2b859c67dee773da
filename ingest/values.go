package ingest

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

// parseLabel reads whether a pair is a paraphrase.
func parseLabel(cell string) (paraphrase, ok bool) {
	switch strings.ToLower(strings.TrimSpace(cell)) {
	case "1", "true", "yes", "t", "y", "paraphrase", "duplicate", "equivalent", "wahr", "vrai", "verdadero", "vero", "waar", "是":
		return true, true
	case "0", "false", "no", "f", "n", "not_paraphrase", "not_duplicate", "not_equivalent", "falsch", "faux", "falso", "onwaar", "否":
		return false, true
	}
	n, ok := parseNumber(cell)
	return n == 1, ok && (n == 1 || n == 0 || n == -1)
}

// parseNumber reads a finite number, with a decimal point or a decimal comma.
func parseNumber(cell string) (float64, bool) {
	if !isASCII(cell) {
		cell = width.Narrow.String(cell)
	}
	n, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(cell), ",", ".", 1), 64)
	return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
}

// kind is what a cell or a column holds.
type kind int

const (
	nothing kind = iota
	labels
	wholeNumbers
	fractions
	trees
	sentences
	kinds
)

var treeStart = regexp.MustCompile(`^\s*\([A-Z0-9]*\s*\([A-Z]`)

func kindOfCell(cell string) kind {
	_, isLabel := parseLabel(cell)
	n, isNumber := parseNumber(cell)
	switch {
	case isBlank(cell):
		return nothing
	case isLabel:
		return labels
	case isNumber && n == math.Trunc(n):
		return wholeNumbers
	case isNumber:
		return fractions
	case treeStart.MatchString(cell):
		return trees
	}
	return sentences
}

// kindOfColumn goes by the majority, so that a few bad cells do not change a column's role.
func kindOfColumn(rows []record, column int) kind {
	var count [kinds]int
	for _, r := range rows {
		count[kindOfCell(r.cell(column))]++
	}
	numbers := count[labels] + count[wholeNumbers] + count[fractions]
	switch {
	case count[nothing] == len(rows):
		return nothing
	case count[trees] > count[sentences]+numbers:
		return trees
	case count[sentences] >= numbers:
		return sentences
	case count[labels] > 20*(count[wholeNumbers]+count[fractions]):
		return labels
	case count[fractions] > 0:
		return fractions
	}
	return wholeNumbers
}
