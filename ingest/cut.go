package ingest

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// markCutRows rejects both pieces of a row that a line break cut. Most pieces lack columns and
// would be rejected anyway. But a cut in the first or last column leaves one piece with all of
// them, and only its wording can tell that piece from a whole row.
func (l *layout) markCutRows(all records) records {
	return func(yield func(record, error) bool) {
		var held record
		for r, err := range all {
			if err != nil {
				yield(r, err)
				return
			}
			if held.line > l.line && l.arePieces(held, r) {
				const reason = "a line break seems to have cut the row; the rest is on line %d"
				held.problem, r.problem = fmt.Sprintf(reason, r.line), fmt.Sprintf(reason, held.line)
			}
			if held.line > 0 && !yield(held, nil) {
				return
			}
			held = r
		}
		if held.line > 0 {
			yield(held, nil)
		}
	}
}

func (l *layout) arePieces(head, tail record) bool {
	switch {
	case len(head.cells) >= l.width && len(tail.cells) >= l.width:
		return false
	case l.isScrap(tail) && len(head.cells) >= l.width:
		return l.lacksEnd(head, tail.cells[0])
	case l.isScrap(head) && len(tail.cells) >= l.width:
		return head.problem == "" && l.lacksStart(tail, head.cells[0])
	}
	// Spare empty columns can make a tail as long as a row.
	return len(head.cells) < l.width && len(head.cells)+len(tail.cells)-1 == l.written
}

func (l *layout) isScrap(r record) bool { return len(r.cells) < l.width && filledWidth(r.cells) == 1 }

// sides returns the sentence in a column of a row, and the row's other sentence.
func (l *layout) sides(r record, column int) (this, other string, ok bool) {
	this, other = r.cell(l.columns[source]), r.cell(l.columns[target])
	if column == l.columns[target] {
		this, other = other, this
	}
	return this, other, column == l.columns[source] || column == l.columns[target]
}

func (l *layout) lacksEnd(r record, scrap string) bool {
	last, other, ok := l.sides(r, l.width-1)
	return ok && !endsSentence(last) &&
		((endsSentence(other) && endsSentence(scrap)) || dangles(last) || completes(scrap, last, other))
}

func (l *layout) lacksStart(r record, scrap string) bool {
	first, other, ok := l.sides(r, 0)
	return ok && !endsSentence(scrap) &&
		((startsWith(first, unicode.IsLower) && startsWith(other, unicode.IsUpper)) || dangles(scrap) || completes(scrap, first, other))
}

var leadingWords = strings.Fields(`a an the my your our their and or but of to with for in on at from if than i ,`)

// dangles reports whether text stops after an English word that seldom ends a sentence.
func dangles(text string) bool {
	words := strings.Fields(text)
	return len(words) > 0 && slices.Contains(leadingWords, words[len(words)-1])
}

// completes reports whether a scrap brings a sentence nearer to its paraphrase: a third of its
// words or more are among those that only the paraphrase has.
func completes(scrap, sentence, paraphrase string) bool {
	wanted := map[string]int{}
	for _, word := range wordsOf(paraphrase) {
		wanted[word]++
	}
	for _, word := range wordsOf(sentence) {
		wanted[word]--
	}
	words, found := wordsOf(scrap), 0
	for _, word := range words {
		if wanted[word]--; wanted[word] >= 0 {
			found++
		}
	}
	return found > 0 && found*3 >= len(words)
}

// wordsOf returns words in lower case. Each Chinese character counts as one.
func wordsOf(text string) []string {
	var words []string
	for field := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if strings.ContainsFunc(field, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
			words = slices.AppendSeq(words, strings.SplitSeq(field, ""))
		} else {
			words = append(words, field)
		}
	}
	return words
}

func endsSentence(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, ` "'”’)`))
	return strings.ContainsRune(".?!…。？！", last)
}

func startsWith(text string, class func(rune) bool) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimSpace(text))
	return class(first)
}
