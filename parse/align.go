package parse

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"golang.org/x/text/unicode/norm"

	"github.com/phrasemill/phrasemill/syntax"
)

// An aligner walks a text and a tree's leaves together, from left to right.
type aligner struct {
	text   string
	at     int
	leaves []*leaf
}

// respellings gives, for what tokenizers write, what the text may have had.
var respellings = []struct {
	leaf  string
	texts []string
}{
	{"-LRB-", []string{"(", "[", "{"}}, {"-RRB-", []string{")", "]", "}"}},
	{"-LSB-", []string{"["}}, {"-RSB-", []string{"]"}}, {"-LCB-", []string{"{"}}, {"-RCB-", []string{"}"}},
	{"``", doubleQuotes}, {"''", doubleQuotes}, {`"`, doubleQuotes}, {"`", singleQuotes}, {"'", singleQuotes},
	{"--", []string{"—", "–", "―", "-"}}, {"-", []string{"–", "‐", "‑", "−"}}, {"...", []string{"…"}},
	{`\/`, []string{"/"}}, {`\*`, []string{"*"}}, {"&", []string{"&amp;"}}, {"&amp;", []string{"&"}},
	{"1/2", []string{"½"}}, {"1/4", []string{"¼"}}, {"3/4", []string{"¾"}}, {`1\/2`, []string{"½"}},
	{"$", []string{"€", "£", "¥"}}, {"#", []string{"£"}},
}

var (
	doubleQuotes = []string{"``", "''", `"`, "“", "”", "„", "«", "»"}
	singleQuotes = []string{"'", "`", "’", "‘", "´", "\u02bc", "\uff07"}
)

// isWordy reports whether r is a letter or a digit. U+02BC is a letter to Unicode, but it is an apostrophe.
func isWordy(r rune) bool { return (unicode.IsLetter(r) && r != '\u02bc') || unicode.IsNumber(r) }

func skipSpace(text string, at int) int {
	return len(text) - len(strings.TrimLeftFunc(text[at:], unicode.IsSpace))
}

func endsInSpace(text string) bool {
	r, _ := utf8.DecodeLastRuneInString(text)
	return unicode.IsSpace(r)
}

// align gives each leaf its pieces of the text.
func (a *aligner) align() error {
	if len(a.leaves) == 0 {
		return errNoWords
	}
	for i := range a.leaves {
		if err := a.place(i); err != nil {
			return err
		}
	}
	last := a.leaves[len(a.leaves)-1]
	for a.takeMark(last) {
	}
	if len(last.pieces) > MaxTokens {
		return errTooLong
	}
	if a.at < len(a.text) {
		return fmt.Errorf("the tree ends before the text does, at %.30q", a.text[a.at:])
	}
	return nil
}

// place finds a leaf in the text. Marks that the tree lacks join the leaf before, and a mark that
// the text lacks is dropped.
func (a *aligner) place(i int) error {
	l, before := a.leaves[i], a.leaves[max(i-1, 0)]
	word := norm.NFC.String(l.node.Word)
	for {
		a.at = skipSpace(a.text, a.at)
		if end := match(word, a.text, a.at); end > a.at {
			a.takeWord(l, end)
			return nil
		}
		if isMark(word) && (a.nextFits(i) || !a.atMark()) {
			return nil
		}
		if !a.takeMark(before) {
			break
		}
	}
	if a.at == len(a.text) {
		return fmt.Errorf("the text ends before the tree does, at %.30q", word)
	}
	return fmt.Errorf("the tree has %.30q where the text has %.30q", word, a.text[a.at:])
}

// isMark reports whether a leaf is punctuation, a symbol, or the escape of a bracket.
func isMark(word string) bool {
	isEscape := len(word) == len("-LRB-") && word[0] == '-' && strings.EqualFold(word[3:], "B-")
	return isEscape || !strings.ContainsFunc(word, isWordy)
}

func (a *aligner) nextFits(i int) bool {
	return i+1 < len(a.leaves) && match(a.leaves[i+1].node.Word, a.text, a.at) > a.at
}

func (a *aligner) atMark() bool {
	r, size := utf8.DecodeRuneInString(a.text[a.at:])
	return size > 0 && !isWordy(r)
}

// takeWord gives a leaf the text up to end. No token holds white space, so "1 1/2" makes two.
func (a *aligner) takeWord(l *leaf, end int) {
	for field := range strings.FieldsSeq(a.text[a.at:end]) {
		start := skipSpace(a.text, a.at)
		a.at = start + len(field)
		l.pieces = append(l.pieces, piece{start, a.at, l.node.Label})
	}
}

// takeMark gives a leaf the punctuation mark or symbol that comes next, if one does.
func (a *aligner) takeMark(l *leaf) bool {
	a.at = skipSpace(a.text, a.at)
	if !a.atMark() || len(l.pieces) > MaxTokens {
		return false
	}
	mark, _, _, _ := uniseg.FirstGraphemeClusterInString(a.text[a.at:], -1)
	if i := strings.IndexFunc(mark, unicode.IsSpace); i > 0 {
		mark = mark[:i]
	}
	l.pieces = append(l.pieces, piece{a.at, a.at + len(mark), syntax.Escape(markTag(mark))})
	a.at += len(mark)
	return true
}

func markTag(mark string) string {
	switch mark {
	case ".", "?", "!":
		return "."
	case ",", "(", ")":
		return mark
	case ":", ";", "-", "–", "—", "…":
		return ":"
	case "“", "‘", "`":
		return "``"
	case "”", "’", `"`, "'", "\u02bc", "\uff07":
		return "''"
	}
	return "SYM"
}

// match returns where a leaf's word ends in the text if it starts at the offset, or else -1. Letter
// case is ignored. The text may have white space where the word has it, and between marks, since
// tokenizers make "..." of ". . .".
func match(word, text string, at int) int {
	var last rune
	for word != "" {
		w, wordSize := utf8.DecodeRuneInString(word)
		t, textSize := utf8.DecodeRuneInString(text[at:])
		if inWord, inText := respelt(word, text[at:]); inWord > 0 {
			word, at, last = word[inWord:], at+inText, w
			continue
		}
		switch {
		case unicode.IsSpace(w):
			word, at = word[wordSize:], skipSpace(text, at)
		case textSize > 0 && strings.EqualFold(word[:wordSize], text[at:at+textSize]):
			word, at, last = word[wordSize:], at+textSize, w
		case w == '.' && last == '.' && unicode.IsSpace(t), last != 0 && unicode.Is(unicode.Cf, t):
			at += textSize
		case t == 'u' && last == 'o' && w == 'r':
			at += textSize // Older versions of CoreNLP write "color" for "colour".
		default:
			return -1
		}
	}
	return at
}

// respelt returns the lengths of a respelling that word starts with and of its source that text
// starts with, or zeros.
func respelt(word, text string) (inWord, inText int) {
	if c := word[0] | 0x20; 'a' <= c && c <= 'z' {
		return 0, 0
	}
	for _, r := range respellings {
		if len(word) < len(r.leaf) || !strings.EqualFold(word[:len(r.leaf)], r.leaf) {
			continue
		}
		for _, source := range r.texts {
			// The word as it is comes first, unless that is only the start of the source.
			if strings.HasPrefix(text, source) && (len(source) > len(r.leaf) || !strings.HasPrefix(text, r.leaf)) {
				return len(r.leaf), len(source)
			}
		}
	}
	return 0, 0
}
