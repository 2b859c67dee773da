package ingest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/phrasemill/phrasemill/syntax"
)

// These bound text that is in several pairs, so that a small file cannot expand without end. Both are far above the
// length of any sentence that can be parsed.
const (
	maxSentenceInGroup = 4 << 10
	maxSourceOfList    = 16 << 10 // This counts the source's exemplar and tree too.
)

// pair is a row with the record that its source came from. One record may give many.
type pair struct {
	Row
	from record
}

// text is a sentence, or what is in its place.
type text struct {
	value   string
	problem string // problem ends a reason such as "the target ...", if the value is no sentence.
}

// appendPairs appends the pairs of a record, of which there is always at least one. In a file of groups it appends
// each sentence paired with itself.
func (c *Corpus) appendPairs(pairs []pair, r record) []pair {
	l := &c.layout
	p := pair{Row: Row{File: c.fileName, Line: r.line}, from: r}
	problem := cmp.Or(r.problem, l.checkLength(r), l.checkOtherCells(r))
	if problem != "" {
		return append(pairs, p.rejected(problem))
	}
	p.Metadata, problem = l.metadata(r)
	if problem != "" {
		return append(pairs, p.rejected(problem))
	}
	if l.columns.hasGroups() {
		return c.appendSentences(pairs, p)
	}
	first, targets, problem := l.sides(r)
	if problem != "" {
		return append(pairs, p.rejected(problem))
	}
	first = l.clean(first)
	p.Source, _ = stripInstruction(first.value, c.instruction)
	if l.columns[exemplar] != absent && r.cell(l.origin) != "target" {
		p.Exemplar = l.clean(text{value: r.cell(l.columns[exemplar])}).value
	}
	p.SourceTree = strings.TrimSpace(r.cell(l.columns[sourceTree]))
	if len(targets) == 1 && len(l.moreTargets) == 0 {
		p.TargetTree = strings.TrimSpace(r.cell(l.columns[targetTree]))
	}
	if len(targets) == 1 && (first.problem != "" || p.Source == "") {
		p.Target = l.clean(targets[0]).value
	}
	switch {
	case first.problem != "":
		return append(pairs, p.rejected("the source "+first.problem))
	case p.Source == "":
		return append(pairs, p.rejected("the source is empty"))
	case len(targets) > 1 && len(p.Source)+len(p.Exemplar)+len(p.SourceTree) > maxSourceOfList:
		return append(pairs, p.rejected("the source is too long to be a sentence"))
	}
	p.Status, p.Reason = c.judge(r)
	return l.appendTargets(pairs, p, "target", targets)
}

// appendSentences appends the sentences of a row in a file of groups.
func (c *Corpus) appendSentences(pairs []pair, p pair) []pair {
	l := &c.layout
	// Without a column for the group, each row is one.
	p.Group = strconv.Itoa(p.from.index)
	if l.columns[group] != absent {
		p.Group = groupKey(p.from.cell(l.columns[group]))
	}
	if p.Group == "" {
		return append(pairs, p.rejected("the group is empty"))
	}
	start := len(pairs)
	p.Status, p.Reason = c.judge(p.from)
	pairs = l.appendTargets(pairs, p, "sentence", l.rawTexts(p.from, l.columns[sentence]))
	for i := start; i < len(pairs); i++ {
		pairs[i].Source = pairs[i].Target
		if pairs[i].Status == Usable && len(pairs[i].Source) > maxSentenceInGroup {
			pairs[i] = pairs[i].rejectedAlone("the sentence is longer than the limit of 4 KiB in a file of groups")
		}
	}
	return pairs
}

// appendTargets appends p once with each target. Empty ones pad a short list or row, and are passed over.
func (l *layout) appendTargets(pairs []pair, p pair, role string, targets []text) []pair {
	start := len(pairs)
	for _, t := range targets {
		t = l.clean(t)
		p.Target = t.value
		switch {
		case t == text{}:
		case p.Status == Rejected:
			return append(pairs, p.rejected(p.Reason))
		case t.problem == "":
			pairs = append(pairs, p)
		case len(targets) == 1:
			pairs = append(pairs, p.rejected("the "+role+" "+t.problem))
		default:
			pairs = append(pairs, p.rejectedAlone("the "+role+" "+t.problem))
		}
	}
	if len(pairs) == start {
		return append(pairs, p.rejected("the "+role+" is empty"))
	}
	return pairs
}

