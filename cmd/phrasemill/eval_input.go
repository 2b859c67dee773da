package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/cobra"
	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/treefile"
	"github.com/phrasemill/phrasemill/internal/metrics"
	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/syntax"
)

// METEOR, ROUGE-L and TED take at least the product of two lengths in time.
const (
	maxScoredBytes = 10_000
	maxScoredNodes = 2_000
)

// evalFiles names the line-aligned files of eval.
type evalFiles struct {
	output, reference, source, exemplar        onePath
	outputTrees, referenceTrees, exemplarTrees onePath
	outputLabels, referenceLabels              onePath
	keywords, synonyms                         onePath
}

// onePath is a flag that refuses a second value, which other scorers take for a second reference.
type onePath string

func (p *onePath) String() string { return string(*p) }
func (p *onePath) Type() string   { return "string" }

func (p *onePath) Set(path string) error {
	if *p != "" {
		return errors.New("it takes one file")
	} else if path == "" {
		return errors.New("the name is empty")
	}
	*p = onePath(path)
	return nil
}

func (f *evalFiles) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(&f.output, "hyp", "`FILE` of the model's outputs")
	flags.Var(&f.reference, "ref", "`FILE` of references")
	flags.Var(&f.source, "src", "`FILE` of sources")
	flags.Var(&f.exemplar, "exemplar", "`FILE` of exemplars")
	flags.Var(&f.outputTrees, "hyp-trees", "`FILE` of the outputs' trees, instead of parsing them")
	flags.Var(&f.referenceTrees, "ref-trees", "`FILE` of the references' trees")
	flags.Var(&f.exemplarTrees, "exemplar-trees", "`FILE` of the exemplars' trees or templates")
	flags.Var(&f.keywords, "keywords", "`FILE` of each row's requested keywords, between commas or as a JSON list")
	flags.Var(&f.synonyms, "synonyms", "`FILE` of each row's listed synonyms, in the same form")
	flags.Var(&f.outputLabels, "hyp-labels", "`FILE` of KEPN's labels: on each line a 0 or 1 for each word of the source")
	flags.Var(&f.referenceLabels, "ref-labels", "`FILE` of the true labels, in the same form")
	cmd.MarkFlagsRequiredTogether("hyp-labels", "ref-labels")
	// Each row needs both texts, whatever the metrics, so that empty lines can be told.
	_ = errors.Join(cmd.MarkFlagRequired("hyp"), cmd.MarkFlagRequired("ref")) // both flags exist
}

// rowReader fills rows from files, and keeps the first error.
type rowReader struct {
	stdin io.Reader // nil once it has been read
	rows  []metrics.Row
	first string // the file that gave the number of rows
	err   error
}

func (f *evalFiles) read(stdin io.Reader) ([]metrics.Row, error) {
	r := rowReader{stdin: stdin}
	r.texts(f.output, func(row *metrics.Row, text string) { row.Output = text })
	r.texts(f.reference, func(row *metrics.Row, text string) { row.Reference = text })
	r.texts(f.source, func(row *metrics.Row, text string) { row.Source = text })
	r.texts(f.exemplar, func(row *metrics.Row, text string) { row.Exemplar = text })
	r.lists(f.keywords, func(row *metrics.Row, list []string) { row.Keywords = list })
	r.lists(f.synonyms, func(row *metrics.Row, list []string) { row.Synonyms = list })
	r.lines(f.referenceLabels, func(row *metrics.Row, line string) (err error) {
		row.ReferenceLabels, err = parseLabels(line)
		return err
	})
	r.lines(f.outputLabels, func(row *metrics.Row, line string) (err error) {
		switch row.OutputLabels, err = parseLabels(line); {
		case line == "":
			// A row with no output marks no word.
			row.OutputLabels = make([]bool, len(row.ReferenceLabels))
		case err == nil && len(row.OutputLabels) != len(row.ReferenceLabels):
			err = fault.Inputf("the line has %d labels, and that of %s has %d", len(row.OutputLabels), f.referenceLabels, len(row.ReferenceLabels))
		}
		return err
	})
	for _, column := range f.treeColumns() {
		r.trees(column)
	}
	return r.rows, r.err
}

