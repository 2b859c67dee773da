package ingest

import (
	"regexp"
	"slices"
)

// bind settles the columns, between what the file says and what the user says.
func (c *Corpus) bind(l *layout) error {
	if c.isTable {
		return l.bindTable(c.spec.names[sentence])
	}
	for column := range l.width {
		l.profiles = append(l.profiles, profileOf(l.body, column))
		l.hasSentences = l.hasSentences || l.holdsSentences(column)
	}
	own, named := l.namedColumns()
	var err error
	if !own.givesPairs() {
		own, err = c.unnamedColumns(l, own, named)
	}
	named = named && err == nil
	l.binding = own
	if c.spec.text != "" {
		l.binding, err = c.givenColumns(l, own, named)
	}
	if err != nil {
		return err
	}
	l.origin = slices.Index(l.header, "conditions_from")
	if c.spec.names[exemplar] != "" {
		l.origin = absent
	}
	c.noteLabel(l, named)
	c.noteScore(l)
	if c.spec.givesText() {
		l.noteTags()
	}
	return l.findKept(c.options.KeepColumns)
}

// namedColumns returns the roles by the header's names, and whether the header is a known one.
func (l *layout) namedColumns() (binding, bool) {
	byName, known := recognise(l.header, anyColumn)
	isWords := func(column int) bool { return l.profiles[column].kind == sentences && l.holdsTags(column) }
	if byName.columns.hasPair() && isWords(byName.columns[source]) && isWords(byName.columns[target]) {
		// Pairs of words may stand beside a column of examples.
		return byName, known
	}
	found, _ := recognise(l.header, func(column int) bool { return !l.holdsTags(column) })
	chat := chatColumn(l.header)
	if !found.givesPairs() && chat != absent && l.holdsChats(chat) {
		found.columns[source] = chat
		found.columns[target] = chat
		return found, true
	}
	return found, known
}

// givenColumns applies Options.Columns. One value serves all the inputs of a run, so a file that it was
// plainly not written for keeps its own columns. named says that the header gave those.
func (c *Corpus) givenColumns(l *layout, own binding, named bool) (binding, error) {
	spec := c.spec
	heldOut := c.options.HeldOut
	if heldOut && !spec.byPlace() {
		spec = spec.within(l)
	}
	given, err := spec.apply(l, own)
	short := spec.length > 0 && spec.length < l.width
	// Benchmarks have an exemplar in their development and test files, and none in the training file.
	lacksExemplar := l.width == 2 && spec.length == 3 && spec.gives(exemplar)
	misfits := err != nil || short || (spec.byPlace() && (named || spec.isForGroups()))
	switch {
	case named && short && err == nil && isSamePair(given.columns, own.columns):
		// The header speaks for the columns beyond the list.
		for role, column := range own.columns[:sourceTree] {
			if given.columns[role] == absent && column >= spec.length {
				given.columns[role] = column
			}
		}
	case own.columns.hasPair() && (lacksExemplar || (named && short && !spec.isForGroups()) || (heldOut && misfits)):
		if !named && spec.places[target] < spec.places[source] {
			own.columns = own.columns.reversed()
		}
		if err != nil || given.columns != own.columns {
			l.notef("--columns %s does not fit this file, so the source is column %s and the target is column %s",
				spec.text, l.columnName(own.columns[source]), l.columnName(own.columns[target]))
		}
		return own, nil
	case heldOut && short && err == nil && !spec.isForGroups() && hasText(l.profiles[spec.length:]):
		return given, l.errorf("%s %s lists %d columns, but %s; give the file a header, or add - for a column to skip",
			columnsOption, spec.text, spec.length, l.found())
	}
	return given, err
}

func isSamePair(a, b columns) bool {
	hasSides := func(c columns) bool { return c[source] == b[source] && c[target] == b[target] }
	return hasSides(a) || hasSides(a.reversed())
}

// reversed exchanges the two sides of a pair.
func (c columns) reversed() columns {
	slices.Reverse(c[source : target+1])
	slices.Reverse(c[sourceTree : targetTree+1])
	return c
}

func hasText(profiles []profile) bool {
	return slices.ContainsFunc(profiles, func(p profile) bool { return p.kind == sentences })
}

// noteLabel tells of a label that the user may not expect to be used, or to be ignored.
func (c *Corpus) noteLabel(l *layout, named bool) {
	if c.spec.gives(label) {
		return
	}
	if l.columns[label] != absent {
		if !named || c.spec.text != "" {
			l.notef("column %s is read as the label; label=- in --columns ignores it", l.columnName(l.columns[label]))
		}
		return
	}
	for i := c.spec.length; i < l.width && len(l.body) > 2 && !l.columns.hasGroups(); i++ {
		if l.profiles[i].kind == labels && !slices.Contains(l.used(), i) && !l.looksLikeScore(i) {
			l.notef("column %s looks like a label but is not used; if it is one, give it that role in --columns",
				l.columnName(i))
			return
		}
	}
}

// noteScore tells of a score that leaves out no pair.
func (c *Corpus) noteScore(l *layout) {
	if l.columns[label] != absent || c.options.MinScore != nil {
		return
	}
	if l.columns[score] != absent {
		l.notef("column %s is a score; without --min-score, pairs of any score are paraphrases",
			l.columnName(l.columns[score]))
		return
	}
	column := l.unusedScore()
	if column >= c.spec.length && !c.spec.gives(score) {
		l.notef("column %s looks like a score but is not used, so pairs of any score are paraphrases; "+
			"--columns %s with --min-score uses it", l.columnName(column), l.specWithScore(column))
	}
}

var scoreName = regexp.MustCompile(`(?i)score|rating|grade|similar|confidence|relatedness|(\b|_)(sim|sts)(\b|_)`)

func (l *layout) looksLikeScore(column int) bool {
	kind := l.profiles[column].kind
	return kind == fractions || (kind.isNumeric() && scoreName.MatchString(l.headerName(column)))
}

// unusedScore returns the first column without a role that looks like a score, or absent.
func (l *layout) unusedScore() int {
	for column := range l.profiles {
		if l.looksLikeScore(column) && !slices.Contains(l.used(), column) {
			return column
		}
	}
	return absent
}

// specWithScore returns the value of Options.Columns that reads the table as now, with a column as its score.
func (l *layout) specWithScore(column int) string {
	b := l.binding
	b.columns[score] = column
	if b.columns[label] == column {
		b.columns[label] = absent
	}
	return l.specFor(b)
}

// noteTags tells of a column that the user has given the role of sentences, and that holds none.
func (l *layout) noteTags() {
	for _, column := range l.textColumns() {
		if l.holdsTags(column) {
			l.notef("column %s looks like ids or tags, and is read as sentences only because --columns says so",
				l.columnName(column))
		}
	}
}
