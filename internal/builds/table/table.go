// Package table treats a struct type as the columns of a table, so that one declaration of a row
// decides its form in Arrow, JSON and TSV.
//
// A field's json tag names its column. A tag null:"F" makes the column null in each row where the
// field F has its zero value.
package table

import (
	"fmt"
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"
)

// Table holds the columns of the struct type R.
type Table[R any] struct {
	columns []column
	schema  *arrow.Schema
}

type column struct {
	name          string
	field, nullIf []int
}

var arrowTypes = map[reflect.Type]arrow.DataType{
	reflect.TypeFor[string]():   arrow.BinaryTypes.String,
	reflect.TypeFor[float32]():  arrow.PrimitiveTypes.Float32,
	reflect.TypeFor[[]string](): arrow.ListOf(arrow.BinaryTypes.String),
	reflect.TypeFor[[]int32]():  arrow.ListOf(arrow.PrimitiveTypes.Int32),
	reflect.TypeFor[[]bool]():   arrow.ListOf(arrow.FixedWidthTypes.Boolean),
}

// Of returns the table of R, with the fields of embedded structs in their place. It panics on a
// field that is not a string, a float32, or a slice of string, int32 or bool.
func Of[R any]() *Table[R] {
	t := &Table[R]{}
	row := reflect.TypeFor[R]()
	var fields []arrow.Field
	for _, f := range reflect.VisibleFields(row) {
		if f.Anonymous {
			continue
		}
		if arrowTypes[f.Type] == nil {
			panic(fmt.Sprintf("table: field %s has type %s", f.Name, f.Type))
		}
		nullIf, _ := row.FieldByName(f.Tag.Get("null"))
		t.columns = append(t.columns, column{f.Tag.Get("json"), f.Index, nullIf.Index})
		// Hugging Face datasets casts a table, rather than mapping it, unless every field is nullable.
		fields = append(fields, arrow.Field{Name: f.Tag.Get("json"), Type: arrowTypes[f.Type], Nullable: true})
	}
	t.schema = arrow.NewSchema(fields, nil)
	return t
}

// Schema returns the columns' names and Arrow types.
func (t *Table[R]) Schema() *arrow.Schema { return t.schema }

// pointer returns the address of the column's field in row.
func (c *column) pointer(row reflect.Value) any {
	return row.FieldByIndex(c.field).Addr().Interface()
}

func (c *column) isNull(row reflect.Value) bool {
	return c.nullIf != nil && row.FieldByIndex(c.nullIf).IsZero()
}