// content returns a file as UTF-8, with its name for messages. It is not ok if there is no file
// or something has failed.
func (r *rowReader) content(path onePath) (data []byte, name string, ok bool) {
	var err error
	switch name = string(path); {
	case r.err != nil || path == "":
		return nil, "", false
	case path != "-":
		data, err = os.ReadFile(name)
	case r.stdin == nil:
		err = errors.New("only one file can be standard input")
	default:
		data, err = io.ReadAll(r.stdin)
		name, r.stdin = "standard input", nil
	}
	if err == nil {
		data, _, err = transform.Bytes(encoding.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		r.err = fault.Inputf("%w", err)
	}
	return data, name, err == nil
}

// lines passes use each line of a file. Only a line feed ends a line.
func (r *rowReader) lines(path onePath, use func(row *metrics.Row, line string) error) {
	data, name, ok := r.content(path)
	if !ok {
		return
	}
	lines := slices.Collect(strings.Lines(string(data)))
	if i := slices.IndexFunc(lines, func(line string) bool { return !utf8.ValidString(line) || strings.ContainsRune(line, 0) }); i >= 0 {
		r.err = fault.Inputf("%s:%d: the line is not UTF-8 text; unpack the file, or save it as UTF-8", name, i+1)
		return
	}
	if r.rows == nil {
		r.rows, r.first = make([]metrics.Row, len(lines)), name
	}
	if len(r.rows) == 0 {
		r.err = fault.Inputf("%s is empty: there is nothing to score", name)
	} else if len(lines) != len(r.rows) {
		r.err = fault.Inputf("the files are not aligned: %s has %d lines, and %s has %d", r.first, len(r.rows), name, len(lines))
	}
	for i := 0; i < len(lines) && r.err == nil; i++ {
		if err := use(&r.rows[i], strings.TrimSpace(lines[i])); err != nil {
			r.err = fault.Inputf("%s:%d: %w", name, i+1, err)
		}
	}
}

func (r *rowReader) texts(path onePath, set func(*metrics.Row, string)) {
	r.lines(path, func(row *metrics.Row, line string) error {
		if len(line) > maxScoredBytes {
			return fault.Inputf("the line has %d bytes, over the limit of %d: eval takes one sentence a line", len(line), maxScoredBytes)
		}
		set(row, line)
		return nil
	})
}

func (r *rowReader) lists(path onePath, set func(*metrics.Row, []string)) {
	r.lines(path, func(row *metrics.Row, line string) error {
		var list []string
		if line == "null" {
			return errors.New("the list is null, as in a build whose method was not run; write [] for an empty one")
		} else if !strings.HasPrefix(line, "[") || line == conditions.None {
			list = strings.FieldsFunc(line, func(r rune) bool { return r == ',' || r == '\t' || r == '，' })
		} else if err := json.Unmarshal([]byte(line), &list); err != nil {
			return fault.Inputf("the line is not a JSON list of strings: %w", err)
		}
		set(row, slices.DeleteFunc(list, func(item string) bool { return strings.TrimSpace(item) == "" || item == conditions.None }))
		return nil
	})
}

func formatLabels(labels []bool) string {
	fields := slices.Repeat([]string{"0"}, len(labels))
	for i, label := range labels {
		if label {
			fields[i] = "1"
		}
	}
	return strings.Join(fields, " ")
}

func parseLabels(line string) (labels []bool, err error) {
	for field := range strings.FieldsSeq(line) {
		if field != "0" && field != "1" {
			return nil, fault.Inputf("the label %.20q is neither 0 nor 1", field)
		}
		labels = append(labels, field == "1")
	}
	return labels, nil
}

// treeColumn is a text of each row with its tree, which is read from a file or else parsed.
type treeColumn struct {
	need   metrics.Need
	role   string
	file   onePath
	fields func(*metrics.Row) (string, **syntax.Tree)
}

func (f *evalFiles) treeColumns() []treeColumn {
	return []treeColumn{
		{metrics.OutputTree, "hyp", f.outputTrees, func(r *metrics.Row) (string, **syntax.Tree) { return r.Output, &r.OutputTree }},
		{metrics.ReferenceTree, "ref", f.referenceTrees, func(r *metrics.Row) (string, **syntax.Tree) { return r.Reference, &r.ReferenceTree }},
		{metrics.ExemplarTree, "exemplar", f.exemplarTrees, func(r *metrics.Row) (string, **syntax.Tree) { return r.Exemplar, &r.ExemplarTree }},
	}
}

// trees takes a tree for each row, or one for each row with text, as parsers write them.
func (r *rowReader) trees(column treeColumn) {
	data, name, ok := r.content(column.file)
	if !ok {
		return
	}
	var trees []*syntax.Tree
	for entry, err := range treefile.Read(name, bytes.NewReader(data)) {
		if nodes := strings.Count(entry.Text, "("); nodes > maxScoredNodes {
			err = fault.Inputf("%s:%d: the tree has %d nodes, over the limit of %d", name, entry.Line, nodes, maxScoredNodes)
		}
		if r.err = err; err != nil {
			return
		}
		trees = append(trees, entry.Tree.Normalize())
	}
	var places []**syntax.Tree
	for i := range r.rows {
		if text, place := column.fields(&r.rows[i]); text != "" || len(trees) == len(r.rows) {
			places = append(places, place)
		}
	}
	if len(trees) != len(places) || (len(trees) == 0 && column.need == metrics.ExemplarTree) {
		r.err = fault.Inputf("the files are not aligned: %s has %d lines, and %s has %d trees", r.first, len(r.rows), name, len(trees))
		return
	}
	for i, place := range places {
		*place = trees[i]
	}
}

// scriptOf returns "Latin", "Han" or "other", whichever most of the references are written in. A
// Chinese character counts as three letters, so that names in Latin letters do not outweigh it.
func scriptOf(rows []metrics.Row) string {
	var latin, han, other int
	for i := range rows {
		for _, r := range cmp.Or(rows[i].Reference, rows[i].Output) {
			switch {
			case !unicode.IsLetter(r):
			case r < utf8.RuneSelf || unicode.Is(unicode.Latin, r):
				latin++
			case unicode.Is(unicode.Han, r):
				han += 3
			default:
				other++
			}
		}
	}
	switch max(latin, han, other) {
	case latin:
		return "Latin"
	case han:
		return "Han"
	}
	return "other"
}
