package spanparser

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// sentenceLength returns how many words the first sentence of a text has. A sentence ends at a period, a question mark
// or an exclamation mark that is a token of its own, outside of brackets and quotes, where another can start.
func sentenceLength(words []string) int {
	var nest nesting
	for at := 0; at < len(words); at++ {
		nest.read(words[at])
		if !isFinalMark(words[at]) {
			continue
		}
		if nest.isOpen() && !slices.ContainsFunc(words[at:], nest.closes) {
			nest = nesting{} // That was an inch mark, or a bracket that is never closed.
		}
		mark, enclosed := at, nest.isOpen()
		for at+1 < len(words) && (isFinalMark(words[at+1]) || nest.closes(words[at+1])) {
			at++
			nest.read(words[at])
		}
		// A quoted question or call is most often part of a sentence that goes on.
		if !nest.isOpen() && (!enclosed || words[mark] == ".") && divides(words[:mark], words[mark], words[at+1:]) {
			return at + 1
		}
	}
	return len(words)
}

func isFinalMark(word string) bool { return word == "." || strings.Trim(word, "?!") == "" }

var (
	// abbreviations may have been cut from their period, in text that came tokenised.
	abbreviations = strings.Fields("mr mrs ms dr prof st jr sr vs etc e.g i.e inc ltd co corp")
	// openers start a sentence even after a period that might be an abbreviation's.
	openers = strings.Fields(`i we you he she they it my the this there what which who why how when where
		should would could can will do does did is are was if but so please`)
	// notLast are followed by a mark that is spoken of, or is part of a name.
	notLast = strings.Fields("the an yahoo jeopardy")
)

// divides reports whether a mark stands between two sentences. The number of a list item is no sentence.
func divides(before []string, mark string, after []string) bool {
	if !slices.ContainsFunc(before, hasLetter) || !slices.ContainsFunc(after, hasLetter) {
		return false
	}
	last := strings.ToLower(before[len(before)-1])
	next, _ := utf8.DecodeRuneInString(after[0])
	var nest nesting
	nest.read(after[0])
	switch {
	case !unicode.IsLetter(next) && !unicode.IsDigit(next) && !nest.isOpen():
		return false
	case mark == ".":
		isInitial := len(last) == 1 && hasLetter(last)
		goesOn := unicode.IsDigit(next) || (unicode.IsLower(next) && isCased(before))
		doubtful := isInitial || goesOn || slices.Contains(abbreviations, last)
		return !doubtful || slices.Contains(openers, strings.ToLower(after[0]))
	case mark == "!" && (len(last) == 1 || !hasLetter(last)):
		return false // a factorial
	}
	return !slices.Contains(notLast, last)
}

func hasLetter(word string) bool {
	return strings.ContainsFunc(word, unicode.IsLetter) && !strings.HasSuffix(certainTag(word), "RB-")
}

// nesting follows the brackets and double quotes of a text.
type nesting struct {
	brackets int
	quoted   bool
}

func (n *nesting) isOpen() bool { return n.brackets > 0 || n.quoted }

func (n *nesting) read(word string) {
	switch tag := certainTag(word); {
	case tag == "-LRB-":
		n.brackets++
	case tag == "-RRB-":
		n.brackets = max(n.brackets-1, 0)
	case tag == "``" || tag == "''" || word == `"`:
		n.quoted = tag == "``" || (word == `"` && !n.quoted)
	}
}

func (n *nesting) closes(word string) bool {
	tag := certainTag(word)
	return tag == "-RRB-" || tag == "''" || (word == `"` && n.quoted)
}
