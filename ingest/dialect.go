package ingest

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/phrasemill/phrasemill/internal/fault"
)

var delimiterNames = map[string]string{"tab": "\t", `\t`: "\t", "comma": ",", "semicolon": ";"}

func parseDelimiter(name string) (string, error) {
	if known, ok := delimiterNames[name]; ok {
		return known, nil
	}
	if len(name) > 1 || strings.ContainsAny(name, "\"\r\n") || !utf8.ValidString(name) {
		return "", fault.Inputf("%s is %q; it takes tab, or one ASCII character other than a quote",
			delimiterOption, name)
	}
	return name, nil
}

func (c *Corpus) openDelimited(ctx context.Context, t *textFile) error {
	t.crEnds = t.crEnds || rowsEndInCR(t.head)
	found, err := c.surveyText(t, t.rawLines(ctx))
	if err != nil || found.filled == 0 {
		return err
	}
	d, sample, err := c.findDialect(ctx, t)
	if err != nil || len(sample) == 0 {
		return err
	}
	d.width = c.findHeader(sample).width
	if found.hasQuote {
		counter := d.cutter(t)
		for _, err := range counter.records(t.lines(ctx)) {
			if err != nil {
				return err
			}
		}
		d.quotes = counter.seen
	}
	c.records = func(ctx context.Context) records { return d.cutter(t).records(t.lines(ctx)) }
	sample, err = sampleOf(c.records(ctx))
	if err != nil {
		return err
	}
	c.describeDialect(d)
	c.layout, err = c.findLayout(sample)
	if err != nil {
		return err
	}
	c.layout.delimiter = d.delimiter
	if c.spec.givesText() && !c.isTable {
		c.layout.allowSpareFields(sample)
	}
	return nil
}

func (c *Corpus) describeDialect(d dialect) {
	c.about.Format = "csv"
	c.about.Delimiter = d.delimiter
	c.about.Quoting = quotingNone
	if d.tabs() {
		c.about.Format = "tsv"
	}
	if d.encloses() {
		c.about.Quoting = quotingCSV
	}
	switch {
	case d.quotes.doubtLine == 0 || d.forced != "":
	case d.joins():
		c.notef("a quote on line %d encloses lines that look like rows, and they are read as one row; "+
			"--quoting none reads them apart", d.quotes.doubtLine)
	default:
		c.notef("a quote on line %d is read as text, though a later one could close it; "+
			"--quoting csv reads those lines as one row", d.quotes.doubtLine)
	}
}

// rowsEndInCR finds a table with the old Mac line ends that has some line feeds too, as Excel puts
// inside cells: carriage returns prevail, and what they separate looks like rows.
func rowsEndInCR(head string) bool {
	parts := strings.Split(strings.ReplaceAll(strings.TrimRight(head, "\r\n"), "\r\n", "\n"), "\r")
	if len(parts)-1 <= strings.Count(strings.TrimRight(head, "\r\n"), "\n") {
		return false
	}
	delimiters := ",;"
	if strings.Contains(head, "\t") {
		delimiters = "\t"
	}
	rows := 0
	for _, part := range parts {
		if strings.ContainsAny(part, delimiters) {
			rows++
		}
	}
	return rows*10 >= len(parts)*8
}

var separatorHint = regexp.MustCompile(`^(?i)"?sep=([^"])"?[\t,; ]*$`)

// findDialect tries each delimiter on the first rows. One that shows a known header wins, and
// else the one that gives the most regular rows.
func (c *Corpus) findDialect(ctx context.Context, t *textFile) (best dialect, sample []record, err error) {
	base := dialect{forced: c.options.Quoting}
	given, _ := parseDelimiter(c.options.Delimiter)
	firstLine, _, _ := strings.Cut(strings.ReplaceAll(t.head, "\r", "\n"), "\n")
	hint := separatorHint.FindStringSubmatch(firstLine)
	if hint != nil {
		given = cmp.Or(given, hint[1])
		base.hintLine = 1
	}
	candidates := []string{"\t", ";", "|", ","}
	if given != "" {
		candidates = []string{given}
	}
	bestScore := 0.0
	for _, delimiter := range candidates {
		d := base
		d.delimiter = delimiter
		rows, err := sampleOf(d.cutter(t).records(t.lines(ctx)))
		if sample != nil && (err != nil || len(rows) == 0) {
			// A limit that only a worse delimiter runs into says nothing of the file.
			continue
		}
		if err != nil || len(rows) == 0 {
			return d, nil, err
		}
		header := c.findHeader(rows)
		// A table of one column has no delimiter to show. If its cells are quoted, it is read as CSV.
		isQuoted := header.width == 1 && len(header.body) > 0 && strings.HasPrefix(header.body[0].raw, `"`)
		// pandas's ",text" is that name too, once its punctuation is ignored.
		isUncut := header.width == 1 && header.known && strings.ContainsAny(header.header[0], ",;|")
		if header.known && ((!isQuoted && !isUncut) || delimiter == "," || given != "") {
			return d, rows, nil
		}
		score := d.regularity(rows, t.extension(), c.spec.givesText())
		if header.width > 1 && (score > bestScore || given != "") {
			best = d
			sample = rows
			bestScore = score
		}
	}
	if sample == nil && c.isTable {
		return best, nil, errNoColumns
	}
	if sample == nil {
		return best, nil, fault.Inputf("%s: found no columns separated by tabs, commas or semicolons; "+
			"name the separator with %s, or give files of one sentence a line as source=FILE,target=FILE",
			t.Name, delimiterOption)
	}
	return best, sample, nil
}

// regularity scores a delimiter by the share of rows that have the usual width. It is 0 where the
// character may be only the punctuation of running text.
func (d *dialect) regularity(rows []record, extension string, mayBeLonger bool) float64 {
	width := usualWidth(rows)
	var split, regular, spaced float64
	for _, r := range rows {
		if len(r.cells) > 1 {
			split++
		}
		if width > 1 && (len(r.cells) == width || (mayBeLonger && len(r.cells) > width)) {
			regular++
			if strings.HasPrefix(r.cells[1], " ") {
				spaced++
			}
		}
	}
	all := float64(len(rows))
	switch {
	case d.tabs() && extension != ".csv" && (split*2 >= all || (extension == ".tsv" && split > 0)):
		return 2
	case d.tabs():
		spaced = 0
	case extension != ".csv" && (regular < 0.7*all || (spaced*2 > regular && d.delimiter != "|")):
		return 0
	}
	if regular*2 < all {
		return 0
	}
	return (regular - spaced/4) / all
}
