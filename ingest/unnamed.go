package ingest

import (
	"regexp"
	"slices"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// unnamedColumns is for a table whose names give no pairs. found has the roles that they do give.
func (c *Corpus) unnamedColumns(l *layout, found binding, known bool) (binding, error) {
	if l.header == nil || isNumbering(l.header) {
		return c.guessColumns(l)
	}
	named := found.columns
	inOrder := slices.Max(named[exemplar:]) == absent && named[source] != 1 && named[target] != 0
	if !known && !l.keyed && l.width == 2 && inOrder {
		if c.spec.text == "" {
			l.notef("line %d is read as a header, with the source in its first column and the target in its second",
				l.line)
		}
		return c.guessColumns(l)
	}
	return found, l.errorf("cannot tell which columns hold the source and the target; %s; %w", l.found(),
		l.advice("name them with %s source=NAME,target=NAME"))
}

// guessColumns gives roles by what the columns hold.
func (c *Corpus) guessColumns(l *layout) (binding, error) {
	var of [kinds][]int
	var tags []int
	for column, p := range l.profiles {
		if p.kind == sentences && l.holdsTags(column) {
			tags = append(tags, column)
		} else {
			of[p.kind] = append(of[p.kind], column)
		}
	}
	saysLittle := l.width == 2 && (len(l.body) < 3 || of[nothing] != nil) && of[trees] == nil
	if saysLittle && !l.holdsTags(0) && !l.holdsTags(1) {
		// So few rows say nothing of their columns: "12" and "no" are sentences too.
		of = [kinds][]int{sentences: {0, 1}}
	}
	text := of[sentences]
	if len(text) != 2 {
		return noBinding, l.errorf("a pair needs two columns of text, and this file has %d; %s; %w", len(text),
			l.found(), l.advice("say which is which with %[1]s, such as %[1]s source,exemplar,target"))
	}
	// Whole numbers and codes before the text are identifiers. After it they may be grades, and so may any tag.
	isBefore := func(column int) bool { return column < text[1] }
	scores := slices.Concat(of[fractions], slices.DeleteFunc(of[wholeNumbers], isBefore))
	tags = append(tags, slices.DeleteFunc(of[identifiers], isBefore)...)
	graded := len(scores) > len(of[fractions]) && c.options.MinScore == nil && of[labels] == nil
	if len(of[labels]) > 1 || graded || len(tags) > 0 || (len(of[trees]) != 0 && len(of[trees]) != 2) {
		sides := noBinding
		copy(sides.columns[source:], text)
		return noBinding, l.errorf("cannot tell what the columns beside the sentences mean; %s; %s %s ignores them, "+
			"and label=NUMBER or score=NUMBER in that value uses one", l.found(), columnsOption, l.specFor(sides))
	}
	found := noColumns
	copy(found[source:], text)
	copy(found[sourceTree:], of[trees])
	copy(found[label:], of[labels])
	wantsScore := c.options.MinScore != nil && !c.options.HeldOut && c.spec.text == ""
	if len(scores) == 1 {
		found[score] = scores[0]
	} else if len(scores) == 0 && wantsScore && found[label] > text[1] {
		// A file sorted by score starts with ones or zeros alone.
		found[score] = found[label]
		found[label] = absent
	}
	return binding{columns: found}, nil
}

// advice says how to read a table that looks like groups. For any other it formats usual with the option's name.
func (l *layout) advice(usual string) error {
	var text []int
	for column, p := range l.profiles {
		// The items of a list have columns of their own, right after the list's.
		isItem := len(text) == 1 && l.profiles[text[0]].lists > 0 && column <= text[0]+2 && l.keyed
		if p.sentences*2 > len(l.body) && p.kind == sentences && !isItem {
			text = append(text, column)
		}
	}
	if len(text) != 1 {
		return fault.Inputf(usual, columnsOption)
	}
	b := noBinding
	b.columns[sentence] = text[0]
	if l.profiles[text[0]].lists*2 > len(l.body) {
		return fault.Inputf("if the sentences of each list paraphrase each other, read them with %s %s",
			columnsOption, l.specFor(b))
	}
	b.columns[group] = l.likeliestGroup(text[0])
	if b.columns[group] == absent {
		return fault.Inputf(usual, columnsOption)
	}
	return fault.Inputf("if rows that agree in column %s paraphrase each other, read them as groups with %s %s",
		l.columnName(b.columns[group]), columnsOption, l.specFor(b))
}

var groupHint = regexp.MustCompile(`(?i)group|cluster|image|video|(^|[^a-z])set`)

// likeliestGroup returns the column that best fits the name of a group, or absent. Its values repeat, but unlike a
// language's or a split's they are many. A file's first rows may show no repeat, so its name counts too.
func (l *layout) likeliestGroup(text int) int {
	best := absent
	bestPoints := 0
	for column, p := range l.profiles {
		repeats := p.distinct < p.filled
		mayRepeat := repeats || len(l.body) == sampleRows || groupHint.MatchString(l.headerName(column))
		if column == text || p.filled*2 <= len(l.body) || p.lists > 0 || !mayRepeat {
			continue
		}
		points := 1
		if repeats && p.distinct*100 >= p.filled {
			points += 2
		}
		if p.distinct > 1 && p.kind != labels {
			points++
		}
		if groupHint.MatchString(l.headerName(column)) {
			points += 2
		}
		if points > bestPoints {
			best = column
			bestPoints = points
		}
	}
	return best
}
