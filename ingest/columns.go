package ingest

import (
	"slices"
	"strconv"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// These are the roles of a column. A table has a source and a target, or else sentences in groups.
const (
	source = iota
	target
	exemplar
	label
	score
	sourceTree
	targetTree
	group
	sentence
	roles
)

var roleNames = [roles]string{
	"source", "target", "exemplar", "label", "score", "source_tree", "target_tree", "group", "sentence",
}

// columns holds each role's column, from 0.
type columns [roles]int

const absent = -1

var noColumns = columns(slices.Repeat([]int{absent}, roles))

func (c columns) hasPair() bool   { return c[source] != absent && c[target] != absent }
func (c columns) hasGroups() bool { return c[sentence] != absent }

// binding is all the columns that have roles.
type binding struct {
	columns     columns
	moreTargets []int // moreTargets are the columns beyond the first that hold a paraphrase of the source.
}

var noBinding = binding{columns: noColumns}

// isChat reports whether one column holds both sides of a pair, as the turns of a chat.
func (b binding) isChat() bool { return b.columns.hasPair() && b.columns[source] == b.columns[target] }

func (b binding) givesPairs() bool { return b.columns.hasPair() || b.columns.hasGroups() }

// used returns every column that has a role, and absent for each role that has none.
func (b binding) used() []int { return slices.Concat(b.columns[:], b.moreTargets) }

// textColumns returns the columns that hold the two sides of pairs.
func (b binding) textColumns() []int {
	if b.columns.hasGroups() {
		return []int{b.columns[sentence]}
	}
	return append([]int{b.columns[source], b.columns[target]}, b.moreTargets...)
}

// columnSpec is Options.Columns, parsed.
type columnSpec struct {
	text        string
	length      int           // length is that of a list of positions, and 0 for names.
	places      columns       // places holds the positions.
	names       [roles]string // names holds the names or numbers. The name "-" turns a role off.
	moreTargets []string      // moreTargets holds the names or numbers of the targets after the first.
}

func parseColumns(text string) (columnSpec, error) {
	spec := columnSpec{text: text, places: noColumns}
	if text == "" {
		return spec, nil
	}
	byName := strings.Contains(text, "=")
	for i, item := range strings.Split(text, ",") {
		roleName, column, named := strings.Cut(item, "=")
		roleName = strings.ToLower(strings.TrimSpace(roleName))
		column = strings.TrimSpace(column)
		role := slices.Index(roleNames[:], roleName)
		if !byName {
			spec.length++
			column = strconv.Itoa(i + 1)
		}
		switch {
		case named != byName || column == "":
			return spec, spec.errorf("write a role for each column (source,-,target) " +
				"or a column for each role (source=q1,target=q2)")
		case roleName == "-" && !named:
		case role < 0:
			return spec, spec.errorf("%q is not a role; the roles are %s", roleName, strings.Join(roleNames[:], ", "))
		case role == target && spec.gives(target):
			spec.moreTargets = append(spec.moreTargets, column)
		case spec.gives(role):
			return spec, spec.errorf("the role %s is given twice", roleName)
		case named:
			spec.names[role] = column
		default:
			spec.places[role] = i
		}
	}
	return spec, spec.checkRoles()
}

func (s columnSpec) checkRoles() error {
	ofPairs := slices.ContainsFunc([]int{source, target, exemplar, sourceTree, targetTree}, s.gives)
	switch {
	case s.isForGroups() && ofPairs:
		return s.errorf("a file of groups has only the roles group, sentence, label and score")
	case s.isForGroups() && (!s.gives(sentence) || s.names[sentence] == "-"):
		return s.errorf("a group needs a column with the role sentence")
	case s.isForGroups():
		return nil
	case s.length > 0 && !s.places.hasPair(), s.names[source] == "-", s.names[target] == "-":
		return s.errorf("a pair needs both a source and a target")
	}
	return nil
}

func (s columnSpec) errorf(format string, args ...any) error {
	return fault.Inputf("%s %s: %w", columnsOption, s.text, fault.Inputf(format, args...))
}

func (s columnSpec) gives(role int) bool { return s.names[role] != "" || s.places[role] != absent }

func (s columnSpec) isForGroups() bool { return s.gives(group) || s.gives(sentence) }

// givesText reports whether the spec says where all the sentences are.
func (s columnSpec) givesText() bool { return s.isForGroups() || (s.gives(source) && s.gives(target)) }

// namedIn reports whether cells hold the names that the spec gives to the sentences.
func (s columnSpec) namedIn(cells []string) bool {
	has := func(role int) bool { return s.names[role] != "" && findName(cells, s.names[role]) != nil }
	return !s.byPlace() && (has(sentence) || (has(source) && has(target)))
}

// byPlace reports whether the spec counts columns instead of naming them.
func (s columnSpec) byPlace() bool {
	_, err := strconv.Atoi(s.names[source] + s.names[sentence])
	return s.length > 0 || err == nil
}

// findName returns the columns of a name: those spelled exactly so, or else those that differ only
// in case and punctuation.
func findName(header []string, name string) []int {
	var exact, loose []int
	key := nameKey(name)
	for i, cell := range header {
		if strings.TrimSpace(cell) == name {
			exact = append(exact, i)
		} else if key != "" && nameKey(cell) == key {
			loose = append(loose, i)
		}
	}
	if exact != nil {
		return exact
	}
	return loose
}

// within returns the spec without the roles beyond the sentences whose names a table lacks.
func (s columnSpec) within(l *layout) columnSpec {
	for role := exemplar; role <= targetTree; role++ {
		if s.names[role] != "-" && findName(l.header, s.names[role]) == nil {
			s.names[role] = ""
		}
	}
	return s
}

// apply returns the columns that the spec gives in a table. own has those that the table gives itself.
func (s columnSpec) apply(l *layout, own binding) (binding, error) {
	if s.length == 0 {
		return s.applyNames(l, own)
	}
	given := binding{columns: s.places}
	for _, number := range s.moreTargets {
		n, _ := strconv.Atoi(number)
		given.moreTargets = append(given.moreTargets, n-1)
	}
	if slices.Max(given.used()) >= l.width {
		return noBinding, l.errorf("%s %s lists %d columns, but %s", columnsOption, s.text, s.length, l.found())
	}
	return given, nil
}

func (s columnSpec) applyNames(l *layout, own binding) (binding, error) {
	given := noBinding
	for role, name := range s.names {
		if name == "" || name == "-" {
			continue
		}
		column, err := l.findColumn(name, role)
		if err != nil {
			return noBinding, err
		}
		isChat := role == target && column == given.columns[source] && l.holdsChats(column)
		if slices.Contains(given.used(), column) && role != exemplar && !isChat {
			return noBinding, l.errorf("%s %s gives the column %q two roles", columnsOption, s.text, name)
		}
		given.columns[role] = column
	}
	for _, name := range s.moreTargets {
		column, err := l.findColumn(name, target)
		if err != nil {
			return noBinding, err
		}
		given.moreTargets = append(given.moreTargets, column)
	}
	s.addOwn(&given, own)
	if !given.givesPairs() {
		return noBinding, l.errorf("%s %s must name both the source and the target; %s",
			columnsOption, s.text, l.found())
	}
	return given, nil
}

// addOwn gives the roles that the spec leaves out the columns that the header gives them.
func (s columnSpec) addOwn(given *binding, own binding) {
	// A tree belongs to its sentence, wherever that goes.
	for tree, side := range map[int]int{sourceTree: source, targetTree: target} {
		if given.columns[side] != absent && given.columns[side] != own.columns[side] {
			own.columns[tree] = absent
		}
	}
	taken := given.used()
	for role, column := range own.columns {
		fits := role == label || role == score
		if s.isForGroups() {
			fits = fits || role == group
		} else {
			fits = role < group || (!s.gives(source) && !s.gives(target))
		}
		if fits && !s.gives(role) && !slices.Contains(taken, column) {
			given.columns[role] = column
		}
	}
	if !s.gives(target) && !s.isForGroups() {
		given.moreTargets = slices.DeleteFunc(slices.Clone(own.moreTargets), func(column int) bool {
			return slices.Contains(taken, column)
		})
	}
}

// findColumn returns the column that has a name, or else a number.
func (l *layout) findColumn(name string, role int) (int, error) {
	places := findName(l.header, name)
	number, err := strconv.Atoi(name)
	switch {
	case len(places) == 1:
		return places[0], nil
	case len(places) > 1:
		return absent, l.errorf("several columns are named %q; give %s the number of one; %s",
			name, columnsOption, l.found())
	case err == nil && 1 <= number && number <= l.width:
		return number - 1, nil
	}
	return absent, l.errorf("%s names %q as the %s, but there is no such column; %s",
		columnsOption, name, roleNames[role], l.found())
}
