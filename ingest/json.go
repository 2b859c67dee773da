package ingest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
)

const (
	// flattenDepth is how far into nested values columns are looked for.
	flattenDepth = 3
	// A name that is longer than maxNameBytes is data, and gets no column.
	maxNameBytes = 500
	// Nested names may be data too, such as a count for each word, so they get columns only up to maxNestedColumns.
	maxNestedColumns = 256
)

// jsonTable turns JSON values into records. An object's members are its cells, and nested ones
// have dotted names. A row that is an array has its cells by position.
type jsonTable struct {
	text       *textFile
	values     func(context.Context) lines // values yields the rows, which are not decoded yet.
	positional bool
	whole      bool // whole means that it is read as a Table: with the values' types, and no column for a nested name.
	names      []string
	places     map[string]int // places finds a column by its name in lower case.
	learning   bool           // learning means that a new name gets a column.
}

// openJSONTable takes its own copy of the file, since it settles the copy's encoding.
func (c *Corpus) openJSONTable(ctx context.Context, t textFile, format, wrapper string) error {
	c.about.Format = format
	table := &jsonTable{text: &t, values: t.rawLines, places: map[string]int{}, whole: c.isTable}
	if format == formatJSON {
		table.values = func(ctx context.Context) lines { return t.jsonValues(ctx, wrapper) }
	}
	if wrapper != "" {
		c.notef("the rows are read from the list %.50q", wrapper)
	}
	found, err := c.surveyText(&t, table.values(ctx))
	byColumn := wrapper == "" && found.filled <= 1 && columnStart.MatchString(t.head)
	if err == nil && found.filled > 0 {
		err = c.findJSONLayout(ctx, table, byColumn)
	}
	if err != nil && byColumn {
		return fmt.Errorf("%w; %s", err, byColumnAdvice)
	}
	return err
}

func (c *Corpus) findJSONLayout(ctx context.Context, table *jsonTable, byColumn bool) error {
	if err := table.learnNames(ctx); err != nil {
		return err
	}
	sample, err := sampleOf(table.records(ctx))
	if err != nil || len(sample) == 0 {
		return err
	}
	c.records = table.records
	if table.positional {
		c.layout, err = c.findLayout(sample)
		// In an array on one line, line numbers cannot tell the header from the rows.
		c.records = withoutRecord(table.records, c.layout.headerIndex)
		c.layout.line = 0
		return err
	}
	if table.names == nil {
		problem := cmp.Or(sample[0].problem, "the objects are empty")
		return fault.Inputf("%s:%d: %s", table.text.Name, sample[0].line, problem)
	}
	c.layout, err = c.namedLayout(table.names, sample)
	if err == nil && byColumn && slices.Contains(sample[0].notText, c.layout.textColumns()[0]) {
		return fault.Inputf("%s: the source is not text", table.text.Name)
	}
	return err
}

// withoutRecord drops one record by its index.
func withoutRecord(all func(context.Context) records, index int) func(context.Context) records {
	return func(ctx context.Context) records {
		return func(yield func(record, error) bool) {
			i := 0
			for r, err := range all(ctx) {
				if (i != index || err != nil) && !yield(r, err) {
					return
				}
				i++
			}
		}
	}
}

// learnNames asks every row for its names, so that a label that only late rows have is not missed.
func (j *jsonTable) learnNames(ctx context.Context) error {
	for l, err := range j.values(ctx) {
		if err != nil {
			return err
		}
		if json.Valid([]byte(l.text)) {
			j.positional = strings.TrimSpace(l.text)[0] == '['
			break
		}
	}
	j.learning = true
	for l, err := range j.text.decode(j.values(ctx)) {
		if err == nil && !j.positional && !j.knowsAll(l.text) {
			_, err = j.record(l)
		}
		if err != nil {
			return err
		}
	}
	j.learning = false
	return nil
}

// knowsAll reports whether a row is plainly a flat object whose names have their columns already, which saves
// parsing most rows twice.
func (j *jsonTable) knowsAll(text string) bool {
	unknown := strings.Count(text, `":`)
	for _, name := range j.names[:min(len(j.names), maxNestedColumns)] {
		unknown -= strings.Count(text, `"`+name+`":`)
	}
	return unknown == 0 && strings.LastIndexAny(text, "{[") == 0 && !strings.Contains(text, `" :`)
}

func (j *jsonTable) records(ctx context.Context) records {
	return sequence(func(yield func(record) bool) error {
		for l, err := range j.text.decode(j.values(ctx)) {
			if err != nil {
				return err
			}
			if isBlank(l.text) {
				continue
			}
			r, err := j.record(l)
			if err != nil || !yield(r) {
				return err
			}
		}
		return nil
	})
}

