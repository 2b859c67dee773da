package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Clean returns text as shards store it: in NFC, trimmed, with each run of white space made one
// space.
func Clean(text string) string {
	if isCleanASCII(text) {
		return text
	}
	return strings.Join(strings.Fields(norm.NFC.String(text)), " ")
}

func isCleanASCII(text string) bool {
	last := byte(' ')
	for i := range len(text) {
		c := text[i]
		if c < ' ' || c >= utf8.RuneSelf || (c == ' ' && last == ' ') {
			return false
		}
		last = c
	}
	return last != ' '
}

// Fold returns the form by which sentences are compared: two are the same sentence if their folds
// are equal. It is the text in lower case without white space, backticks, the apostrophe U+02BC and
// punctuation, but for "#" and a "." between digits. A text of which nothing would be left is
// returned as it is.
func Fold(text string) string {
	fold := make([]byte, 0, len(text))
	last := ' '
	for i, r := range text {
		switch {
		case 'a' <= r && r <= 'z', r == '#':
			fold = append(fold, byte(r))
		case r == '.':
			if next, _ := utf8.DecodeRuneInString(text[i+1:]); unicode.IsDigit(last) && unicode.IsDigit(next) {
				fold = append(fold, '.')
			}
		case r == 'ς':
			// A final sigma has the same capital as any other.
			fold = utf8.AppendRune(fold, 'σ')
		case r != '`' && r != '\u02bc' && !unicode.IsSpace(r) && !unicode.IsPunct(r):
			fold = utf8.AppendRune(fold, unicode.ToLower(r))
		}
		last = r
	}
	if len(fold) == 0 {
		return text
	}
	return string(fold)
}
