package ingest

import (
	"context"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// OpenLines is Open for plain text. Each line that is not blank is a row, with the line as both its source
// and its target. encoding is as in Options. A file that is plainly a table or JSON is refused.
func OpenLines(ctx context.Context, input Input, encoding string) (*Corpus, error) {
	if len(input.Files) != 1 || input.Files[0].Role != "" || input.Files[0].part != "" {
		return nil, fault.Inputf("%s: plain text is one file, without a role, and not a folder", input.Name)
	}
	file := input.Files[0]
	head, compression, err := readHead(ctx, file)
	if err != nil {
		return nil, err
	}
	text, err := openText(file, head, encoding)
	if err != nil {
		return nil, err
	}
	if err := text.refuseStructure(); err != nil {
		return nil, err
	}
	about := Description{Name: input.Name, Format: "text", Compression: compression}
	c := &Corpus{about: about, fileName: file.Name}
	if _, err := c.surveyText(text, text.rawLines(ctx)); err != nil {
		return nil, err
	}
	c.layout = c.fixedLayout()
	c.layout.columns[source] = 0
	c.layout.columns[target] = 0
	c.records = text.wholeLines
	return c, nil
}

// refuseStructure keeps IDs, labels and brackets from being taken for parts of sentences.
func (t *textFile) refuseStructure() error {
	const advice = "not plain text; take its sentences out first"
	if t.jsonFormat() != "" {
		return fault.Inputf("%s: this is JSON, %s, as with jq -r .text", t.Name, advice)
	}
	if t.extension() == ".csv" {
		return fault.Inputf("%s: this is a CSV table, %s, and save them as a .txt file", t.Name, advice)
	}
	var filled, tabbed int
	for l := range strings.FieldsFuncSeq(t.head, func(r rune) bool { return r == '\n' || r == '\r' }) {
		l = strings.TrimSpace(l)
		if l != "" {
			filled++
		}
		if strings.Contains(l, "\t") {
			tabbed++
		}
	}
	if tabbed > 1 && 2*tabbed > filled {
		return fault.Inputf("%s: most lines have tabs between columns, so this is a table, %s, as with cut -f 2",
			t.Name, advice)
	}
	return nil
}

func (t *textFile) wholeLines(ctx context.Context) records {
	return func(yield func(record, error) bool) {
		for l, err := range t.lines(ctx) {
			r := record{line: l.number, cells: []string{l.text}}
			if l.garbled {
				r.problem = t.garbledReason()
			} else if strings.Contains(l.text, "\x00") {
				r.problem = "the line holds a NUL character"
			}
			if (err != nil || !isBlank(l.text)) && !yield(r, err) {
				return
			}
		}
	}
}
