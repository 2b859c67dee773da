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
		if !isFinalMark(words[at]) || !canEnd(words[:at], words[at]) {
			continue
		}
		mark, enclosed := words[at], nest.isOpen()
		for at+1 < len(words) && (isFinalMark(words[at+1]) || nest.closes(words[at+1])) {
			at++
			nest.read(words[at])
		}
		// A quoted question or call is most often part of a sentence that goes on.
		if !nest.isOpen() && (!enclosed || mark == ".") && canStart(words[at+1:]) {
			return at + 1
		}
	}
	return len(words)
}

func isFinalMark(word string) bool { return word == "." || strings.Trim(word, "?!") == "" }

// notLast holds the words that text which came tokenised may have cut from their period, and names that end in "!".
var notLast = map[string][]string{
	".": {"mr", "mrs", "ms", "dr", "prof", "st", "vs", "e.g", "i.e"},
	"!": {"yahoo", "jeopardy"},
}

// canEnd reports whether a mark can end a sentence of these words. The number of a list item is no sentence.
func canEnd(words []string, mark string) bool {
	if !slices.ContainsFunc(words, hasLetter) {
		return false
	}
	last := strings.ToLower(words[len(words)-1])
	isInitial := mark == "." && len(last) == 1 && hasLetter(last) && last != "i"
	isFactorial := mark == "!" && (len(last) == 1 || strings.Trim(last, "0123456789") == "")
	return !isInitial && !isFactorial && !slices.Contains(notLast[mark], last)
}

func canStart(words []string) bool {
	if !slices.ContainsFunc(words, hasLetter) {
		return false
	}
	first, _ := utf8.DecodeRuneInString(words[0])
	var nest nesting
	nest.read(words[0])
	return unicode.IsLetter(first) || unicode.IsDigit(first) || nest.isOpen()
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
