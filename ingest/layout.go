package ingest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// layout says which cells of a record have which role, and how they are written.
type layout struct {
	tableStart
	binding
	file string

	profiles     []profile // profiles has an entry for each column.
	hasSentences bool      // hasSentences means that some column holds whole sentences.

	// keyed means that cells are found by name or address, so that a row's length tells nothing.
	keyed bool
	// isPlain means that each cell is a line of a file, which is never a list or a chat.
	isPlain bool
	// delimiter is set for a text table, where a line break can cut a row in two.
	delimiter string
	// written is the usual length of a row, with its spare empty columns.
	written int
	// openEnd means that the last column is often empty.
	openEnd bool
	// needed is the length of a row up to its last column with a role, if fields may come and go after that.
	needed int
	// origin is the column of an export that says whether the exemplar is the row's own.
	origin int
	// kept holds the columns of Options.KeepColumns.
	kept []keptColumn

	escapes escapes
	notes   []string
}

// findLayout finds the header among a table's first records, and gives the columns their roles.
func (c *Corpus) findLayout(sample []record) (layout, error) {
	l := layout{tableStart: c.findHeader(sample), file: c.fileName}
	if err := c.bind(&l); err != nil {
		return l, err
	}
	l.measure()
	if c.isTable {
		return l, nil
	}
	if len(sample) > 0 && sample[0].line < l.line {
		l.notef("the header is on line %d; what is above it is not read as pairs", l.line)
	}
	if l.header == nil && len(l.body) > 2 && l.body[0].isNames() && !l.body[1].isNames() && !l.body[2].isNames() {
		l.notef("line %d is read as a pair; if it is a header, use its names in --columns", l.body[0].line)
	}
	return l, nil
}

// namedLayout gives roles to the columns of a format that has names of its own.
func (c *Corpus) namedLayout(names []string, sample []record) (layout, error) {
	l := layout{tableStart: tableStart{header: names, width: len(names), body: sample}, file: c.fileName, keyed: true}
	err := c.bind(&l)
	return l, err
}

// fixedLayout is for plain lines, whose roles are given and which have no lists or header.
func (c *Corpus) fixedLayout() layout {
	return layout{binding: noBinding, file: c.fileName, keyed: true, isPlain: true, origin: absent}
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

func (l *layout) notef(format string, args ...any) {
	l.notes = append(l.notes, fmt.Sprintf(format, args...))
}

func (l *layout) errorf(format string, args ...any) error {
	return fault.Inputf("%s: %w", l.file, fault.Inputf(format, args...))
}

// found lists the columns for a message.
func (l *layout) found() string {
	if l.header == nil && len(l.body) > 0 {
		first := quotedList(l.body[0].cells[:l.width])
		return fmt.Sprintf("the file has %d columns and no header, and starts with %s", l.width, first)
	}
	return "the columns found are " + quotedList(l.header)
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

func (l *layout) headerName(column int) string { return record{cells: l.header}.cell(column) }

// columnName names a column in a message.
func (l *layout) columnName(column int) string {
	if l.headerName(column) != "" {
		return fmt.Sprintf("%.50q", l.header[column])
	}
	return strconv.Itoa(column + 1)
}

// specFor returns a value of Options.Columns that gives these roles, and that a shell takes without quotes.
func (l *layout) specFor(b binding) string {
	var items []string
	for i, column := range b.used() {
		if column == absent {
			continue
		}
		role := target
		if i < roles {
			role = i
		}
		name := l.headerName(column)
		if !shellWord.MatchString(name) {
			name = nameKey(name)
		}
		if name == "" || len(findName(l.header, name)) != 1 {
			name = strconv.Itoa(column + 1)
		}
		items = append(items, roleNames[role]+"="+name)
	}
	return strings.Join(items, ",")
}

var shellWord = regexp.MustCompile(`^\w[\w.-]*$`)

// describe adds the layout to a description, and frees the sample.
func (l *layout) describe(about *Description) {
	about.Header = l.header
	about.Notes = append(about.Notes, l.notes...)
	for role, column := range l.columns {
		all := []int{column}
		if role == target {
			all = append(all, l.moreTargets...)
		}
		for _, column := range all {
			if column != absent {
				about.Columns = append(about.Columns, Column{roleNames[role], column + 1, l.headerName(column)})
			}
		}
	}
	l.body = nil
}
