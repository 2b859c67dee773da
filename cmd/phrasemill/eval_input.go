package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/cobra"
	textunicode "golang.org/x/text/encoding/unicode"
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
	output, source, exemplar      onePath
	outputTrees, exemplarTrees    onePath
	references, referenceTrees    pathList
	outputLabels, referenceLabels onePath
	keywords, synonyms            onePath

	// referenceFile holds, for each row that has been read, the index in references of each reference's file.
	referenceFile map[*metrics.Row][]int
}

// onePath is a flag that refuses a second value, where a string flag would forget the first.
type onePath string

func (p *onePath) String() string { return string(*p) }
func (p *onePath) Type() string   { return "string" }

func (p *onePath) Set(path string) error {
	if *p != "" {
		return errors.New("it takes one file")
	}
	if path == "" {
		return errors.New("the name is empty")
	}
	*p = onePath(path)
	return nil
}

// pathList is a flag that may be repeated.
type pathList []onePath

func (l *pathList) Type() string { return "string" }

func (l *pathList) String() string { return strings.Trim(fmt.Sprint(*l), "[]") }

func (l *pathList) Set(path string) error {
	*l = append(*l, "")
	return (*l)[len(*l)-1].Set(path)
}

func (f *evalFiles) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(&f.output, "hyp", "`FILE` of the model's outputs")
	flags.Var(&f.references, "ref", "`FILE` of references, with tabs between those of one row; may be repeated")
	flags.Var(&f.source, "src", "`FILE` of sources")
	flags.Var(&f.exemplar, "exemplar", "`FILE` of exemplars")
	flags.Var(&f.outputTrees, "hyp-trees", "`FILE` of the outputs' trees, instead of parsing them")
	flags.Var(&f.referenceTrees, "ref-trees", "`FILE` of the references' trees; give one for each --ref")
	flags.Var(&f.exemplarTrees, "exemplar-trees", "`FILE` of the exemplars' trees or templates")
	flags.Var(&f.keywords, "keywords", "`FILE` of each row's requested keywords, between commas or as a JSON list")
	flags.Var(&f.synonyms, "synonyms", "`FILE` of each row's listed synonyms, in the same form")
	flags.Var(&f.outputLabels, "hyp-labels",
		"`FILE` of KEPN's labels: on each line a 0 or 1 for each word of the source")
	flags.Var(&f.referenceLabels, "ref-labels", "`FILE` of the true labels, in the same form")
	cmd.MarkFlagsRequiredTogether("hyp-labels", "ref-labels")
	// Each row needs both texts, whatever the metrics, so that empty lines can be counted.
	cobra.CheckErr(errors.Join(cmd.MarkFlagRequired("hyp"), cmd.MarkFlagRequired("ref")))
}

// lineFile is a file with a line for each row, and how to put that line in its row.
type lineFile struct {
	path onePath
	set  func(row *metrics.Row, line string) error
}

// read returns the rows that the files make together.
func (f *evalFiles) read(stdin io.Reader) ([]metrics.Row, error) {
	if f.referenceTrees != nil && len(f.referenceTrees) != len(f.references) {
		return nil, fault.Inputf("give one --ref-trees for each --ref, in the same order: there are %d and %d",
			len(f.referenceTrees), len(f.references))
	}
	files := []lineFile{{f.output, setOutput}}
	f.referenceFile = map[*metrics.Row][]int{}
	for i, path := range f.references {
		add := func(row *metrics.Row, line string) error { return f.addReferences(row, line, i) }
		files = append(files, lineFile{path, add})
	}
	files = append(files, []lineFile{
		{f.source, func(row *metrics.Row, line string) error { return setText(&row.Source, line) }},
		{f.exemplar, func(row *metrics.Row, line string) error { return setText(&row.Exemplar, line) }},
		{f.keywords, func(row *metrics.Row, line string) error { return setList(&row.Keywords, line) }},
		{f.synonyms, func(row *metrics.Row, line string) error { return setList(&row.Synonyms, line) }},
		{f.referenceLabels, func(row *metrics.Row, line string) error { return setLabels(&row.ReferenceLabels, line) }},
		{f.outputLabels, f.setOutputLabels},
	}...)
	r := rowReader{stdin: stdin}
	for _, file := range files {
		if err := r.readLines(file); err != nil {
			return nil, err
		}
	}
	for _, column := range f.treeColumns(r.rows) {
		if err := r.readTrees(column); err != nil {
			return nil, err
		}
	}
	return r.rows, nil
}