// rejected rejects the whole record.
func (p pair) rejected(reason string) pair {
	p.Status = Rejected
	p.Reason = reason
	p.Text = p.from.raw
	if p.Text == "" {
		p.Text = strings.ToValidUTF8(strings.Join(p.from.cells, "\t"), "\ufffd")
	}
	return p
}

// rejectedAlone rejects one of a record's pairs.
func (p pair) rejectedAlone(reason string) pair {
	p.Status = Rejected
	p.Reason = reason
	p.Text = p.Source + "\t" + p.Target
	return p
}

// sides returns a record's source and its targets, or why it has none.
func (l *layout) sides(r record) (first text, targets []text, problem string) {
	if l.isChat() && !l.isPlain {
		request, reply, problem := lastExchange(r.cell(l.columns[source]))
		return request, []text{reply}, problem
	}
	first = r.text(l.columns[source])
	if _, ok := parseList(first.value); ok && !l.isPlain {
		first.problem = "is a list, not one sentence"
	}
	targets = l.rawTexts(r, l.columns[target])
	for _, column := range l.moreTargets {
		targets = append(targets, l.rawTexts(r, column)...)
	}
	return first, targets, ""
}

// rawTexts returns the items of a cell that holds a list, or else the cell.
func (l *layout) rawTexts(r record, column int) []text {
	cell := r.text(column)
	if l.isPlain || !startsLikeList(cell.value) {
		return []text{cell}
	}
	items, ok := parseList(cell.value)
	if !ok && l.profiles[column].lists*2 > l.profiles[column].filled {
		cell.problem = "is a list that is cut off or cannot be read"
	}
	if !ok {
		return []text{cell}
	}
	texts := make([]text, len(items))
	for i, item := range items {
		texts[i] = itemText(item)
	}
	return texts
}

func (r record) text(column int) text {
	cell := r.cell(column)
	if slices.Contains(r.notText, column) {
		return notText(cell)
	}
	return text{value: cell}
}

// itemText takes a JSON value from a list, where only a string is a sentence.
func itemText(item string) text {
	value, ok := jsonText(item)
	if !ok || (value != "" && item[0] != '"') {
		return notText(value)
	}
	return text{value: value}
}

func notText(value string) text {
	return text{value, fmt.Sprintf("is not text: %.40s", strings.ToValidUTF8(value, "\ufffd"))}
}

// clean returns a text as a row holds it, and finds what is wrong with it.
func (l *layout) clean(t text) text {
	value, ok := l.escapes.undo(strings.TrimPrefix(t.value, byteOrderMark))
	if !ok {
		t.problem = "is a b'...' literal that is cut off or is not UTF-8"
	}
	t.problem = cmp.Or(t.problem, checkText(value))
	if t.problem != "" {
		value = strings.ToValidUTF8(value, "\ufffd")
	}
	t.value = syntax.Clean(value)
	return t
}

func checkText(value string) (problem string) {
	switch {
	case value == "#NAME?" || value == "#REF!" || value == "#VALUE!":
		return "is a spreadsheet's error, " + value + "; a cell that starts with =, + or - is taken for a formula"
	case !utf8.ValidString(value):
		return "is not valid UTF-8"
	case strings.Contains(value, "\x00"):
		return "holds a NUL character"
	}
	return ""
}

// checkOtherCells returns why a cell beside the sentences cannot be taken as it stands, if there is a reason.
func (l *layout) checkOtherCells(r record) string {
	for _, role := range [...]int{exemplar, label, sourceTree, targetTree, group} {
		if l.columns[role] == absent {
			continue
		}
		cell := r.text(l.columns[role])
		problem := cmp.Or(cell.problem, checkText(cell.value))
		if problem != "" {
			return "the " + roleNames[role] + " " + problem
		}
	}
	return ""
}
