package ingest

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
)

const (
	formatJSON      = "json"
	formatJSONLines = "jsonl"
)

var (
	arrayStart  = regexp.MustCompile(`^\s*\[\s*(\{\s*("|\}\s*[,\]])|\[\s*("|\d+\s*,|\[\s*\[)|\]\s*$)`)
	objectStart = regexp.MustCompile(`^\s*\{\s*"[^"\n]*"\s*:`)
	// An object whose first line stops after an opening bracket or a comma is indented over lines.
	indentedStart = regexp.MustCompile(`^\s*\{([ \t]*[\r\n]|[^\n]*[\[{,][ \t\r]*\n[ \t]+["{\[])`)
	// pandas by default, and any dictionary of lists, has a member for each column.
	columnStart = regexp.MustCompile(`^\s*\{\s*"[^"\n]*"\s*:\s*(\[\s*[^\s{]|\{\s*"\d+"\s*:)`)
)

const byColumnAdvice = "the JSON seems to hold an entry for each column; " +
	"write one for each row, as orient='records' does in pandas"

// jsonFormat tells the two JSON formats from each other and from tables, where it is empty.
func (t *textFile) jsonFormat() string {
	first, _, _ := strings.Cut(strings.TrimSpace(t.head), "\n")
	extension := t.extension()
	switch {
	case arrayStart.MatchString(t.head), objectStart.MatchString(t.head) && indentedStart.MatchString(t.head):
		return formatJSON
	case objectStart.MatchString(t.head), strings.HasPrefix(first, `["`) && json.Valid([]byte(first)),
		extension == ".jsonl", extension == ".ndjson":
		return formatJSONLines
	case extension == ".json":
		return formatJSON
	}
	return ""
}

// listsOfObjects looks into a file such as {"data": [{...}, {...}]}. It returns the names of the first object's
// lists of objects, apart by whether their first items have names that give pairs. It returns none if the object's
// own names give a pair.
func (c *Corpus) listsOfObjects(ctx context.Context, t *textFile) (known, others []string) {
	var outer []string
	var isFirst bool
	visit := func(name string, item line) bool {
		if item.text == "" {
			outer = append(outer, name)
		} else if isFirst && item.text[0] == '{' {
			names := memberNames(item.text)
			if c.isKnownHeader(names) || chatColumn(names) != absent {
				known = append(known, name)
			} else {
				others = append(others, name)
			}
		}
		isFirst = item.text == ""
		return len(outer) > 0 && len(outer) <= maxColumns
	}
	// An error here comes again when the rows are read.
	_ = t.withJSON(ctx, func(s *jsonStream) error { return s.walk("", visit) })
	if c.isKnownHeader(outer) {
		return nil, nil
	}
	return known, others
}

func (c *Corpus) openJSON(ctx context.Context, t *textFile, format string) error {
	known, others := c.listsOfObjects(ctx, t)
	if len(known) > 1 {
		return fault.Inputf("%s: the member %.50q holds rows, and so does the member %.50q; "+
			"give each list as a file of its own", t.Name, known[0], known[1])
	}
	if len(known) == 1 {
		return c.openJSONTable(ctx, *t, formatJSON, known[0])
	}
	err := c.openJSONTable(ctx, *t, format, "")
	isOneObject := format == formatJSON || !strings.Contains(strings.TrimSpace(t.head), "\n")
	if err != nil && isOneObject && len(others) == 1 {
		// The object is no row, so its only list is the likelier table, and has the columns to tell the user of.
		c.about.Notes = nil
		return c.openJSONTable(ctx, *t, formatJSON, others[0])
	}
	return err
}
