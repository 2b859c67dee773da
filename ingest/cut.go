package ingest

import (
	"fmt"
	"slices"
	"strings"
)

// markCutRows finds the pieces of a row that a line break cut. A cut in the first or the last column leaves one
// piece that cannot be told from a whole row. That piece is kept, and the other one's reason names its line.
func markCutRows(l *layout, all records) records {
	return sequence(func(yield func(record) bool) error {
		var held record
		for r, err := range all {
			if err != nil {
				return err
			}
			if held.line > l.line && len(held.cells)+len(r.cells) < 2*l.written {
				markPieces(l, &held, &r)
			}
			if held.line > 0 && !yield(held) {
				return nil
			}
			held = r
		}
		if held.line > 0 {
			yield(held)
		}
		return nil
	})
}

// markPieces gives a reason to those of two neighbouring rows that lack columns.
func markPieces(l *layout, head, tail *record) {
	// Spare empty columns can make a piece as long as a row.
	arePieces := len(head.cells)+len(tail.cells)-1 == l.written && max(len(head.cells), len(tail.cells)) < l.written
	if arePieces && (len(head.cells) < l.width || len(tail.cells) < l.width) {
		const reason = "a line break seems to have cut the row; the rest is on line %d"
		head.problem = fmt.Sprintf(reason, tail.line)
		tail.problem = fmt.Sprintf(reason, head.line)
		return
	}
	if l.lacksColumns(*tail) && tail.problem == "" {
		tail.problem = fmt.Sprintf("%s from the end of line %d", l.checkLength(*tail), head.line)
	}
	if !l.lacksColumns(*head) || l.lacksColumns(*tail) {
		return
	}
	if head.problem == "" {
		head.problem = fmt.Sprintf("%s from the start of line %d", l.checkLength(*head), tail.line)
	} else if strings.HasPrefix(head.problem, l.checkLength(*head)) {
		head.problem += fmt.Sprintf(" or the start of line %d", tail.line)
	}
}

func (l *layout) lacksColumns(r record) bool {
	if l.header == nil && l.needed > 0 {
		return len(r.cells) < l.needed
	}
	return !l.keyed && len(r.cells) < l.width
}

// checkLength returns why a row's columns may have shifted, if there is a reason.
func (l *layout) checkLength(r record) string {
	// Where the last column is often empty, a shifted row shows only in its length.
	isLong := filledWidth(r.cells) > l.width || (l.openEnd && len(r.cells) > l.written)
	switch {
	case l.lacksColumns(r):
		return fmt.Sprintf("the row has %d of the %d columns; a line break may have cut it", len(r.cells), l.width)
	case isLong && !l.keyed && !l.hasSpareFields(r):
		return fmt.Sprintf("the row has %d columns instead of %d; a field may hold the separator without quotes",
			len(r.cells), l.written)
	}
	return ""
}

// hasSpareFields tells fields at the end of a row from the pieces of a sentence, where a space follows a comma.
func (l *layout) hasSpareFields(r record) bool {
	startsWithSpace := func(cell string) bool { return strings.HasPrefix(cell, " ") }
	return l.needed > 0 && (l.delimiter == "\t" || !slices.ContainsFunc(r.cells, startsWithSpace))
}

// allowSpareFields lets rows differ after the last column that the user has given a role. A comma that a header does
// not account for is too likely to be part of a sentence.
func (l *layout) allowSpareFields(sample []record) {
	if l.header != nil && l.delimiter != "\t" {
		return
	}
	l.needed = slices.Max(l.used()) + 1
	for _, r := range sample {
		if r.line > l.line && filledWidth(r.cells) > l.width && l.hasSpareFields(r) {
			l.notef("line %d has more fields than most; rows are read as --columns says, whatever follows", r.line)
			return
		}
	}
}
