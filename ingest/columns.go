package ingest

import (
	"slices"
	"strconv"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// The roles of a column.
const (
	source = iota
	target
	exemplar
	label
	score
	sourceTree
	targetTree
	roles
)

var (
	roleNames = [roles]string{"source", "target", "exemplar", "label", "score", "source_tree", "target_tree"}
	roleList  = strings.Join(roleNames[:], ", ")
)

// columns holds each role's column, from 0.
type columns [roles]int

const absent = -1

var noColumns = columns{absent, absent, absent, absent, absent, absent, absent}

func (c columns) hasPair() bool { return c[source] != absent && c[target] != absent }

// columnSpec is the user's --columns.
type columnSpec struct {
	text   string
	length int           // of a list of positions; 0 for names
	places columns       // if by position
	names  [roles]string // if by name; "-" turns a role off
}

func parseColumns(text string) (columnSpec, error) {
	spec := columnSpec{text: text, places: noColumns}
	if text == "" {
		return spec, nil
	}
	byName := strings.Contains(text, "=")
	for i, item := range strings.Split(text, ",") {
		roleName, column, named := strings.Cut(item, "=")
		roleName, column = strings.ToLower(strings.TrimSpace(roleName)), strings.TrimSpace(column)
		r := slices.Index(roleNames[:], roleName)
		switch {
		case named != byName || (named && column == ""):
			return spec, fault.Inputf("--columns %s: write a role for each column (source,-,target) or a column for each role (source=q1,target=q2)", text)
		case roleName == "-" && !named:
			spec.length++
		case r < 0:
			return spec, fault.Inputf("--columns %s: %q is not a role; the roles are %s", text, roleName, roleList)
		case spec.names[r] != "" || spec.places[r] != absent:
			return spec, fault.Inputf("--columns %s: the role %s is given twice", text, roleName)
		case named:
			spec.names[r] = column
		default:
			spec.places[r] = i
			spec.length++
		}
	}
	if (!byName && !spec.places.hasPair()) || spec.names[source] == "-" || spec.names[target] == "-" {
		return spec, fault.Inputf("--columns %s: a pair needs both a source and a target", text)
	}
	return spec, nil
}

// namedIn reports whether cells hold the names that the spec gives to the source and the target.
func (s columnSpec) namedIn(cells []string) bool {
	return s.names[source] != "" && s.names[target] != "" &&
		len(findName(cells, s.names[source])) > 0 && len(findName(cells, s.names[target])) > 0 && !s.byPlace()
}

// byPlace reports whether the spec counts columns instead of naming them.
func (s columnSpec) byPlace() bool {
	_, err := strconv.Atoi(s.names[source])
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

// within returns the spec without the roles beyond the pair whose names a table lacks.
func (s columnSpec) within(l *layout) columnSpec {
	for r := exemplar; r < roles; r++ {
		if s.names[r] != "-" && findName(l.header, s.names[r]) == nil {
			s.names[r] = ""
		}
	}
	return s
}

// apply returns the columns that the spec gives in a table. Roles that a spec by name leaves out
// keep the columns that the header gives them.
func (s columnSpec) apply(file string, l *layout, own columns) (columns, error) {
	if s.length > 0 {
		if slices.Max(s.places[:]) >= l.width {
			return noColumns, fault.Inputf("%s: --columns %s lists %d columns, but %s", file, s.text, s.length, l.found())
		}
		return s.places, nil
	}
	given := noColumns
	for r, name := range s.names {
		if name == "" || name == "-" {
			continue
		}
		places := findName(l.header, name)
		if n, err := strconv.Atoi(name); places == nil && err == nil && 1 <= n && n <= l.width {
			places = []int{n - 1}
		}
		switch {
		case places == nil:
			return noColumns, fault.Inputf("%s: --columns names %q as the %s, but there is no such column; %s", file, name, roleNames[r], l.found())
		case len(places) > 1:
			return noColumns, fault.Inputf("%s: several columns are named %q; give --columns the number of one; %s", file, name, l.found())
		case slices.Contains(given[:], places[0]) && r != exemplar:
			return noColumns, fault.Inputf("%s: --columns %s gives the column %q two roles", file, s.text, name)
		}
		given[r] = places[0]
	}
	// A tree belongs to its sentence, wherever that goes.
	for r, side := range map[int]int{sourceTree: source, targetTree: target} {
		if given[side] != absent && given[side] != own[side] {
			own[r] = absent
		}
	}
	for r, name := range s.names {
		if name == "" && !slices.Contains(given[:], own[r]) {
			given[r] = own[r]
		}
	}
	if !given.hasPair() {
		return noColumns, fault.Inputf("%s: --columns %s must name both the source and the target; %s", file, s.text, l.found())
	}
	return given, nil
}
