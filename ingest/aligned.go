package ingest

import (
	"context"
	"iter"
	"slices"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/treefile"
)

// alignedFile is one column of a line-aligned input.
type alignedFile struct {
	*textFile
	found survey

	// A file of trees has one for each line of its sentences' file, or as parsers write it, one
	// for each line that is not blank.
	side        *alignedFile
	skipsBlanks bool
}

func (c *Corpus) openAligned(ctx context.Context, files []File) error {
	c.about.Format = "aligned"
	c.layout = c.fixedLayout()
	var all []*alignedFile
	for i, file := range files {
		role := slices.Index(roleNames[:], file.Role)
		head, compression, err := readHead(ctx, file)
		if err != nil {
			return err
		}
		f := &alignedFile{}
		f.textFile, err = openText(file, head, c.options.Encoding)
		if err != nil {
			return err
		}
		if role == sourceTree || role == targetTree {
			f.side = all[role-sourceTree]
		} else {
			f.found, err = f.survey(f.rawLines(ctx))
		}
		if err != nil {
			return err
		}
		if f.found.note != "" {
			c.notef("%s: %s", file.Name, f.found.note)
		}
		if i == 0 {
			c.about.Compression = compression
			c.about.Encoding = f.charset.name
		}
		c.layout.columns[role] = i
		c.layout.header = append(c.layout.header, file.Name)
		all = append(all, f)
	}
	longest := slices.MaxFunc(all, func(a, b *alignedFile) int { return a.found.last - b.found.last })
	for _, f := range all {
		if err := f.checkLength(ctx, longest); err != nil {
			return err
		}
	}
	if longest.found.last == 0 {
		return nil
	}
	c.records = func(ctx context.Context) records { return zipFiles(ctx, all, longest.found.last) }
	var err error
	c.layout.body, err = sampleOf(c.records(ctx))
	return err
}

// checkLength lets files differ only in blank lines at their ends.
func (f *alignedFile) checkLength(ctx context.Context, longest *alignedFile) error {
	rows := longest.found.last
	if f.side == nil {
		if f.found.lines < rows {
			return fault.Inputf("line-aligned files differ in length: %s has %d lines and %s has %d",
				longest.Name, rows, f.Name, f.found.lines)
		}
		return nil
	}
	count := 0
	for _, err := range f.values(ctx) {
		if err != nil {
			return err
		}
		count++
	}
	f.skipsBlanks = count != rows
	if f.skipsBlanks && count != f.side.found.filled {
		return fault.Inputf("%s has %d trees, but %s has %d sentences",
			f.Name, count, f.side.Name, f.side.found.filled)
	}
	return nil
}

// values yields the file's lines or trees.
func (f *alignedFile) values(ctx context.Context) lines {
	if f.side == nil {
		return f.lines(ctx)
	}
	return func(yield func(line, error) bool) {
		s, err := f.open(ctx)
		if err != nil {
			yield(line{}, err)
			return
		}
		defer s.close()
		for entry, err := range treefile.Read(f.Name, s) {
			if !yield(line{number: entry.Line, text: entry.Text}, err) {
				return
			}
		}
	}
}

// zipFiles yields a record for each line that is not blank in all the files.
func zipFiles(ctx context.Context, files []*alignedFile, rows int) records {
	return sequence(func(yield func(record) bool) error {
		next := make([]func() (line, error, bool), len(files))
		for i, f := range files {
			var stop func()
			next[i], stop = iter.Pull2(f.values(ctx))
			defer stop()
		}
		for number := 1; number <= rows; number++ {
			r, err := nextAligned(files, next, number)
			if err != nil {
				return err
			}
			if !allBlank(r.cells) && !yield(r) {
				return nil
			}
		}
		for i, f := range files {
			l, _, ok := next[i]()
			if ok && f.side != nil {
				return fault.Inputf("%s:%d: the tree has no sentence in %s", f.Name, l.number, f.side.Name)
			}
		}
		return nil
	})
}

func nextAligned(files []*alignedFile, next []func() (line, error, bool), number int) (record, error) {
	r := record{line: number, cells: make([]string, len(files))}
	for i, f := range files {
		if f.skipsBlanks && isBlank(r.cells[slices.Index(files, f.side)]) {
			continue
		}
		l, err, ok := next[i]()
		if !ok {
			return r, fault.Inputf("%s: the file ends before row %d of the other files", f.Name, number)
		}
		if err != nil {
			return r, err
		}
		r.cells[i] = l.text
		if l.garbled {
			r.problem = f.Name + ": " + f.garbledReason()
		}
	}
	return r, nil
}
