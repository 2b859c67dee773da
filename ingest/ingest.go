// Package ingest reads corpus files as sentence pairs.
//
// An [Expander] turns arguments into inputs, [Open] finds out how an input is written, and
// [Corpus.Rows] streams its rows. A row that cannot be used is reported as a row, with the reason.
// An input that cannot be read is an error that names the file and the cause.
package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// The limits on input. They hold after decompression.
const (
	maxLineBytes = 1 << 20
	maxColumns   = 16384 // the width of an Excel sheet
)

// Description says how an input is written. What does not apply to its format is empty.
type Description struct {
	Name        string   `json:"name"`
	Format      string   `json:"format"` // tsv, csv, jsonl, json, parquet, xlsx, aligned or empty
	Compression string   `json:"compression,omitempty"`
	Encoding    string   `json:"encoding,omitempty"`
	Delimiter   string   `json:"delimiter,omitempty"`
	Quoting     string   `json:"quoting,omitempty"`
	Sheet       string   `json:"sheet,omitempty"`
	Header      []string `json:"header,omitempty"`
	Columns     []Column `json:"columns,omitempty"`
	Notes       []string `json:"notes,omitempty"` // guesses and omissions that the user should see
}

// Column is a column, or a line-aligned file, that has a role.
type Column struct {
	Role   string `json:"role"`
	Number int    `json:"number"` // from 1
	Name   string `json:"name,omitempty"`
}

// Status says what became of a row.
type Status int

// The statuses of a row.
const (
	Usable        Status = iota
	NotParaphrase        // by its label or its score
	Rejected
)

// Row is one row of an input. Its text is valid UTF-8, and its sentences are as syntax.Clean
// returns them.
type Row struct {
	File string
	Line int // from 1: the row's first line, or its number in a sheet or a Parquet file

	Source, Target         string // never empty unless the row is rejected
	Exemplar               string
	SourceTree, TargetTree string // brackets as written

	Status Status
	Reason string // why the row is not usable
	Text   string // a rejected row as written
}

// Corpus is an input whose format is known. It holds no file open.
type Corpus struct {
	about    Description
	options  Options
	spec     columnSpec
	layout   layout
	fileName string // the file that rows are reported under
	records  func(context.Context) records
}

// Open detects the format, encoding and columns of an input. It reads a text file to its end,
// because the first byte that tells an encoding or a way of quoting may come anywhere.
func Open(ctx context.Context, input Input, options Options) (*Corpus, error) {
	if len(input.Files) == 0 {
		return nil, errors.New("the input has no files: make it with an Expander")
	}
	spec, err := parseColumns(options.Columns)
	if err = cmp.Or(err, options.check()); err != nil {
		return nil, err
	}
	first := input.Files[0]
	c := &Corpus{about: Description{Name: input.Name}, options: options, spec: spec, fileName: first.Name}
	if first.Role != "" {
		err = c.openAligned(ctx, input.Files)
	} else {
		err = c.openFile(ctx, first)
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	if c.records == nil {
		c.about.Format = "empty"
		c.notef("the input is empty")
		return c, nil
	}
	if options.MinScore != nil && c.layout.columns[score] == absent && !options.HeldOut {
		return nil, fault.Inputf("%s: --min-score needs a column with the role score; %s", input.Name, c.layout.found())
	}
	c.layout.describe(&c.about)
	return c, nil
}

func (c *Corpus) openFile(ctx context.Context, file File) error {
	head, compression, err := readHead(ctx, file)
	if err != nil {
		return err
	}
	c.about.Compression = compression
	container := containerOf(head)
	switch {
	case container != "" && compression != "":
		return fault.Inputf("%s: this is a %s file inside %s; decompress it first", file.Name, container, compression)
	case container == "parquet":
		return c.openParquet(ctx, file)
	case container == "zip":
		return c.openWorkbook(ctx, file)
	}
	text, err := openText(file, head, c.options.Encoding)
	if err != nil {
		return err
	}
	if format := text.jsonFormat(); format != "" && c.options.Delimiter == "" {
		return c.openJSON(ctx, text, format)
	}
	return c.openDelimited(ctx, text)
}

func (c *Corpus) notef(format string, args ...any) {
	c.about.Notes = append(c.about.Notes, fmt.Sprintf(format, args...))
}

// Description returns what Open found.
func (c *Corpus) Description() Description { return c.about }
