package ingest

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// typed returns the current row's value as the two fields of a Cell.
func (c parquetCell) typed() (text, asJSON string) {
	first := c.cursors[0]
	isDefined := first.depths[0] == first.chunk.Descriptor().MaxDefinitionLevel()
	switch {
	case !c.isList && isDefined && holdsText(first.chunk.Descriptor()):
		return first.row[0], ""
	case !c.isList, !isDefined && first.depths[0] == 0:
		asJSON = first.json(0)
	case !isDefined && len(first.row) == 1:
		asJSON = "[]"
	default:
		asJSON = c.listJSON()
	}
	if asJSON == "null" {
		return "", asJSON
	}
	return asJSON, asJSON
}

func (c parquetCell) listJSON() string {
	items := make([]string, len(c.cursors[0].row))
	for i := range items {
		items[i] = c.cursors[0].json(i)
		if c.keys[0] == "" {
			continue
		}
		members := make([]string, len(c.cursors))
		for leaf, cursor := range c.cursors {
			members[leaf] = quotedJSON(c.keys[leaf]) + ":" + cursor.json(i)
		}
		items[i] = "{" + strings.Join(members, ",") + "}"
	}
	return "[" + strings.Join(items, ",") + "]"
}

// json returns one of the row's values. JSON has no NaN, so that is a null too.
func (c *parquetCursor) json(i int) string {
	leaf, value := c.chunk.Descriptor(), c.row[i]
	isFloat := leaf.PhysicalType() == parquet.Types.Float || leaf.PhysicalType() == parquet.Types.Double
	switch {
	case c.depths[i] < leaf.MaxDefinitionLevel():
		return "null"
	case holdsText(leaf):
		return quotedJSON(value)
	case !json.Valid([]byte(value)):
		return "null"
	case isFloat && !strings.ContainsAny(value, ".e"):
		return value + ".0"
	}
	return value
}

func quotedJSON(text string) string {
	quoted, _ := json.Marshal(text) // Strings cannot fail.
	return string(quoted)
}

func holdsText(leaf *schema.Column) bool {
	return leaf.PhysicalType() == parquet.Types.ByteArray || timeLayout(leaf) != ""
}

// timeLayout returns how a column's values are written if they are dates or times, and else "".
func timeLayout(column *schema.Column) string {
	switch kind := column.LogicalType().(type) {
	case schema.DateLogicalType:
		return time.DateOnly
	case schema.TimestampLogicalType:
		if kind.IsAdjustedToUTC() {
			return time.RFC3339Nano
		}
		return "2006-01-02T15:04:05.999999999"
	}
	return ""
}

func integerText(column *schema.Column, v int64) string {
	layout := timeLayout(column)
	if layout == "" {
		return strconv.FormatInt(v, 10)
	}
	moment := time.Unix(0, 0).UTC().AddDate(0, 0, int(v))
	if stamp, ok := column.LogicalType().(schema.TimestampLogicalType); ok {
		switch stamp.TimeUnit() {
		case schema.TimeUnitMillis:
			moment = time.UnixMilli(v)
		case schema.TimeUnitMicros:
			moment = time.UnixMicro(v)
		default:
			moment = time.Unix(0, v)
		}
	}
	return moment.UTC().Format(layout)
}
