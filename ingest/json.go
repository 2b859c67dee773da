package ingest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
)

const (
	formatJSON      = "json"
	formatJSONLines = "jsonl"

	// flattenDepth is how far into nested values columns are looked for.
	flattenDepth = 3
	// A longer name is data, and gets no column.
	maxNameBytes = 500
)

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
	values := t.rawLines
	wrapper := c.wrapperOf(t.head)
	if wrapper != "" {
		format = formatJSON
		c.notef("the rows are read from the list %.50s", strings.ToValidUTF8(wrapper, "\ufffd"))
	}
	if c.about.Format = format; format == formatJSON {
		values = func(ctx context.Context) lines { return t.jsonValues(ctx, wrapper) }
	}
	found, err := c.surveyText(t, values(ctx))
	byColumn := wrapper == "" && found.filled <= 1 && columnStart.MatchString(t.head)
	if err != nil && byColumn {
		err = fmt.Errorf("%w; %s", err, byColumnAdvice)
	}
	if err != nil || found.filled == 0 {
		return err
	}
	table := &jsonTable{text: t, places: map[string]int{}, learning: true}
	for l, err := range values(ctx) {
		if err != nil {
			return err
		}
		if value := strings.TrimSpace(l.text); json.Valid([]byte(value)) {
			table.positional = value[0] == '['
			break
		}
	}
	c.records = func(ctx context.Context) records { return table.records(t.decode(values(ctx))) }
	// A label that only late rows have must not be missed, so every row is asked for its names.
	for l, err := range t.decode(values(ctx)) {
		if err == nil && !isBlank(l.text) && !table.knowsAll(l.text) {
			_, err = table.record(l)
		}
		if err != nil {
			return err
		}
	}
	table.learning = false
	sample, err := sampleOf(c.records(ctx))
	switch {
	case err != nil:
		return err
	case len(sample) == 0:
		c.records = nil
	case table.positional:
		c.layout, err = c.findLayout(sample)
		// In an array on one line, line numbers cannot tell the header from the rows.
		c.records, c.layout.line = withoutHeader(c.records, sample, c.layout), 0
	case table.names == nil:
		return fault.Inputf("%s:%d: %s", t.Name, sample[0].line, cmp.Or(sample[0].problem, "the objects are empty"))
	default:
		c.layout, err = c.namedLayout(table.names, sample)
		if byColumn && err != nil {
			err = fmt.Errorf("%w; or %s", err, byColumnAdvice)
		} else if byColumn && slices.Contains(sample[0].notText, c.layout.columns[source]) {
			err = fault.Inputf("%s: %s", t.Name, byColumnAdvice)
		}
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
	if nestedTooDeep(value) {
		return r, tooDeep(j.text.File, l.number)
	}
	valid := json.Valid([]byte(value))
	if !valid {
		value = mended(value)
		valid = json.Valid([]byte(value))
	}
	switch {
	case l.garbled:
		r.problem = j.text.garbledReason()
	case !valid:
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

var stringOrNaN = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

// mended returns a value without a comma after it, and with null for the NaN and Infinity that
// Python writes.
func mended(value string) string {
	return stringOrNaN.ReplaceAllStringFunc(strings.TrimSuffix(value, ","), func(token string) string {
		if token[0] == '"' {
			return token
		}
		return "null"
	})
}

// knowsAll reports whether a row is a flat object whose names have their columns already.
func (j *jsonTable) knowsAll(text string) bool {
	if text[0] != '{' {
		return false
	}
	for member := range slices.Chunk(members(text), 2) {
		_, known := j.places[strings.ToLower(strings.Trim(member[0], `"`))]
		if c := member[len(member)-1][0]; !known || c == '{' || c == '[' {
			return false
		}
	}
	return true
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
		if !known && j.learning && len(name) <= maxNameBytes && (depth == 0 || len(j.names) < 256) {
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
