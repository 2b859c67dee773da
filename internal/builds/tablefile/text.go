package tablefile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/phrasemill/phrasemill/ingest"
)

// A bufio.Writer keeps its first error, so these writers look only at the last write of a row.

// delimited writes CSV or TSV.
type delimited struct {
	out       *bufio.Writer
	delimiter string
	guard     bool
}

func newDelimited(out *bufio.Writer, l Layout, delimiter string) (Writer, error) {
	d := delimited{out, delimiter, l.GuardFormulas}
	return d, d.Write(header(l.Columns))
}

var (
	formula     = regexp.MustCompile(`^([\t\r]|\s*[-+=@＝＋－＠])`)
	plainNumber = regexp.MustCompile(`^[-+]?\d*\.?\d+([eE][-+]?\d+)?$`)
)

// Write leaves a quote inside a field of TSV bare, unlike encoding/csv. Then both the programs that split at tabs and
// those that know quotes read the value as it was.
func (d delimited) Write(row []ingest.Cell) error {
	fields := make([]string, len(row))
	for i, cell := range row {
		value := cell.Text
		if d.guard && formula.MatchString(value) && !plainNumber.MatchString(value) {
			value = "'" + value
		}
		hasQuote := strings.HasPrefix(strings.TrimSpace(value), `"`) || (d.delimiter == "," && strings.Contains(value, `"`))
		if hasQuote || strings.ContainsAny(value, d.delimiter+"\r\n") {
			value = `"` + strings.ReplaceAll(value, `"`, `""`) + `"`
		}
		fields[i] = value
	}
	_, err := d.out.WriteString(strings.Join(fields, d.delimiter) + "\n")
	return err
}

func (delimited) Close() error { return nil }

// lines writes the first column alone.
type lines struct{ out *bufio.Writer }

var lineBreaks = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ")

func (l lines) Write(row []ingest.Cell) error {
	_, err := l.out.WriteString(lineBreaks.Replace(row[0].Text) + "\n")
	return err
}

func (lines) Close() error { return nil }

// objects writes JSON Lines, or an array with an object on each line.
type objects struct {
	out    *bufio.Writer
	layout Layout
	array  bool
	rows   int
}

func (o *objects) Write(row []ingest.Cell) error {
	members := make([]string, len(row))
	for i, cell := range row {
		var value any = cell.Text
		if cell.JSON != "" {
			value = json.RawMessage(cell.JSON)
		}
		members[i] = compactJSON(o.layout.Columns[i].Name) + ":" + compactJSON(value)
	}
	before, after := "", "\n"
	if o.array && o.rows == 0 {
		before, after = "[\n", ""
	} else if o.array {
		before, after = ",\n", ""
	}
	o.rows++
	_, err := o.out.WriteString(before + "{" + strings.Join(members, ",") + "}" + after)
	return err
}

func (o *objects) Close() (err error) {
	if o.array && o.rows == 0 {
		_, err = o.out.WriteString("[]\n")
	} else if o.array {
		_, err = o.out.WriteString("\n]\n")
	}
	return err
}

func compactJSON(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It is a string, or JSON that ingest has checked.
	return strings.TrimSuffix(text.String(), "\n")
}
