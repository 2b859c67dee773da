package ingest

import (
	"slices"
	"strings"
)

// maxRowLines bounds the search for a closing quote.
const maxRowLines = 1000

const (
	quotingCSV  = "csv"
	quotingNone = "none"
)

// dialect is how a delimited file is written.
type dialect struct {
	delimiter string
	width     int    // width counts the fields of a whole row. It is 0 until it is known.
	hintLine  int    // hintLine is the line that holds Excel's "sep=;".
	forced    string // forced is Options.Quoting.
	quotes    quoteCount
}

// quoteCount counts the rows of a file that can be read in only one way.
type quoteCount struct {
	enclosing int // enclosing counts the rows whose quotes enclose fields.
	literal   int // literal counts the rows whose quotes are text.
	doubtLine int // doubtLine starts the first row that would be several rows if quotes were text.
}

func (d *dialect) tabs() bool { return d.delimiter == "\t" }

// encloses decides the rows that can be read both ways, such as one whose field is "Why?".
func (d *dialect) encloses() bool {
	if d.forced != "" {
		return d.forced == quotingCSV
	}
	return d.quotes.enclosing > d.quotes.literal || (d.quotes.enclosing == d.quotes.literal && !d.tabs())
}

// joins decides whether quotes may enclose lines that are whole rows by themselves. A tab in a
// sentence is so rare that one literal quote in the file speaks against it.
func (d *dialect) joins() bool {
	return d.encloses() && (d.forced != "" || !d.tabs() || d.quotes.literal == 0)
}

func (d *dialect) fits(cells []string) bool {
	if d.width == 0 {
		return len(cells) > 1
	}
	return len(cells) >= d.width && allBlank(cells[d.width:])
}

// rowCutter makes records of lines. Unlike encoding/csv it can take back an opening quote that
// turns out to be text, so such a quote never swallows the rows after it.
type rowCutter struct {
	dialect
	text  *textFile
	seen  quoteCount
	ahead []line // ahead holds the current line and those read beyond it.
	size  int    // size counts their bytes.
}

func (d dialect) cutter(t *textFile) *rowCutter { return &rowCutter{dialect: d, text: t} }

func (c *rowCutter) records(source lines) records {
	return func(yield func(record, error) bool) {
		// drain yields the rows that are ahead, as far as they can be told without more lines.
		drain := func(atEnd bool) bool {
			for len(c.ahead) > 0 {
				r, used := c.cut(atEnd || c.isFull())
				if used == 0 {
					break
				}
				c.take(&r, used)
				if len(r.cells) > maxColumns {
					yield(record{}, tooWide(c.text.File, r.line))
					return false
				}
				if !allBlank(r.cells) && !yield(r, nil) {
					return false
				}
			}
			return true
		}
		for l, err := range source {
			if err != nil {
				yield(record{}, err)
				return
			}
			if l.number == c.hintLine {
				continue
			}
			c.ahead = append(c.ahead, l)
			c.size += len(l.text)
			// Only a quote or a limit can end the wait for a closing quote.
			waiting := len(c.ahead) > 1 && !c.isFull() && !strings.Contains(l.text, `"`)
			if !waiting && !drain(false) {
				return
			}
		}
		drain(true)
	}
}

// isFull reports whether the search for a closing quote has reached a limit.
func (c *rowCutter) isFull() bool { return len(c.ahead) > maxRowLines || c.size > maxLineBytes }

// take moves the first lines into their record.
func (c *rowCutter) take(r *record, used int) {
	r.line = c.ahead[0].number
	r.raw = joinLines(c.ahead[:used])
	for _, l := range c.ahead[:used] {
		c.size -= len(l.text)
		if l.garbled {
			r.problem = c.text.garbledReason()
		}
	}
	c.ahead = slices.Delete(c.ahead, 0, used)
}

func joinLines(all []line) string {
	if len(all) == 1 {
		return all[0].text
	}
	texts := make([]string, len(all))
	for i, l := range all {
		texts[i] = l.text
	}
	return strings.Join(texts, "\n")
}

func (c *rowCutter) split(text string) []string {
	if strings.Count(text, c.delimiter) >= maxColumns {
		return strings.SplitN(text, c.delimiter, maxColumns+1)
	}
	return strings.Split(text, c.delimiter)
}

