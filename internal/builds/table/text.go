package table

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// AppendJSON appends the row as a JSON object on one line. A nil slice is an empty list unless its
// column is null.
func (t *Table[R]) AppendJSON(b []byte, row *R) []byte {
	value := reflect.ValueOf(row).Elem()
	b = append(b, '{')
	for i := range t.columns {
		c := &t.columns[i]
		if i > 0 {
			b = append(b, ',')
		}
		b = append(appendString(b, c.name), ':')
		if c.isNull(value) {
			b = append(b, "null"...)
		} else {
			b = appendValue(b, c.pointer(value))
		}
	}
	return append(b, '}')
}

func appendValue(b []byte, field any) []byte {
	switch v := field.(type) {
	case *string:
		return appendString(b, *v)
	case *float32:
		b = strconv.AppendFloat(b, float64(*v), 'f', -1, 32)
		// Readers that guess types take a column for integers if its first rows have no point.
		if *v == float32(int64(*v)) {
			b = append(b, ".0"...)
		}
		return b
	case **float32:
		return appendValue(b, *v)
	case *map[string]string:
		return appendObject(b, *v)
	case *[]string:
		return appendList(b, *v, appendString)
	case *[]int32:
		return appendList(b, *v, func(b []byte, n int32) []byte { return strconv.AppendInt(b, int64(n), 10) })
	default:
		return appendList(b, *field.(*[]bool), strconv.AppendBool)
	}
}

func appendObject(b []byte, entries map[string]string) []byte {
	b = append(b, '{')
	for i, key := range slices.Sorted(maps.Keys(entries)) {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(appendString(b, key), ':')
		b = appendString(b, entries[key])
	}
	return append(b, '}')
}

func appendList[T any](b []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	b = append(b, '[')
	for i, item := range items {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendItem(b, item)
	}
	return append(b, ']')
}

// appendString leaves <, > and & as they are, so that <pos:IN> can be read and searched for.
func appendString(b []byte, s string) []byte {
	plain := true
	for i := 0; plain && i < len(s); i++ {
		plain = ' ' <= s[i] && s[i] <= '~' && s[i] != '"' && s[i] != '\\'
	}
	if plain {
		return append(append(append(b, '"'), s...), '"')
	}
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // Neither a string nor a Builder can fail.
	return append(b, strings.TrimSuffix(quoted.String(), "\n")...)
}

// Names returns the names of the columns.
func (t *Table[R]) Names() (names []string) {
	for _, c := range t.columns {
		names = append(names, c.name)
	}
	return names
}

// AppendCells appends the row's cells as a spreadsheet should get them: a null is empty, a list or a
// map is JSON, and text is guarded against being taken for a formula.
func (t *Table[R]) AppendCells(cells []string, row *R) []string {
	value := reflect.ValueOf(row).Elem()
	var scratch [512]byte
	for i := range t.columns {
		c := &t.columns[i]
		field := c.pointer(value)
		if text, ok := field.(*string); ok {
			cells = append(cells, escapeFormula(*text))
		} else if c.isNull(value) {
			cells = append(cells, "")
		} else {
			cells = append(cells, string(appendValue(scratch[:0], field)))
		}
	}
	return cells
}

// escapeFormula puts an apostrophe before text that could start a formula. Text that starts with an
// apostrophe gets one too, so that removing one leading apostrophe always undoes it.
func escapeFormula(text string) string {
	first, _ := utf8.DecodeRuneInString(text)
	if strings.ContainsRune("=+-@＝＋－＠'", first) || unicode.IsSpace(first) || unicode.IsControl(first) {
		return "'" + text
	}
	return text
}
