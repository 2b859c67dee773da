package ingest

import (
	"context"
	"fmt"
	"slices"

	"github.com/phrasemill/phrasemill/internal/fault"
)

func (c *Corpus) openWorkbook(ctx context.Context, file File) error {
	c.about.Format = "xlsx"
	var sheets []sheet
	err := withoutPanic(func() (err error) {
		sheets, err = readSheets(ctx, file, c.options.Sheet, c.isTable)
		return err
	})
	if err != nil {
		return readError(file, err)
	}
	tables, err := c.sheetsWithPairs(sheets)
	if err != nil || len(tables) == 0 {
		return err
	}
	if len(tables) > 1 {
		return fault.Inputf("%s: the sheets %q and %q both hold pairs; choose one with %s",
			file.Name, tables[0].name, tables[1].name, sheetOption)
	}
	table := tables[0]
	c.about.Sheet = table.name
	c.layout = table.layout
	c.layout.keyed = true
	c.records = table.records
	if len(sheets) > 1 {
		c.notef("only the sheet %q is read; --sheet chooses another", table.name)
	}
	return nil
}

// sheetsWithPairs gives the sheets their layouts. A sheet with a known header outranks those without, which may be
// notes in two columns.
func (c *Corpus) sheetsWithPairs(sheets []sheet) ([]sheet, error) {
	var known, others []sheet
	var refusal error
	longest := 0
	for _, s := range sheets {
		var err error
		s.layout, err = c.findLayout(s.sample())
		switch {
		case err == nil && s.layout.known:
			known = append(known, s)
		case err == nil:
			others = append(others, s)
		case len(s.rows) > longest:
			refusal = fmt.Errorf("%w (in the sheet %q)", err, s.name)
			longest = len(s.rows)
		}
	}
	if known != nil {
		return known, nil
	}
	if others != nil && refusal != nil {
		return nil, fault.Inputf("%w; or choose the sheet %q with %s", refusal, others[0].name, sheetOption)
	}
	return others, refusal
}

// sample gives a sheet's first rows one length, as they have when it is saved as text.
func (s sheet) sample() []record {
	sample := slices.Clone(s.rows[:min(len(s.rows), sampleRows)])
	width := 0
	for _, r := range sample {
		width = max(width, len(r.cells))
	}
	sample = sample[:min(len(sample), max(headerRows, sampleBytes/cellBytes/width))]
	for i, r := range sample {
		sample[i].cells = slices.Concat(r.cells, make([]string, width-len(r.cells)))
	}
	return sample
}

func (s sheet) records(ctx context.Context) records {
	return sequence(func(yield func(record) bool) error {
		for _, r := range s.rows {
			if ctx.Err() != nil || !yield(r) {
				break
			}
		}
		return ctx.Err()
	})
}
