package ingest

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// kind is what a cell or a column holds.
type kind int

const (
	nothing kind = iota
	labels
	wholeNumbers
	fractions
	trees
	identifiers
	sentences
	kinds
)

func (k kind) isNumeric() bool { return labels <= k && k <= fractions }

var (
	treeStart = regexp.MustCompile(`^\s*\([A-Z0-9]*\s*\([A-Z]`)
	// An identifier is one word with a digit in it, an address, a date, or the name of a file.
	identifier = regexp.MustCompile(`^([!-~]*(\d|://)[!-~]*|[\d :./-]+)$`)
	fileName   = regexp.MustCompile(`(?i)^\S+( \S+)?\.(jpe?g|png|gif|webp|wav|mp3|mp4|avi|txt|json|xml|html?|pdf)$`)
)

func kindOfCell(cell string) kind {
	cell = strings.TrimSpace(cell)
	_, isLabel := parseLabel(cell)
	n, isNumber := parseNumber(cell)
	switch {
	case cell == "":
		return nothing
	case isLabel:
		return labels
	case isNumber && n == math.Trunc(n):
		return wholeNumbers
	case isNumber:
		return fractions
	case treeStart.MatchString(cell):
		return trees
	case !isSentence(cell) && (identifier.MatchString(cell) || fileName.MatchString(cell)):
		return identifiers
	}
	return sentences
}

// parseNumber reads a finite number, with a decimal point or a decimal comma.
func parseNumber(cell string) (float64, bool) {
	if !isASCII(cell) {
		cell = width.Narrow.String(cell)
	}
	n, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(cell), ",", ".", 1), 64)
	return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
}

// isSentence reports whether text is more than a name: it has three words, a full stop, or six Chinese characters.
func isSentence(text string) bool {
	return endsSentence(text) || len(strings.Fields(text)) > 2 || len(text) > utf8.RuneCountInString(text)+10
}

func endsSentence(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, ` "'”’)`))
	return strings.ContainsRune(".?!…。？！", last)
}

// profile counts what a column holds in a table's first rows. A list counts as its first item.
type profile struct {
	kind      kind
	filled    int
	distinct  int
	sentences int // sentences counts the cells that pass isSentence.
	words     int // words counts the cells that are one word of ASCII.
	lists     int
}

func profileOf(rows []record, column int) profile {
	var p profile
	var count [kinds]int
	seen := map[string]bool{}
	for _, r := range rows {
		cell := strings.TrimSpace(r.cell(column))
		if items, ok := parseList(cell); ok {
			p.lists++
			cell, _ = jsonText(append(items, "null")[0])
		}
		if cell == "" {
			continue
		}
		p.filled++
		count[kindOfCell(cell)]++
		seen[groupKey(cell)] = true
		if isSentence(cell) && cell[0] != '{' {
			p.sentences++
		} else if isASCII(cell) && !strings.Contains(cell, " ") {
			p.words++
		}
	}
	p.distinct = len(seen)
	p.kind = majorityKind(count)
	return p
}

// majorityKind goes by the majority, so that a few bad cells do not change a column's role.
func majorityKind(count [kinds]int) kind {
	numbers := count[labels] + count[wholeNumbers] + count[fractions]
	switch {
	case slices.Max(count[:]) == 0:
		return nothing
	case count[trees] > count[sentences]+count[identifiers]+numbers:
		return trees
	case count[identifiers] > count[sentences] && count[identifiers] >= numbers:
		return identifiers
	case count[sentences]+count[identifiers] >= numbers:
		return sentences
	case count[labels] > 20*(count[wholeNumbers]+count[fractions]):
		return labels
	case count[fractions] > 0:
		return fractions
	}
	return wholeNumbers
}

// holdsSentences reports whether most cells of a column are whole sentences.
func (l *layout) holdsSentences(column int) bool {
	p := l.profiles[column]
	return p.kind == sentences && p.sentences*2 > p.filled && p.filled*2 > len(l.body)
}

// holdsTags reports whether a column has ids, numbers, file names or tags. Such a column stands out only beside
// one of sentences, since a corpus may pair single words.
func (l *layout) holdsTags(column int) bool {
	p := l.profiles[column]
	switch {
	case !l.hasSentences || p.filled == 0 || p.sentences*10 > len(l.body):
		return false
	case p.kind == identifiers:
		return true
	case p.kind.isNumeric():
		return p.filled > 1
	case p.words*2 > p.filled && (p.distinct < p.filled || p.filled >= 10):
		return true
	}
	isSparse := l.header == nil && l.width > 2 && p.filled*2 <= len(l.body)
	return isSparse || (p.filled >= 20 && p.distinct*5 <= p.filled)
}
