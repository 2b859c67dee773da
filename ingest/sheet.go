package ingest

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// maxRowXML bounds the markup of one row or one shared text.
const maxRowXML = 8 * maxLineBytes

var errStopped = errors.New("the caller wants no more rows")

func (w *workbook) records(ctx context.Context, s sheet) records {
	return func(yield func(record, error) bool) {
		number := 0
		err := w.walk(ctx, s.part, func(x *xmlReader, e xml.StartElement) error {
			if e.Name.Local != "row" {
				// Long lists of links and formats may follow the rows.
				x.renew()
				return nil
			}
			given, _ := strconv.Atoi(attribute(e, "r"))
			number = max(number+1, given)
			r, err := w.readRow(x, number)
			if err == nil && len(r.cells) > 0 && !yield(r, nil) {
				return errStopped
			}
			return err
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(record{}, err)
		}
	}
}

func (w *workbook) readRow(x *xmlReader, number int) (record, error) {
	x.renew()
	r, column, size := record{line: number}, -1, 0
	for depth := x.depth; x.depth >= depth; {
		token, err := x.next()
		if err != nil {
			return r, err
		}
		e, ok := token.(xml.StartElement)
		if !ok || e.Name.Local != "c" {
			continue
		}
		if column = max(column+1, columnOf(attribute(e, "r"))); column >= maxColumns {
			return r, tooWide(w.file, number)
		}
		text, err := w.readCell(x, attribute(e, "t"))
		if err != nil {
			return r, err
		}
		if size += len(text); size > maxLineBytes {
			return r, tooLong(w.file, number, "row")
		}
		if !isBlank(text) {
			r.cells = append(append(r.cells, make([]string, column-len(r.cells))...), text)
		}
		if attribute(e, "t") == "e" {
			r.notText = append(r.notText, column)
		}
	}
	return r, nil
}

// columnOf returns the column of an address such as "AB12", from 0, or -1 if it has none.
func columnOf(address string) int {
	n := 0
	for i := 0; i < len(address) && 'A' <= address[i] && address[i] <= 'Z' && n <= maxColumns; i++ {
		n = n*26 + int(address[i]-'A') + 1
	}
	return n - 1
}

func (w *workbook) readCell(x *xmlReader, cellType string) (string, error) {
	text, err := x.text()
	if err != nil || text == "" {
		return "", err
	}
	switch cellType {
	case "s":
		i, err := strconv.Atoi(text)
		if err != nil || i < 0 || i >= len(w.shared) {
			return "", fmt.Errorf("a cell refers to the text %.20q, which the workbook lacks", text)
		}
		return w.shared[i], nil
	case "b":
		return strings.ToUpper(strconv.FormatBool(text != "0")), nil
	case "", "n":
		// Excel stores 17 digits and shows 15.
		if n, err := strconv.ParseFloat(text, 64); err == nil && strings.Contains(text, ".") {
			return strconv.FormatFloat(n, 'g', 15, 64), nil
		}
	}
	return text, nil
}

// xmlReader reads XML within limits on nesting and on the bytes between calls of renew.
type xmlReader struct {
	file    File
	decoder *xml.Decoder
	source  io.Reader
	left    int
	depth   int
}

func newXMLReader(file File, source io.Reader) *xmlReader {
	x := &xmlReader{file: file, source: source, left: maxRowXML}
	x.decoder = xml.NewDecoder(x)
	return x
}

func (x *xmlReader) renew() { x.left = maxRowXML }

func (x *xmlReader) Read(p []byte) (int, error) {
	if x.left <= 0 {
		return 0, fault.Inputf("%s: a row or a cell of the workbook is larger than the limit of %d MiB of XML", x.file.Name, maxRowXML>>20)
	}
	n, err := x.source.Read(p)
	x.left -= n
	return n, err
}

func (x *xmlReader) next() (xml.Token, error) {
	token, err := x.decoder.RawToken()
	switch token.(type) {
	case xml.StartElement:
		if x.depth++; x.depth > maxNesting {
			return nil, fault.Inputf("%s: the workbook's XML is nested deeper than the limit of %d", x.file.Name, maxNesting)
		}
	case xml.EndElement:
		x.depth--
	}
	if errors.Is(err, io.EOF) && x.depth != 0 {
		err = io.ErrUnexpectedEOF
	}
	return token, err
}

func (x *xmlReader) walk(visit func(*xmlReader, xml.StartElement) error) error {
	for {
		token, err := x.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if e, ok := token.(xml.StartElement); ok {
			err = visit(x, e)
		}
		if err != nil {
			return err
		}
	}
}

// escapedCharacter is how xlsx writes what XML cannot hold, such as _x000D_ for a carriage return.
var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// text reads to the end of the open cell or shared text, and returns its value without its
// formula and its guides to pronunciation.
func (x *xmlReader) text() (string, error) {
	var b strings.Builder
	inValue, inGuide := false, false
	for depth := x.depth; x.depth >= depth; {
		token, err := x.next()
		if err != nil {
			return "", err
		}
		switch t := token.(type) {
		case xml.StartElement:
			inValue, inGuide = t.Name.Local == "t" || t.Name.Local == "v", inGuide || t.Name.Local == "rPh"
		case xml.EndElement:
			inValue, inGuide = false, inGuide && t.Name.Local != "rPh"
		case xml.CharData:
			if inValue && !inGuide {
				b.Write(t)
			}
		}
	}
	if !strings.Contains(b.String(), "_x") {
		return b.String(), nil
	}
	return escapedCharacter.ReplaceAllStringFunc(b.String(), func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16)
		return string(rune(code))
	}), nil
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
