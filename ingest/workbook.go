package ingest

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/xml"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
)

const (
	maxSharedBytes = 256 << 20
	maxSheets      = 1000
)

// workbook is an xlsx file (ECMA-376). It is read from the archive as a stream of XML, since
// spreadsheet libraries unpack whole sheets first and put no bound on a cell.
type workbook struct {
	file   File
	sheets []sheet
	shared []string // the texts that cells refer to by number
}

type sheet struct {
	name, part string
	hidden     bool
}

// sheetTable is a sheet that holds pairs.
type sheetTable struct {
	sheet
	layout layout
}

func (c *Corpus) openWorkbook(ctx context.Context, file File) error {
	c.about.Format = "xlsx"
	w := &workbook{file: file}
	if err := w.load(ctx); err != nil {
		return err
	}
	tables, filled, err := c.findSheets(ctx, w)
	if err != nil || len(tables) == 0 {
		return err
	}
	if len(tables) > 1 {
		return fault.Inputf("%s: the sheets %q and %q both hold pairs; choose one with --sheet", file.Name, tables[0].name, tables[1].name)
	}
	table := tables[0]
	c.about.Sheet, c.layout = table.name, table.layout
	c.layout.keyed = true
	if filled > 1 {
		c.notef("only the sheet %q is read; --sheet chooses another", table.name)
	}
	c.records = func(ctx context.Context) records { return w.records(ctx, table.sheet) }
	return nil
}

// findSheets returns the sheets that hold pairs, and how many hold anything. A sheet with a known
// header outranks those without, which may be notes in two columns.
func (c *Corpus) findSheets(ctx context.Context, w *workbook) (tables []sheetTable, filled int, err error) {
	var names []string
	var refusal error
	longest, chosen := 0, false
	for _, s := range w.sheets {
		names = append(names, fmt.Sprintf("%.50q", s.name))
		if want := c.options.Sheet; (want == "" && s.hidden) || (want != "" && !strings.EqualFold(want, s.name)) {
			continue
		}
		chosen = true
		sample, err := sampleOf(w.records(ctx, s))
		if err != nil {
			return nil, 0, err
		}
		if len(sample) == 0 {
			continue
		}
		filled++
		l, err := c.findLayout(padded(sample))
		if l.body = nil; err == nil {
			tables = append(tables, sheetTable{s, l})
		} else if len(sample) > longest {
			refusal, longest = fmt.Errorf("%w (in the sheet %q)", err, s.name), len(sample)
		}
	}
	if !chosen {
		return nil, 0, fault.Inputf("%s: there is no sheet %q to read; the sheets are %s", w.file.Name, c.options.Sheet, strings.Join(names, ", "))
	}
	if slices.ContainsFunc(tables, func(t sheetTable) bool { return t.layout.known }) {
		return slices.DeleteFunc(tables, func(t sheetTable) bool { return !t.layout.known }), filled, nil
	}
	if len(tables) > 0 && refusal != nil {
		refusal = fmt.Errorf("%w; or choose the sheet %q with --sheet", refusal, tables[0].name)
	}
	return tables, filled, refusal
}

// padded gives a sheet's rows one length, as they have when it is saved as text.
func padded(sample []record) []record {
	width := 0
	for _, r := range sample {
		width = max(width, len(r.cells))
	}
	sample = sample[:min(len(sample), max(headerRows, sampleBytes/16/width))]
	for i, r := range sample {
		sample[i].cells = append(r.cells, make([]string, width-len(r.cells))...)
	}
	return sample
}

// load reads the list of sheets and the shared texts.
func (w *workbook) load(ctx context.Context) error {
	const folder = "xl"
	parts, sharedPart := map[string]string{}, ""
	err := w.walk(ctx, folder+"/_rels/workbook.xml.rels", func(x *xmlReader, e xml.StartElement) error {
		part := path.Join(folder, attribute(e, "Target"))
		if absolute, ok := strings.CutPrefix(attribute(e, "Target"), "/"); ok {
			part = absolute
		}
		switch path.Base(attribute(e, "Type")) {
		case "sharedStrings":
			sharedPart = part
		case "worksheet":
			parts[attribute(e, "Id")] = part
		}
		return w.checkSheets(len(parts))
	})
	if err != nil {
		return err
	}
	err = w.walk(ctx, folder+"/workbook.xml", func(_ *xmlReader, e xml.StartElement) error {
		if part, ok := parts[attribute(e, "id")]; ok && e.Name.Local == "sheet" {
			w.sheets = append(w.sheets, sheet{attribute(e, "name"), part, cmp.Or(attribute(e, "state"), "visible") != "visible"})
		}
		return w.checkSheets(len(w.sheets))
	})
	if err != nil || sharedPart == "" {
		return err
	}
	size := 0
	return w.walk(ctx, sharedPart, func(x *xmlReader, e xml.StartElement) error {
		if e.Name.Local != "si" {
			return nil
		}
		x.renew()
		text, err := x.text()
		if size += len(text) + 64; size > maxSharedBytes {
			return fault.Inputf("%s: the workbook's text is over the limit of %d MiB; save the sheet as CSV", w.file.Name, maxSharedBytes>>20)
		}
		w.shared = append(w.shared, text)
		return err
	})
}

func (w *workbook) checkSheets(count int) error {
	if count > maxSheets {
		return fault.Inputf("%s: there are more sheets than the limit of %d", w.file.Name, maxSheets)
	}
	return nil
}

// walk calls visit at the start of each element of a part that visit has not read itself.
func (w *workbook) walk(ctx context.Context, part string, visit func(*xmlReader, xml.StartElement) error) error {
	raw, err := w.file.open()
	if err != nil {
		return err
	}
	defer func() { _ = raw.Close() }()
	archive, err := zip.NewReader(raw, raw.Size())
	if err != nil {
		return readError(w.file, err)
	}
	i := slices.IndexFunc(archive.File, func(f *zip.File) bool { return strings.EqualFold(f.Name, part) })
	if i < 0 {
		return fault.Inputf("%s: this zip archive holds neither one file nor an xlsx workbook, as it lacks %s; unpack it, or save it as xlsx", w.file.Name, part)
	}
	content, err := archive.File[i].Open()
	if err != nil {
		return readError(w.file, err)
	}
	defer func() { _ = content.Close() }()
	if err := newXMLReader(w.file, cancellable{ctx, content}).walk(visit); err != nil {
		return readError(w.file, err)
	}
	return nil
}