// rowReader fills rows from files.
type rowReader struct {
	stdin io.Reader // It is nil once it has been read.
	rows  []metrics.Row
	first string // the file that gave the number of rows
}

// content returns a file as UTF-8, with its name for messages.
func (r *rowReader) content(path onePath) (data []byte, name string, err error) {
	name = string(path)
	switch {
	case path != "-":
		data, err = os.ReadFile(name)
	case r.stdin == nil:
		err = errors.New("only one file can be standard input")
	default:
		name = "standard input"
		data, err = io.ReadAll(r.stdin)
		r.stdin = nil
	}
	if err != nil {
		return nil, name, err
	}
	data, _, err = transform.Bytes(textunicode.BOMOverride(transform.Nop), data)
	return data, name, err
}

// readLines puts each line of a file in its row, if the file was given.
func (r *rowReader) readLines(file lineFile) error {
	if file.path == "" {
		return nil
	}
	data, name, err := r.content(file.path)
	if err != nil {
		return fault.Inputf("%w", err)
	}
	// A stray carriage return in an output must not shift the rows, so it ends lines only in a file with no line feed.
	if !bytes.ContainsRune(data, '\n') {
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	lines := slices.Collect(strings.Lines(string(data)))
	for i, line := range lines {
		if !isText(line) {
			return fault.Inputf("%s:%d: the line is not UTF-8 text; unpack the file, or save it as UTF-8", name, i+1)
		}
	}
	if r.rows == nil {
		r.rows = make([]metrics.Row, len(lines))
		r.first = name
	}
	if len(r.rows) == 0 {
		return fault.Inputf("%s is empty: there is nothing to score", name)
	}
	if len(lines) != len(r.rows) {
		return fault.Inputf("the files are not aligned: %s has %d lines, and %s has %d; an empty line is a row too",
			r.first, len(r.rows), name, len(lines))
	}
	for i, line := range lines {
		if err := file.set(&r.rows[i], strings.TrimSpace(line)); err != nil {
			return fault.Inputf("%s:%d: %w", name, i+1, err)
		}
	}
	return nil
}

func setText(text *string, line string) error {
	if len(line) > maxScoredBytes {
		return fmt.Errorf("the line has %d bytes, over the limit of %d: eval takes one sentence a line",
			len(line), maxScoredBytes)
	}
	*text = line
	return nil
}

// setOutput refuses several outputs on a line, which would be scored as one long sentence.
func setOutput(row *metrics.Row, line string) error {
	if strings.Contains(line, "\t") {
		return errors.New("the line has a tab, and eval scores one output a row: keep one column, as 'cut -f 1' does")
	}
	return setText(&row.Output, line)
}

// addReferences gives the row the texts between the tabs of a line. An empty line is one empty reference.
func (f *evalFiles) addReferences(row *metrics.Row, line string, file int) error {
	for field := range strings.SplitSeq(line, "\t") {
		var reference metrics.Reference
		if err := setText(&reference.Text, strings.TrimSpace(field)); err != nil {
			return err
		}
		if reference.Text != "" || line == "" {
			row.References = append(row.References, reference)
			f.referenceFile[row] = append(f.referenceFile[row], file)
		}
	}
	return nil
}

// setList reads a JSON list, or else words between commas or tabs.
func setList(list *[]string, line string) error {
	if line == "null" {
		return errors.New("the list is null, as in a build whose method was not run; write [] for an empty one")
	}
	var items []string
	if !strings.HasPrefix(line, "[") || line == conditions.None {
		items = strings.FieldsFunc(line, func(r rune) bool { return r == ',' || r == '\t' || r == '，' })
	} else if err := json.Unmarshal([]byte(line), &items); err != nil {
		return fmt.Errorf("the line is not a JSON list of strings: %w", err)
	}
	isBlank := func(item string) bool { return strings.TrimSpace(item) == "" || item == conditions.None }
	*list = slices.DeleteFunc(items, isBlank)
	return nil
}

// setOutputLabels needs the row's reference labels to be set already.
func (f *evalFiles) setOutputLabels(row *metrics.Row, line string) error {
	want := len(row.ReferenceLabels)
	if line == "" {
		// A row with no output marks no word.
		line = strings.Repeat("0 ", want)
	}
	err := setLabels(&row.OutputLabels, line)
	if got := len(row.OutputLabels); err == nil && got != want {
		return fmt.Errorf("the line has %d labels, and that of %s has %d", got, f.referenceLabels, want)
	}
	return err
}

// formatLabels writes labels as setLabels reads them.
func formatLabels(labels []bool) string {
	fields := slices.Repeat([]string{"0"}, len(labels))
	for i, label := range labels {
		if label {
			fields[i] = "1"
		}
	}
	return strings.Join(fields, " ")
}

func setLabels(labels *[]bool, line string) error {
	for field := range strings.FieldsSeq(line) {
		if field != "0" && field != "1" {
			return fmt.Errorf("the label %.20q is neither 0 nor 1", field)
		}
		*labels = append(*labels, field == "1")
	}
	return nil
}

// treeSlot is a text of a row, and the place for its tree.
type treeSlot struct {
	text string
	tree **syntax.Tree
}

// treeColumn is the outputs or the exemplars of all rows, or the references of one file. Their trees are read from a
// file, or else parsed.
type treeColumn struct {
	need  metrics.Need
	role  string // as the signature names it
	file  onePath
	slots []treeSlot
}

func (f *evalFiles) treeColumns(rows []metrics.Row) []treeColumn {
	outputs := treeColumn{need: metrics.OutputTree, role: "hyp", file: f.outputTrees}
	exemplars := treeColumn{need: metrics.ExemplarTree, role: "exemplar", file: f.exemplarTrees}
	references := slices.Repeat([]treeColumn{{need: metrics.ReferenceTree, role: "ref"}}, len(f.references))
	for i, file := range f.referenceTrees {
		references[i].file = file
	}
	for i := range rows {
		row := &rows[i]
		outputs.add(row.Output, &row.OutputTree)
		exemplars.add(row.Exemplar, &row.ExemplarTree)
		for k, file := range f.referenceFile[row] {
			references[file].add(row.References[k].Text, &row.References[k].Tree)
		}
	}
	return slices.Concat([]treeColumn{outputs}, references, []treeColumn{exemplars})
}

func (c *treeColumn) add(text string, tree **syntax.Tree) {
	c.slots = append(c.slots, treeSlot{text, tree})
}

// readTrees fills a column from its file, if that was given. The file has a tree for each slot, or, as parsers write
// them, for each slot with text.
func (r *rowReader) readTrees(column treeColumn) error {
	if column.file == "" {
		return nil
	}
	data, name, err := r.content(column.file)
	if err != nil {
		return fault.Inputf("%w", err)
	}
	var trees []*syntax.Tree
	for entry, err := range treefile.Read(name, bytes.NewReader(data)) {
		if err != nil {
			return err
		}
		if nodes := strings.Count(entry.Text, "("); nodes > maxScoredNodes {
			return fault.Inputf("%s:%d: the tree has %d nodes, over the limit of %d",
				name, entry.Line, nodes, maxScoredNodes)
		}
		trees = append(trees, entry.Tree.Normalize())
	}
	slots := column.slots
	if len(trees) != len(slots) {
		slots = slices.DeleteFunc(slots, func(slot treeSlot) bool { return slot.text == "" })
	}
	if len(trees) != len(slots) && len(column.slots) > len(r.rows) {
		return fault.Inputf("the files are not aligned: %s has %d trees for %d references",
			name, len(trees), len(slots))
	}
	if len(trees) != len(slots) || (len(trees) == 0 && column.need == metrics.ExemplarTree) {
		return fault.Inputf("the files are not aligned: %s has %d lines, and %s has %d trees",
			r.first, len(r.rows), name, len(trees))
	}
	for i, slot := range slots {
		*slot.tree = trees[i]
	}
	return nil
}

// languageOf returns "en" if most letters of the references are Latin, "zh" if most are Chinese, and else "other".
// A Chinese character counts as three letters, so that names in Latin letters do not outweigh it.
func languageOf(rows []metrics.Row) string {
	var latin, han, other int
	for i := range rows {
		var text strings.Builder
		for _, reference := range rows[i].References {
			text.WriteString(reference.Text)
		}
		for _, r := range cmp.Or(text.String(), rows[i].Output) {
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
		return "en"
	case han:
		return "zh"
	}
	return "other"
}
