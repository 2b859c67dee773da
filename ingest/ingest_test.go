package ingest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// memory returns a file that holds content.
func memory(name, content string) File {
	return File{Name: name, Size: int64(len(content)), spool: strings.NewReader(content)}
}

func single(name, content string) Input {
	return Input{Name: name, Files: []File{memory(name, content)}}
}

func read(input Input, options Options) (rows []Row, about Description, err error) {
	corpus, err := Open(context.Background(), input, options)
	if err != nil {
		return nil, about, err
	}
	for row, err := range corpus.Rows(context.Background()) {
		if err != nil {
			return rows, corpus.Description(), err
		}
		rows = append(rows, row)
	}
	return rows, corpus.Description(), nil
}

// brief writes rows as "source>target", with "~exemplar" after it and "-" before one that is no
// paraphrase. A rejected row is "!" and its line.
func brief(rows []Row) string {
	var all []string
	for _, r := range rows {
		text := r.Source + ">" + r.Target
		if r.Exemplar != "" {
			text += "~" + r.Exemplar
		}
		all = append(all, map[Status]string{Usable: text, NotParaphrase: "-" + text, Rejected: fmt.Sprint("!", r.Line)}[r.Status])
	}
	return strings.Join(all, " | ")
}

// readCase is an input with the rows that it gives, or with words of the message that refuses it.
type readCase struct {
	name    string // of the file too
	content string
	input   Input // if not one file
	options Options
	rows    string
	says    string // in a note or in a row's reason
	refusal string
}

func checkAll(t *testing.T, cases []readCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, c.check)
	}
}

func (c readCase) check(t *testing.T) {
	if c.input.Files == nil {
		c.input = single(c.name, c.content)
	}
	rows, about, err := read(c.input, c.options)
	if c.refusal != "" {
		if fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("got %.200q, %v; want a refusal with %q", brief(rows), err, c.refusal)
		}
		return
	}
	if got := brief(rows); err != nil || got != c.rows {
		t.Errorf("got %q, %v\nwant %q", got, err, c.rows)
	}
	said := slices.Clone(about.Notes)
	for _, r := range rows {
		said = append(said, r.Reason)
	}
	if !strings.Contains(strings.Join(said, "\n"), c.says) {
		t.Errorf("notes and reasons are %q; want %q", said, c.says)
	}
}

func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(content), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

func expandOne(t *testing.T, e *Expander, arg string) Input {
	t.Helper()
	t.Cleanup(func() { _ = e.Close() })
	inputs, err := e.Expand(t.Context(), arg)
	if err != nil || len(inputs) != 1 {
		t.Fatalf("%s: got %v, %v", arg, inputs, err)
	}
	return inputs[0]
}

func TestExpand(t *testing.T) {
	writeFiles(t, map[string]string{"d/b.tsv": "", "d/a.tsv": "", "d/.a.tsv": "", "x[1].tsv": "", "a,b": "", "source=a": ""})
	t.Setenv("HOME", "d")
	for arg, want := range map[string]string{
		"d/*":                         ":d/a.tsv :d/b.tsv",
		"x[1].tsv":                    ":x[1].tsv",
		"source=a":                    ":source=a",
		"target=a,b,source=~/a.tsv":   "source:d/a.tsv target:a,b",
		"d/*.csv":                     "d/*.csv: no file matches",
		"absent":                      "absent: no such file",
		"d":                           "d: this is a folder",
		"source=a,b":                  "source=a,b: line-aligned files are written",
		"source=a,b,source=a,b":       "source=a,b,source=a,b: the role source needs exactly one file",
		"source=-,target=-":           "standard input (-) is named twice",
		"source=a,b,target=a,b,ref=c": "a,b,ref=c: no such file or directory (the roles are",
	} {
		e := Expander{Stdin: strings.NewReader("")}
		inputs, err := e.Expand(t.Context(), arg)
		var names []string
		for _, input := range inputs {
			for _, file := range input.Files {
				names = append(names, file.Role+":"+file.Name)
			}
		}
		refused := fault.Status(err) == fault.StatusInput && strings.HasPrefix(err.Error(), want)
		if got := strings.Join(names, " "); got != want && !refused {
			t.Errorf("%s: got %q, %v; want %q", arg, got, err, want)
		}
		_ = e.Close()
	}
}

func TestStreamsCanBeHashedAndReadTwice(t *testing.T) {
	content := gzipped(cleanTSV)
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = r.Close() }()
	if _, err := w.WriteString(content); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	for _, arg := range []string{"-", fmt.Sprint("/dev/fd/", r.Fd())} {
		dir := t.TempDir()
		input := expandOne(t, &Expander{Stdin: strings.NewReader(content), TempDir: dir}, arg)
		for range 2 {
			readCase{input: input, rows: cleanRows}.check(t)
			raw, err := input.Files[0].Open()
			if err != nil {
				t.Fatal(err)
			}
			if got, err := io.ReadAll(raw); errors.Join(err, raw.Close()) != nil || !bytes.Equal(got, []byte(content)) {
				t.Errorf("%s: the bytes differ: %v", arg, err)
			}
		}
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("%s: the copy has a name: %v", arg, left)
		}
	}
}

func TestFileThatChangesDuringTheRun(t *testing.T) {
	writeFiles(t, map[string]string{"a.tsv": cleanTSV, "new": cleanTSV})
	input := expandOne(t, &Expander{}, "a.tsv")
	for _, step := range []struct {
		change func() error
		want   readCase
	}{
		{func() error { return os.WriteFile("a.tsv", []byte(cleanTSV+"Half a\tro"), 0o666) }, readCase{rows: cleanRows}},
		{func() error { return os.Truncate("a.tsv", 20) }, readCase{refusal: "a.tsv: the file was replaced or cut"}},
		{func() error { return os.Rename("new", "a.tsv") }, readCase{refusal: "a.tsv: the file was replaced or cut"}},
	} {
		if err := step.change(); err != nil {
			t.Fatal(err)
		}
		step.want.input = input
		step.want.check(t)
	}
}

func TestStopping(t *testing.T) {
	for name, content := range everyFormat(t, slices.Repeat(cleanTable[1:], 1500)) {
		ctx, cancel := context.WithCancel(t.Context())
		corpus, err := Open(ctx, single(name, content), Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, err := range corpus.Rows(ctx) {
			if err != nil {
				t.Error(err)
			}
			break
		}
		for _, err = range corpus.Rows(ctx) {
			cancel()
		}
		cancel()
		if !errors.Is(err, context.Canceled) || fault.Status(err) == fault.StatusInput {
			t.Errorf("%s: got %v after the context was cancelled", name, err)
		}
	}
}

func TestBadOptions(t *testing.T) {
	for want, options := range map[string]Options{
		`"src" is not a role`:             {Columns: "src,target"},
		"given twice":                     {Columns: "source,source"},
		"needs both":                      {Columns: "source,-"},
		"write a role for each":           {Columns: "source=a,target"},
		`Options.Encoding "klingon"`:      {Encoding: "klingon"},
		`Options.Delimiter is "ab"`:       {Delimiter: "ab"},
		`Options.GroupPairs is "two"`:     {GroupPairs: "two"},
		"only the roles group":            {Columns: "group=a,source=b"},
		"the role sentence":               {Columns: "group=a"},
		`Options.Quoting is "some"`:       {Quoting: "some"},
		"Options.MinScore needs a column": {MinScore: new(0.5)},
	} {
		readCase{content: cleanTSV, options: options, refusal: want}.check(t)
	}
}
