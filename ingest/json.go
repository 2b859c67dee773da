package ingest

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
)

const (
	formatJSON      = "json"
	formatJSONLines = "jsonl"

	// flattenDepth is how far into nested values columns are looked for.
	flattenDepth = 3
)

var (
	arrayStart  = regexp.MustCompile(`^\s*\[\s*(\{\s*("|\}\s*[,\]])|\[\s*("|\d+\s*,|\[\s*\[)|\]\s*$)`)
	objectStart = regexp.MustCompile(`^\s*\{\s*"[^"\n]*"\s*:`)
	// An object whose first line stops after an opening bracket or a comma is indented over lines.
	indentedStart = regexp.MustCompile(`^\s*\{([ \t]*[\r\n]|[^\n]*[\[{,][ \t\r]*\n[ \t]+["{\[])`)
)

// jsonFormat tells the two JSON formats from each other and from tables, where it is empty.
func (t *textFile) jsonFormat() string {
	first, _, _ := strings.Cut(strings.TrimSpace(t.head), "\n")
	switch extension := t.extension(); {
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

// jsonTable turns JSON values into records. An object's members are its cells, and nested ones
// have dotted names. A row that is an array has its cells by position.
type jsonTable struct {
	text       *textFile
	positional bool
	names      []string
	places     map[string]int // by name in lower case
	learning   bool           // a new name gets a column
}

func (c *Corpus) openJSON(ctx context.Context, t *textFile, format string) error {
	c.about.Format = format
	values := t.rawLines
	if format == formatJSON {
		values = t.jsonValues
	}
	found, err := c.surveyText(t, values(ctx))
	if err != nil || found.filled == 0 {
		return err
	}
	table := &jsonTable{text: t, places: map[string]int{}, learning: true}
	for l := range values(ctx) {
		if value := strings.TrimSpace(l.text); json.Valid([]byte(value)) {
			table.positional = value[0] == '['
			break
		}
	}
	c.records = func(ctx context.Context) records { return table.records(t.decode(values(ctx))) }
	// A label that only late rows have must not be missed, so every row is asked for its names.
	var firstBad record
	for r, err := range c.records(ctx) {
		if err != nil {
			return err
		}
		if r.problem != "" && firstBad.line == 0 {
			firstBad = r
		}
	}
	table.learning = false
	sample, err := sampleOf(c.records(ctx))
	switch {
	case err != nil:
		return err
	case table.positional && len(sample) > 0:
		c.layout, err = c.findLayout(sample)
		// In an array on one line, line numbers cannot tell the header from the rows.
		c.records, c.layout.line = withoutHeader(c.records, sample, c.layout), 0
	case table.names == nil:
		return fault.Inputf("%s:%d: %s", t.Name, max(firstBad.line, 1), cmp.Or(firstBad.problem, "the objects are empty"))
	default:
		c.layout, err = c.namedLayout(table.names, sample)
	}
	return err
}

// withoutHeader drops the record that holds a layout's names.
func withoutHeader(all func(context.Context) records, sample []record, l layout) func(context.Context) records {
	at := -1
	for i, r := range sample {
		if l.header != nil && r.line == l.line && strings.TrimSpace(r.cell(l.width-1)) == l.header[l.width-1] {
			at = i
			break
		}
	}
	return func(ctx context.Context) records {
		return func(yield func(record, error) bool) {
			i := 0
			for r, err := range all(ctx) {
				if (i != at || err != nil) && !yield(r, err) {
					return
				}
				i++
			}
		}
	}
}

func (j *jsonTable) records(values lines) records {
	return func(yield func(record, error) bool) {
		for l, err := range values {
			if err == nil && isBlank(l.text) {
				continue
			}
			var r record
			if err == nil {
				r, err = j.record(l)
			}
			if !yield(r, err) || err != nil {
				return
			}
		}
	}
}

func (j *jsonTable) record(l line) (record, error) {
	r := record{line: l.number, raw: l.text, cells: make([]string, len(j.names))}
	value := strings.TrimSpace(l.text)
	if _, depth := valueEnd(value); depth > maxNesting {
		return r, tooDeep(j.text.File, l.number)
	}
	switch {
	case l.garbled:
		r.problem = j.text.garbledReason()
	case !json.Valid([]byte(value)):
		r.problem = "the row is not valid JSON: " + json.Unmarshal([]byte(value), new(json.RawMessage)).Error()
	case j.positional && value[0] == '[':
		for _, item := range members(value) {
			r.set(len(r.cells), item)
		}
	case j.positional || value[0] != '{':
		r.problem = "the row is not a JSON object, or not of the first row's kind"
	default:
		j.flatten(&r, "", value, 0)
	}
	if len(r.cells) > maxColumns {
		return r, tooWide(j.text.File, l.number)
	}
	return r, nil
}

func tooDeep(file File, line int) error {
	return fault.Inputf("%s:%d: values are nested deeper than the limit of %d", file.Name, line, maxNesting)
}

// flatten stores the members of an object, or of a list of two, which is how some corpora hold a pair.
func (j *jsonTable) flatten(r *record, prefix, value string, depth int) {
	parts := members(value)
	if value[0] == '[' && len(parts) != 2 {
		return
	}
	for i := 0; i < len(parts) && len(r.cells) <= maxColumns; i++ {
		name := strconv.Itoa(i)
		if value[0] == '{' {
			name, _ = unquoteJSON(parts[i])
			i++
		}
		name = prefix + name
		key := strings.ToLower(name)
		place, known := j.places[key]
		// Nested names may be data, such as a count for each word, so they never reach the limit.
		if !known && j.learning && (depth == 0 || len(j.names) < 256) {
			place, known = len(j.names), true
			j.places[key], j.names = place, append(j.names, strings.Clone(name))
		}
		if known {
			r.set(place, parts[i])
		}
		if c := parts[i][0]; known && (c == '{' || c == '[') && depth < flattenDepth {
			j.flatten(r, name+".", parts[i], depth+1)
		}
	}
}

// set stores a JSON value as a cell.
func (r *record) set(place int, value string) {
	for len(r.cells) <= place {
		r.cells = append(r.cells, "")
	}
	ok := true
	switch value[0] {
	case '"':
		value, ok = unquoteJSON(value)
	case 'n':
		value = ""
	case '{', '[':
		ok = false
	}
	// Two values under one name leave it open which is meant.
	if !ok || (r.cells[place] != "" && r.cells[place] != value) {
		r.notText = append(r.notText, place)
	}
	r.cells[place] = value
}

// unquoteJSON reads a valid string. It fails on half of a surrogate pair.
func unquoteJSON(quoted string) (text string, ok bool) {
	if !strings.Contains(quoted, `\`) {
		return quoted[1 : len(quoted)-1], true
	}
	err := json.Unmarshal([]byte(quoted), &text)
	written := strings.Count(quoted, "\ufffd") + strings.Count(quoted, `\ufffd`) + strings.Count(quoted, `\uFFFD`)
	return text, err == nil && strings.Count(text, "\ufffd") <= written
}
