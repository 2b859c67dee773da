package ingest

import (
	"slices"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// bind settles the columns, between what the file says and what the user says.
func (c *Corpus) bind(l *layout) error {
	own, err := c.ownColumns(l)
	_, named := recognise(l.header)
	named = named && err == nil
	if l.columns = own; c.spec.text != "" {
		l.columns, err = c.givenColumns(l, own, named)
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

// givenColumns applies --columns. One value serves all the inputs of a run, so a file that it was
// plainly not written for keeps its own columns. named says that the header gave those.
func (c *Corpus) givenColumns(l *layout, own columns, named bool) (columns, error) {
	spec, heldOut := c.spec, c.options.HeldOut
	if heldOut && !spec.byPlace() {
		spec = spec.within(l)
	}
	given, err := spec.apply(c.fileName, l, own)
	short := spec.length > 0 && spec.length < l.width
	samePair := err == nil && min(given[source], given[target]) == min(own[source], own[target]) &&
		max(given[source], given[target]) == max(own[source], own[target])
	// Benchmarks have an exemplar in their development and test files, and none in the training file.
	lacksExemplar := l.width == 2 && spec.length == 3 && spec.places[exemplar] != absent
	switch {
	case named && short && samePair:
		// The header speaks for the columns beyond the list.
		for r, column := range own[:sourceTree] {
			if given[r] == absent && column >= spec.length {
				given[r] = column
			}
		}
	case own.hasPair() && (lacksExemplar || (named && short) || (heldOut && (err != nil || short || (named && spec.byPlace())))):
		if !named && spec.places[target] < spec.places[source] {
			own[source], own[target], own[sourceTree], own[targetTree] = own[target], own[source], own[targetTree], own[sourceTree]
		}
		if err != nil || given != own {
			l.notef("--columns %s does not fit this file, so the source is column %s and the target is column %s",
				spec.text, l.columnName(own[source]), l.columnName(own[target]))
		}
		return own, nil
	case heldOut && short && err == nil && l.hasTextFrom(spec.length):
		err = fault.Inputf("%s: --columns %s lists %d columns, but %s; give the file a header, or add - for a column to skip",
			c.fileName, spec.text, spec.length, l.found())
	}
	return given, err
}

func (l *layout) hasTextFrom(column int) bool {
	for ; column < l.width; column++ {
		if kindOfColumn(l.body, column) == sentences {
			return true
		}
	}
	return false
}

// noteColumns tells of a label or a score that the user may not expect to be used, or to be ignored.
func (c *Corpus) noteColumns(l *layout, named bool) {
	column := l.columns[label]
	if column == absent && l.columns[score] != absent && c.options.MinScore == nil {
		l.notef("column %s is a score; without --min-score, pairs of any score are paraphrases", l.columnName(l.columns[score]))
	}
	switch {
	case column != absent && c.spec.places[label] == absent && c.spec.names[label] == "" && (!named || c.spec.text != ""):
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
	if l.width == 2 && (len(l.body) < 3 || of[nothing] != nil) && of[trees] == nil {
		// So few rows say nothing of their columns: "12" and "no" are sentences too.
		of = [kinds][]int{sentences: {0, 1}}
	}
	text := of[sentences]
	if len(text) != 2 {
		return noColumns, fault.Inputf("%s: a pair needs two columns of text, and this file has %d; %s; "+
			"say which is which with --columns, such as --columns source,exemplar,target", c.fileName, len(text), l.found())
	}
	// Whole numbers before the text are identifiers. After it they may be grades.
	scores := append(of[fractions], slices.DeleteFunc(of[wholeNumbers], func(i int) bool { return i < text[1] })...)
	graded := len(scores) > len(of[fractions]) && c.options.MinScore == nil && of[labels] == nil
	if len(of[labels]) > 1 || graded || (len(of[trees]) != 0 && len(of[trees]) != 2) {
		return noColumns, fault.Inputf("%s: cannot tell what the columns beside the sentences mean; %s; "+
			"give each a role or - with --columns, such as --columns source,target,score", c.fileName, l.found())
	}
	found := noColumns
	found[source], found[target] = text[0], text[1]
	if of[labels] != nil {
		found[label] = of[labels][0]
	}
	if len(scores) == 1 {
		found[score] = scores[0]
	} else if len(scores) == 0 && c.options.MinScore != nil && !c.options.HeldOut && c.spec.text == "" && found[label] > text[1] {
		// A file sorted by score starts with ones or zeros alone.
		found[score], found[label] = found[label], absent
	}
	if of[trees] != nil {
		found[sourceTree], found[targetTree] = of[trees][0], of[trees][1]
	}
	return found, nil
}
