package table

import (
	"fmt"
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// Decode copies the rows out of a record batch. It finds columns by name and ignores those that R
// lacks. A null becomes a zero value, and an empty list a slice that is not nil.
func (t *Table[R]) Decode(record arrow.RecordBatch) (rows []R, err error) {
	// Arrow does not check a batch's offsets and lengths as it reads them, so wrong ones show here,
	// as an index out of range.
	defer func() {
		if cause := recover(); cause != nil {
			rows, err = nil, fmt.Errorf("a batch is malformed: %v", cause)
		}
	}()
	for i := range t.columns {
		c := &t.columns[i]
		want := t.schema.Field(i)
		at := record.Schema().FieldIndices(c.name)
		if c.added && (len(at) == 0 || record.Column(at[0]).DataType().ID() == arrow.NULL) {
			continue
		}
		if len(at) != 1 || !arrow.TypeEqual(record.Column(at[0]).DataType(), want.Type) {
			return nil, fmt.Errorf("it has no column %s of type %s", c.name, want.Type)
		}
		values := record.Column(at[0])
		mustHold(values)
		if rows == nil {
			rows = make([]R, values.Len())
		}
		set := setter(values)
		for r := range rows {
			if values.IsValid(r) {
				set(c.pointer(reflect.ValueOf(&rows[r]).Elem()), r)
			}
		}
	}
	return rows, nil
}

// mustHold panics if a column is longer than its data. A false length must not decide how much memory is taken.
func mustHold(values arrow.Array) {
	bitsPerValue := max(1, 8*values.DataType().Layout().Buffers[1].ByteWidth)
	if values.Len() > 0 && values.Len() > 8*values.Data().Buffers()[1].Len()/bitsPerValue {
		panic("a column is longer than its data")
	}
}

// setter returns a function that stores one of the values in a field.
func setter(values arrow.Array) func(field any, row int) {
	switch values := values.(type) {
	case *array.String:
		texts := copyStrings(values)
		return func(field any, row int) { *field.(*string) = texts[row] }
	case *array.Float32:
		return floats(values.Float32Values())
	case *array.Map:
		return stringMaps(values)
	}
	list := values.(*array.List)
	mustHold(list.ListValues())
	switch items := list.ListValues().(type) {
	case *array.String:
		return lists(list, copyStrings(items))
	case *array.Int32:
		return lists(list, append([]int32{}, items.Int32Values()...))
	}
	items := list.ListValues().(*array.Boolean)
	flags := make([]bool, items.Len())
	for i := range flags {
		flags[i] = items.Value(i)
	}
	return lists(list, flags)
}

func floats(values []float32) func(any, int) {
	return func(field any, row int) {
		if optional, ok := field.(**float32); ok {
			*optional = new(values[row])
		} else {
			*field.(*float32) = values[row]
		}
	}
}

func stringMaps(column *array.Map) func(any, int) {
	mustHold(column.Keys())
	mustHold(column.Items())
	keys := copyStrings(column.Keys().(*array.String))
	values := copyStrings(column.Items().(*array.String))
	return func(field any, row int) {
		entries := map[string]string{}
		for start, end := column.ValueOffsets(row); start < end; start++ {
			entries[keys[start]] = values[start]
		}
		*field.(*map[string]string) = entries
	}
}

func lists[T any](list *array.List, items []T) func(any, int) {
	items = slices.Clip(items)
	return func(field any, row int) {
		start, end := list.ValueOffsets(row)
		*field.(*[]T) = items[start:end:end]
	}
}

// copyStrings takes one copy of a column's text, which its strings share.
func copyStrings(values *array.String) []string {
	strings := make([]string, values.Len())
	if len(strings) == 0 {
		return strings
	}
	text := string(values.ValueBytes())
	offsets := values.ValueOffsets()
	for i := range strings {
		strings[i] = text[offsets[i]-offsets[0] : offsets[i+1]-offsets[0]]
		if !utf8.ValidString(strings[i]) {
			panic("text is not valid UTF-8")
		}
	}
	return strings
}
