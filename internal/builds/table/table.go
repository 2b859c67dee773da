// Package table treats a struct type as the columns of a table, so that one declaration of a row
// decides its form in Arrow, JSON and TSV.
//
// A field's json tag names its column. A tag null:"F" makes the column null in each row where the
// field F has its zero value. A tag added:"true" marks a column that the first release lacked: it
// comes after all others, so that those keep their places, and stored batches need not have it.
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
	added         bool
}

var arrowTypes = map[reflect.Type]arrow.DataType{
	reflect.TypeFor[string]():            arrow.BinaryTypes.String,
	reflect.TypeFor[float32]():           arrow.PrimitiveTypes.Float32,
	reflect.TypeFor[*float32]():          arrow.PrimitiveTypes.Float32,
	reflect.TypeFor[map[string]string](): arrow.MapOf(arrow.BinaryTypes.String, arrow.BinaryTypes.String),
	reflect.TypeFor[[]string]():          arrow.ListOf(arrow.BinaryTypes.String),
	reflect.TypeFor[[]int32]():           arrow.ListOf(arrow.PrimitiveTypes.Int32),
	reflect.TypeFor[[]bool]():            arrow.ListOf(arrow.FixedWidthTypes.Boolean),
}

// Of returns the table of R, with the fields of embedded structs in their place. It panics on a
// field of a type that arrowTypes lacks.
func Of[R any]() *Table[R] {
	t := &Table[R]{}
	row := reflect.TypeFor[R]()
	var fields []arrow.Field
	for _, added := range []bool{false, true} {
		for _, f := range reflect.VisibleFields(row) {
			if f.Anonymous || added != (f.Tag.Get("added") == "true") {
				continue
			}
			if arrowTypes[f.Type] == nil {
				panic(fmt.Sprintf("table: field %s has type %s", f.Name, f.Type))
			}
			nullIf, _ := row.FieldByName(f.Tag.Get("null"))
			t.columns = append(t.columns, column{f.Tag.Get("json"), f.Index, nullIf.Index, added})
			// Hugging Face datasets casts a table, rather than mapping it, unless every field is nullable.
			fields = append(fields, arrow.Field{Name: f.Tag.Get("json"), Type: arrowTypes[f.Type], Nullable: true})
		}
	}
	t.schema = arrow.NewSchema(fields, nil)
	return t
}

// For returns the table for rows like first. Hugging Face datasets refuses a table with a column of
// maps, so where first has a null map, the column gets Arrow's null type and can hold nothing else.
func (t *Table[R]) For(first *R) *Table[R] {
	fields := t.schema.Fields()
	for i, c := range t.columns {
		if fields[i].Type.ID() == arrow.MAP && c.isNull(reflect.ValueOf(first).Elem()) {
			fields[i].Type = arrow.Null
		}
	}
	return &Table[R]{t.columns, arrow.NewSchema(fields, nil)}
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
