package ingest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// Detection looks at the first rows, within a bound on memory.
const (
	sampleRows  = 500
	sampleBytes = 8 << 20
)

func sampleOf(all records) ([]record, error) {
	var sample []record
	size := 0
	for r, err := range all {
		if err != nil {
			return nil, err
		}
		sample = append(sample, r)
		for _, cell := range r.cells {
			size += len(cell) + 16
		}
		if len(sample) == sampleRows || size > sampleBytes {
			break
		}
	}
	return sample, nil
}

// layout says which cells of a record have which role.
type layout struct {
	tableStart
	columns  columns
	keyed    bool // cells are found by name or address, so a row's length tells nothing
	mayBeCut bool // a line break can cut a row in two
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
	var shown []string
	for _, cell := range cells[:min(len(cells), 40)] {
		shown = append(shown, fmt.Sprintf("%.50q", cell))
	}
	if len(cells) > len(shown) {
		shown = append(shown, fmt.Sprintf("and %d more", len(cells)-len(shown)))
	}
	return text + strings.Join(shown, ", ")
}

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
	if l.header == nil && len(l.body) > 2 && l.body[0].isWords() && !l.body[1].isWords() && !l.body[2].isWords() {
		l.notef("line %d is read as a pair; if it is a header, use its names in --columns", l.body[0].line)
	}
	return l, nil
}

func (r record) isWords() bool {
	return !slices.ContainsFunc(r.cells, func(cell string) bool { return cell != "" && !plainWord(cell) })
}

// namedLayout gives roles to the columns of a format that has names of its own.
func (c *Corpus) namedLayout(names []string, sample []record) (layout, error) {
	l := layout{tableStart: tableStart{header: names, width: len(names), body: sample}, keyed: true}
	err := c.bind(&l)
	return l, err
}

// bind settles the columns, between what the file says and what the user says.
func (c *Corpus) bind(l *layout) (err error) {
	own, ownErr := c.ownColumns(l)
	_, named := recognise(l.header)
	named = named && ownErr == nil
	if c.spec.text == "" {
		l.columns, err = own, ownErr
	} else {
		l.columns, err = c.spec.apply(c.fileName, l, own)
		short := c.spec.length > 0 && c.spec.length < l.width
		samePair := l.columns[source]+l.columns[target] == own[source]+own[target] &&
			(l.columns[source] == own[source] || l.columns[source] == own[target])
		switch {
		case c.options.HeldOut && ownErr == nil && (err != nil || short || (named && c.spec.byPlace())),
			named && short && !samePair:
			if l.columns != own {
				l.notef("--columns %s does not fit this file, so its own columns are used", c.spec.text)
			}
			l.columns, err = own, nil
		case c.options.HeldOut && short && err == nil && l.hasTextFrom(c.spec.length):
			err = fault.Inputf("%s: --columns %s lists %d columns, but %s; give the file a header, or add - for a column to skip",
				c.fileName, c.spec.text, c.spec.length, l.found())
		}
	}
	if err != nil {
		return err
	}
	c.noteColumns(l, named)
	l.origin = slices.Index(l.header, "conditions_from")
	if c.spec.names[exemplar] != "" {
		l.origin = absent
	}
	return nil
}

func (l *layout) hasTextFrom(column int) bool {
	for ; column < l.width; column++ {
		if kindOfColumn(l.body, column) == sentences {
			return true
		}
	}
	return false
}

// noteColumns tells of a label that the user may not expect to be used, or to be ignored.
func (c *Corpus) noteColumns(l *layout, named bool) {
	column := l.columns[label]
	switch {
	case column != absent && c.spec.length == 0 && c.spec.names[label] == "" && (!named || c.spec.text != ""):
		l.notef("column %s is read as the label; label=- in --columns ignores it", l.columnName(column))
	case column == absent && c.spec.names[label] == "" && len(l.body) > 2:
		for i := c.spec.length; i < l.width; i++ {
			if !slices.Contains(l.columns[:], i) && kindOfColumn(l.body, i) == labels {
				l.notef("column %s looks like a label but is not used; if it is one, give it that role in --columns", l.columnName(i))
				return
			}
		}
	}
}

// ownColumns returns the roles by the header's names, or without a header by what the columns hold.
func (c *Corpus) ownColumns(l *layout) (columns, error) {
	found, known := recognise(l.header)
	switch {
	case found.hasPair():
		return found, nil
	case l.header == nil || isNumbering(l.header):
		return c.guessColumns(l)
	case !known && !l.keyed && l.width == 2 && slices.Max(found[exemplar:]) == absent && found[source] != 1 && found[target] != 0:
		if c.spec.text == "" {
			l.notef("line %d is read as a header, with the source in its first column and the target in its second", l.line)
		}
		return c.guessColumns(l)
	}
	return found, fault.Inputf("%s: cannot tell which columns hold the source and the target; %s; "+
		"name them with --columns source=NAME,target=NAME", c.fileName, l.found())
}

func (c *Corpus) guessColumns(l *layout) (columns, error) {
	var of [kinds][]int
	for i := range l.width {
		k := kindOfColumn(l.body, i)
		of[k] = append(of[k], i)
	}
	found := noColumns
	if l.width == 2 && (len(l.body) < 3 || of[nothing] != nil) && of[trees] == nil {
		// So few rows say nothing of their columns: "12" and "no" are sentences too.
		of = [kinds][]int{sentences: {0, 1}}
	}
	text := of[sentences]
	if len(text) != 2 {
		return found, fault.Inputf("%s: a pair needs two columns of text, and this file has %d; %s; "+
			"say which is which with --columns, such as --columns source,exemplar,target", c.fileName, len(text), l.found())
	}
	found[source], found[target] = text[0], text[1]
	// Whole numbers before the text are identifiers. After it they may be grades.
	scores := append(of[fractions], slices.DeleteFunc(of[wholeNumbers], func(i int) bool { return i < text[1] })...)
	graded := len(scores) > len(of[fractions]) && c.options.MinScore == nil && of[labels] == nil
	if len(of[labels]) > 1 || graded || (len(of[trees]) != 0 && len(of[trees]) != 2) {
		return found, fault.Inputf("%s: cannot tell what the columns beside the sentences mean; %s; "+
			"give each a role or - with --columns, such as --columns source,target,score", c.fileName, l.found())
	}
	if len(scores) == 1 {
		found[score] = scores[0]
	}
	if of[labels] != nil {
		found[label] = of[labels][0]
	}
	if of[trees] != nil {
		found[sourceTree], found[targetTree] = of[trees][0], of[trees][1]
	}
	return found, nil
}
