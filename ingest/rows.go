package ingest

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/syntax"
)

// Rows yields every row below the header that is not blank, in order. An error ends the sequence.
// Each call reads the input from its start.
func (c *Corpus) Rows(ctx context.Context) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		if c.records == nil {
			return
		}
		all := c.records(ctx)
		if c.layout.mayBeCut {
			all = c.layout.markCutRows(all)
		}
		for r, err := range all {
			if err == nil {
				err = c.checkAgainstHeader(&r)
			}
			if err != nil {
				yield(Row{}, cmp.Or(ctx.Err(), err))
				return
			}
			if r.line > c.layout.line || (r.line < c.layout.line && c.layout.holdsSentences(r)) {
				if !yield(c.row(r), nil) {
					return
				}
			}
		}
	}
}

// checkAgainstHeader finds rows above the header, and the later headers of files joined with cat.
func (c *Corpus) checkAgainstHeader(r *record) error {
	l := &c.layout
	if r.line < l.line {
		r.problem = "the row is above the header"
	}
	if l.line == 0 || r.line <= l.line {
		return nil
	}
	place := func(role int) int {
		cell := strings.TrimSpace(r.cell(l.columns[role]))
		return slices.IndexFunc(l.header, func(name string) bool { return cell != "" && strings.EqualFold(name, cell) })
	}
	switch from, to := place(source), place(target); {
	case from < 0 || to < 0 || from == to || isNumbering(l.header):
	case from == l.columns[source] && to == l.columns[target]:
		r.problem = "the row repeats the header"
	default:
		return fault.Inputf("%s:%d: a second header has the columns in another order; give each table as a file of its own", c.fileName, r.line)
	}
	return nil
}

// holdsSentences tells a pair from a title.
func (l *layout) holdsSentences(r record) bool {
	long := func(cell string) bool {
		return len(strings.Fields(cell)) > 2 || endsSentence(cell) || len(cell) > utf8.RuneCountInString(cell)+10
	}
	return long(r.cell(l.columns[source])) && long(r.cell(l.columns[target]))
}

func (c *Corpus) row(r record) Row {
	l := &c.layout
	row := Row{File: c.fileName, Line: r.line}
	if reason := cmp.Or(r.problem, l.checkCells(r)); reason != "" {
		return r.reject(row, reason)
	}
	sentence := func(role int) string {
		return syntax.Clean(strings.TrimPrefix(r.cell(l.columns[role]), byteOrderMark))
	}
	row.Source, row.Target = sentence(source), sentence(target)
	if l.columns[exemplar] != absent && r.cell(l.origin) != "target" {
		row.Exemplar = sentence(exemplar)
	}
	row.SourceTree = strings.TrimSpace(r.cell(l.columns[sourceTree]))
	row.TargetTree = strings.TrimSpace(r.cell(l.columns[targetTree]))
	switch {
	case row.Source == "":
		return r.reject(row, "the source is empty")
	case row.Target == "":
		return r.reject(row, "the target is empty")
	}
	if row.Status, row.Reason = c.judge(r); row.Status == Rejected {
		return r.reject(row, row.Reason)
	}
	return row
}

func (r record) reject(row Row, reason string) Row {
	row.Status, row.Reason, row.Text = Rejected, reason, r.raw
	if r.raw == "" {
		row.Text = strings.ToValidUTF8(strings.Join(r.cells, "\t"), "\ufffd")
	}
	return row
}

// checkCells returns why a record's cells cannot be taken as they stand, if there is a reason.
func (l *layout) checkCells(r record) string {
	if !l.keyed && len(r.cells) < l.width {
		return fmt.Sprintf("the row has %d of the %d columns; a line break may have cut it", len(r.cells), l.width)
	}
	// Where the last column is often empty, a shifted row shows only in its length.
	if !l.keyed && (filledWidth(r.cells) > l.width || (l.openEnd && len(r.cells) > l.written)) {
		return fmt.Sprintf("the row has %d columns instead of %d; a field may hold the separator without quotes", len(r.cells), l.written)
	}
	for role, column := range l.columns {
		switch cell := r.cell(column); {
		case column == absent || role == score:
		case slices.Contains(r.notText, column):
			return fmt.Sprintf("the %s is not text: %.40s", roleNames[role], strings.ToValidUTF8(cell, "\ufffd"))
		case cell == "#NAME?" || cell == "#REF!" || cell == "#VALUE!":
			return fmt.Sprintf("the %s is a spreadsheet's error, %s; a cell that starts with =, + or - is taken for a formula", roleNames[role], cell)
		case !utf8.ValidString(cell):
			return fmt.Sprintf("the %s is not valid UTF-8", roleNames[role])
		case strings.Contains(cell, "\x00"):
			return fmt.Sprintf("the %s holds a NUL character", roleNames[role])
		}
	}
	return ""
}

// judge reads a row's label and score.
func (c *Corpus) judge(r record) (Status, string) {
	if column := c.layout.columns[label]; column != absent {
		switch paraphrase, ok := parseLabel(r.cell(column)); {
		case !ok && kindOfCell(r.cell(column)) <= fractions && !isBlank(r.cell(column)):
			return Rejected, fmt.Sprintf("the label %.40q is not 1 or 0; if the column is a score, give it that role in --columns", r.cell(column))
		case !ok:
			return Rejected, fmt.Sprintf("the label %.40q is not 1, 0, true, false, yes or no", r.cell(column))
		case !paraphrase:
			return NotParaphrase, "the label marks the pair as no paraphrase"
		}
	}
	if column := c.layout.columns[score]; column != absent && c.options.MinScore != nil {
		switch n, ok := parseNumber(r.cell(column)); {
		case !ok:
			return Rejected, fmt.Sprintf("the score %.40q is not a number", r.cell(column))
		case n < *c.options.MinScore:
			return NotParaphrase, fmt.Sprintf("the score %g is below the minimum of %g", n, *c.options.MinScore)
		}
	}
	return Usable, ""
}