// cut returns the next row and how many lines it takes, or 0 if that depends on lines to come.
func (c *rowCutter) cut(final bool) (r record, used int) {
	first := c.ahead[0].text
	plain := record{cells: c.split(first)}
	if c.forced == quotingNone || !strings.Contains(first, `"`) {
		return plain, 1
	}
	q := c.unquote(false)
	if (q.broken || (q.open && final)) && strings.Contains(first, `\"`) {
		q = c.unquote(true)
	}
	whole := c.fits(q.cells) && (c.width > 0 || !c.tabs() || !q.holdsDelimiter)
	switch {
	case q.open && !final:
		return record{}, 0
	case q.open || q.broken || (!whole && q.lines > 1):
		c.seen.literal++
		quoted := c.forced != "" || (!c.tabs() && c.quotes.enclosing > 0)
		if quoted && slices.ContainsFunc(plain.cells, hasOddQuotes) {
			plain.problem = "a quote is not closed"
		}
		return plain, 1
	case q.enclosed == 0:
		c.seen.literal++
		return plain, 1
	case !whole:
		if c.encloses() && (c.width > 0 || !c.tabs()) {
			plain.cells = q.cells
		}
		return plain, 1
	case q.lines > 1 && c.wholeRows(q.lines) > 1:
		if c.seen.doubtLine == 0 {
			c.seen.doubtLine = c.ahead[0].number
		}
		if !c.joins() {
			return plain, 1
		}
	case q.escapes || q.lines > 1 || q.holdsDelimiter:
		c.seen.enclosing++
	default:
		// Some writers quote every text, and Excel quotes a comma whatever the delimiter. None of
		// them leaves a quote in another field bare.
		quoted := first[strings.Index(first, `"`):strings.LastIndex(first, `"`)]
		if strings.Count(first, `"`) > 2*q.enclosed && c.tabs() {
			c.seen.literal++
		} else if q.enclosed > 1 || strings.Contains(quoted, ",") {
			c.seen.enclosing++
		}
		if !c.encloses() {
			return plain, 1
		}
	}
	return record{cells: q.cells}, q.lines
}

func hasOddQuotes(cell string) bool { return strings.Count(cell, `"`)%2 == 1 }

// wholeRows counts those of the first n lines that are rows if quotes are text.
func (c *rowCutter) wholeRows(n int) int {
	count := 0
	for _, l := range c.ahead[:n] {
		if c.width > 0 && c.fits(c.split(l.text)) {
			count++
		}
	}
	return count
}

// unquoted is a row read on the view that quotes enclose fields.
type unquoted struct {
	cells          []string
	lines          int
	enclosed       int  // enclosed counts the fields in quotes.
	escapes        bool // escapes means that one of those holds an escaped quote.
	holdsDelimiter bool
	open           bool // open means that the lines ran out inside quotes.
	broken         bool // broken means that text follows a closing quote.
}

// unquote reads a row as RFC 4180 does, but allows spaces around quotes. With backslash, \" is an
// escaped quote, as Spark and R write it.
func (c *rowCutter) unquote(backslash bool) unquoted {
	q := unquoted{lines: 1}
	rest := c.ahead[0].text
	for more := true; more && len(q.cells) <= maxColumns; {
		var cell string
		if inside, ok := strings.CutPrefix(c.trimSpaces(rest), `"`); ok {
			cell, rest = c.enclosedField(&q, inside, backslash)
			if q.open || q.broken {
				break
			}
			q.enclosed++
			q.holdsDelimiter = q.holdsDelimiter || strings.Contains(cell, c.delimiter)
			rest, more = strings.CutPrefix(c.trimSpaces(rest), c.delimiter)
			q.broken = !more && rest != ""
		} else {
			cell, rest, more = strings.Cut(rest, c.delimiter)
		}
		q.cells = append(q.cells, cell)
	}
	return q
}

func (c *rowCutter) trimSpaces(text string) string {
	if c.delimiter == " " {
		return text
	}
	return strings.TrimLeft(text, " ")
}

// enclosedField reads from after an opening quote to after its closing one.
func (c *rowCutter) enclosedField(q *unquoted, text string, backslash bool) (cell, rest string) {
	var b strings.Builder
	for {
		part, after, found := strings.Cut(text, `"`)
		switch {
		case !found:
			q.broken = c.width > 0 && len(q.cells) >= c.width
			q.open = !q.broken && q.lines == len(c.ahead)
			if q.open || q.broken {
				return "", ""
			}
			b.WriteString(part)
			b.WriteByte('\n')
			text = c.ahead[q.lines].text
			q.lines++
			continue
		case backslash && strings.HasSuffix(part, `\`):
			part = part[:len(part)-1]
			text = after
		case strings.HasPrefix(after, `"`):
			text = after[1:]
		default:
			return b.String() + part, after
		}
		q.escapes = true
		b.WriteString(part)
		b.WriteByte('"')
	}
}