func (j *jsonTable) record(l line) (record, error) {
	r := record{line: l.number, raw: l.text, cells: make([]string, len(j.names))}
	value, err := validJSON(l.text)
	switch {
	case l.garbled:
		r.problem = j.text.garbledReason()
	case err != nil:
		r.problem = "the row is not valid JSON: " + err.Error()
	case j.positional && value[0] == '[':
		for _, item := range members(value) {
			r.set(len(r.cells), item.value)
		}
	case j.positional || value[0] != '{':
		r.problem = "the row is not a JSON object, or not of the first row's kind"
	default:
		if j.whole {
			r.json = slices.Repeat([]string{"null"}, len(j.names)) // A member may be missing.
		}
		j.flatten(&r, "", value, 0)
	}
	if len(r.cells) > maxColumns {
		return r, tooWide(j.text.File, l.number)
	}
	return r, nil
}

// validJSON returns text without the space around it, and mended as lenientReader does if it needs to be.
func validJSON(text string) (string, error) {
	text = strings.TrimSpace(text)
	if json.Valid([]byte(text)) {
		return text, nil
	}
	mended, _ := io.ReadAll(newLenientReader(strings.NewReader(text)))
	var value json.RawMessage
	err := json.Unmarshal(mended, &value)
	return string(value), err
}

// member is a member of an object, or an item of a list under its index. Its value is still JSON.
type member struct{ name, value string }

// members takes a valid object or list apart. Unlike a map, it keeps the order and a name that comes twice.
func members(value string) []member {
	var all []member
	var raw json.RawMessage
	decoder := json.NewDecoder(strings.NewReader(value))
	_, _ = decoder.Token()
	for decoder.More() {
		name := strconv.Itoa(len(all))
		if value[0] == '{' {
			token, _ := decoder.Token()
			name, _ = token.(string)
		}
		if err := decoder.Decode(&raw); err != nil {
			break
		}
		all = append(all, member{name, string(raw)})
	}
	return all
}

func memberNames(value string) []string {
	var names []string
	for _, m := range members(value) {
		names = append(names, m.name)
	}
	return names
}

// flatten stores the members of an object, or of a list of two, which is how some corpora hold a pair.
func (j *jsonTable) flatten(r *record, prefix, value string, depth int) {
	all := members(value)
	if value[0] == '[' && len(all) != 2 {
		return
	}
	for _, m := range all {
		place, ok := j.place(prefix+m.name, depth)
		if !ok {
			continue
		}
		r.set(place, m.value)
		if j.whole && !j.learning && m.value[0] == '"' {
			r.json[place] = ""
		} else if j.whole && !j.learning {
			r.json[place] = m.value
		}
		if (m.value[0] == '{' || m.value[0] == '[') && depth < flattenDepth && !j.whole {
			j.flatten(r, prefix+m.name+".", m.value, depth+1)
		}
	}
}

// place returns the column of a name, if it has one or may get one.
func (j *jsonTable) place(name string, depth int) (int, bool) {
	key := strings.ToLower(name)
	if place, ok := j.places[key]; ok {
		return place, true
	}
	isFull := len(j.names) > maxColumns || (depth > 0 && len(j.names) >= maxNestedColumns)
	if !j.learning || isFull || len(name) > maxNameBytes {
		return 0, false
	}
	j.places[key] = len(j.names)
	j.names = append(j.names, name)
	return j.places[key], true
}

// set stores a JSON value as a cell.
func (r *record) set(place int, value string) {
	for len(r.cells) <= place {
		r.cells = append(r.cells, "")
	}
	text, ok := jsonText(value)
	// Two values under one name leave it open which is meant.
	if !ok || (r.cells[place] != "" && r.cells[place] != text) {
		r.notText = append(r.notText, place)
	}
	r.cells[place] = text
}

// jsonText returns a valid value as a cell. It is not text if it is a list or an object, or if it holds half of
// a surrogate pair.
func jsonText(value string) (text string, isText bool) {
	switch {
	case value == "null":
		return "", true
	case value[0] != '"':
		return value, value[0] != '{' && value[0] != '['
	case !strings.Contains(value, `\`):
		return value[1 : len(value)-1], true
	}
	err := json.Unmarshal([]byte(value), &text)
	written := strings.Count(value, "\ufffd") + strings.Count(value, `\ufffd`) + strings.Count(value, `\uFFFD`)
	return text, err == nil && strings.Count(text, "\ufffd") <= written
}
