package ingest

import (
	"fmt"
	"slices"
	"strings"
)

// layout says which cells of a record have which role.
type layout struct {
	tableStart
	columns  columns
	keyed    bool // cells are found by name or address, so a row's length tells nothing
	mayBeCut bool // a line break can cut a row in two
	written  int  // the usual length of a row, with its spare empty columns
	openEnd  bool // the last column is often empty
	origin   int  // in an export, the column that says whether the exemplar is the row's own
	notes    []string
}

func (l *layout) notef(format string, args ...any) {
	l.notes = append(l.notes, fmt.Sprintf(format, args...))
}

// found lists the columns for a message.
func (l *layout) found() string {
	cells, text := l.header, "the columns found are "
	if cells == nil && len(l.body) > 0 {
		cells, text = l.body[0].cells[:l.width], fmt.Sprintf("the file has %d columns and no header, and starts with ", l.width)
	}
	return text + quotedList(cells)
}

func quotedList(names []string) string {
	var shown []string
	for _, name := range names[:min(len(names), 40)] {
		shown = append(shown, fmt.Sprintf("%.50q", name))
	}
	if len(names) > len(shown) {
		shown = append(shown, fmt.Sprintf("and %d more", len(names)-len(shown)))
	}
	return strings.Join(shown, ", ")
}

func (l *layout) isSourceNested(r record) bool { return slices.Contains(r.notText, l.columns[source]) }

func (l *layout) columnName(column int) string {
	if column < len(l.header) && l.header[column] != "" {
		return fmt.Sprintf("%.50q", l.header[column])
	}
	return fmt.Sprint(column + 1)
}

func (l *layout) describe(about *Description) {
	about.Header, about.Notes = l.header, append(about.Notes, l.notes...)
	for r, column := range l.columns {
		if column != absent {
			about.Columns = append(about.Columns, Column{roleNames[r], column + 1, record{cells: l.header}.cell(column)})
		}
	}
	l.body = nil
}

// findLayout finds the header among a table's first records, and gives the columns their roles.
func (c *Corpus) findLayout(sample []record) (layout, error) {
	l := layout{tableStart: c.findHeader(sample)}
	if err := c.bind(&l); err != nil {
		return l, err
	}
	if above := slices.IndexFunc(sample, func(r record) bool { return r.line >= l.line }); above > 0 {
		l.notef("the header is on line %d; what is above it is not read as pairs", l.line)
	}
	l.measure()
	if l.header == nil && len(l.body) > 2 && l.body[0].isNames() && !l.body[1].isNames() && !l.body[2].isNames() {
		l.notef("line %d is read as a pair; if it is a header, use its names in --columns", l.body[0].line)
	}
	return l, nil
}

func (l *layout) measure() {
	fitting := slices.DeleteFunc(slices.Clone(l.body), func(r record) bool { return filledWidth(r.cells) > l.width })
	l.written = max(l.width, usualWidth(fitting))
	for _, r := range l.body {
		if l.width > 0 && len(r.cells) == l.written && isBlank(r.cells[l.width-1]) {
			l.openEnd = l.width-1 != l.columns[source] && l.width-1 != l.columns[target]
		}
	}
}

func (r record) isNames() bool {
	return !slices.ContainsFunc(r.cells, func(cell string) bool {
		return cell != "" && (!isASCII(cell) || !plainName.MatchString(strings.TrimSpace(cell)) || endsSentence(cell))
	})
}

// namedLayout gives roles to the columns of a format that has names of its own.
func (c *Corpus) namedLayout(names []string, sample []record) (layout, error) {
	l := layout{tableStart: tableStart{header: names, width: len(names), body: sample}, keyed: true}
	err := c.bind(&l)
	return l, err
}
