package tablefile

import (
	"strconv"

	"github.com/phrasemill/phrasemill/ingest"
)

// Type is what all the values of a column are. Only Parquet needs it.
type Type int

// These are the types.
const (
	Unknown Type = iota
	Boolean
	Integer
	Float
	Text
)

// Column is a column's name and type.
type Column struct {
	Name string
	Type Type
}

// Null is the cell of a value that is missing.
var Null = ingest.Cell{JSON: "null"}

// Widen makes the column's type one that can hold the cell too.
func (c *Column) Widen(cell ingest.Cell) {
	switch t := typeOf(cell); {
	case t == Unknown || t == c.Type:
	case c.Type == Unknown:
		c.Type = t
	case t == Boolean || c.Type == Boolean:
		c.Type = Text
	default:
		c.Type = max(c.Type, t)
	}
}

func typeOf(cell ingest.Cell) Type {
	_, notInteger := strconv.ParseInt(cell.JSON, 10, 64)
	number, notFloat := strconv.ParseFloat(cell.JSON, 64)
	switch {
	case cell.JSON == Null.JSON:
		return Unknown
	case cell.JSON == "true" || cell.JSON == "false":
		return Boolean
	case notInteger == nil:
		return Integer
	case notFloat == nil && -1<<53 < number && number < 1<<53: // A longer id would lose its last digits.
		return Float
	}
	return Text
}

func header(columns []Column) []ingest.Cell {
	cells := make([]ingest.Cell, len(columns))
	for i, column := range columns {
		cells[i].Text = column.Name
	}
	return cells
}
