package english

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/phrasemill/phrasemill/syntax"
)

// Tokenize cuts text into tokens as the older Penn Treebank does, and sets their Text, Start and
// End. The tokens cover every character that is not white space, and none is respelt. Text that is
// already tokenised is cut at white space alone.
func Tokenize(text string) []syntax.Token {
	t := tokenizer{text: text, tokens: make([]syntax.Token, 0, min(strings.Count(text, " "), 1024)+3)}
	fields := 0
	for start, end := nextField(text, 0); start < end; start, end = nextField(text, end) {
		t.field(start, end)
		fields++
	}
	if len(t.tokens) > fields && t.spaced && !t.raw {
		return syntax.Fields(text)
	}
	return t.tokens
}

// A tokenizer cuts each field, a run of text between white space, and weighs the signs that the
// text was tokenised before. Tokenizers differ over "'tis", "well..." or "Calif.", so such cuts are
// undone in tokenised text; none leaves "yes," or "don't" whole.
type tokenizer struct {
	text   string
	tokens []syntax.Token
	spaced bool // a mark or clitic that writers attach stands alone
	raw    bool // a cut was made that every tokenizer makes
}

func nextField(text string, from int) (start, end int) {
	start = from + prefixLength(text[from:], unicode.IsSpace)
	for end = start; end < len(text) && '!' <= text[end] && text[end] < utf8.RuneSelf; {
		end++
	}
	return start, end + prefixLength(text[end:], func(r rune) bool { return !unicode.IsSpace(r) })
}

// prefixLength returns the length of the longest prefix of s whose characters all pass the test.
func prefixLength(s string, test func(rune) bool) int {
	for i, r := range s {
		if !test(r) {
			return i
		}
	}
	return len(s)
}

func (t *tokenizer) emit(start, end int) {
	t.tokens = append(t.tokens, syntax.Token{Text: t.text[start:end], Start: start, End: end})
}

func (t *tokenizer) field(start, end int) {
	if isPlainWord(t.text[start:end]) {
		t.emit(start, end)
		return
	}
	first := len(t.tokens)
	for at := start; at < end; at = t.tokens[len(t.tokens)-1].End {
		rest := t.text[at:end]
		if n := max(urlLength(rest), fixedLength(rest, at == start)); n > 0 {
			t.emit(at, at+n)
		} else if n := wordLength(rest, at == start || !endsInWord(t.text[start:at])); n > 0 {
			if strings.HasPrefix(rest[n:], ".") && keepsPeriod(rest[:n], t.text[at+n+1:]) {
				n++
			}
			t.word(at, at+n)
		} else {
			t.emit(at, at+markLength(rest))
		}
	}
	t.noteSpacing(t.tokens[first:])
}

// isPlainWord picks out the fields that no rule cuts.
func isPlainWord(field string) bool {
	for i := range len(field) {
		if c := field[i] | 0x20; c < 'a' || c > 'z' {
			return false
		}
	}
	return fusedCut(field) == 0
}

// word emits a word, and its clitics apart from it.
func (t *tokenizer) word(start, end int) {
	// Nothing takes more than three clitics, as "I'd've" and "y'all'd've" come near.
	var cuts [3]int
	n, stem := 0, end
	for ; n < len(cuts); n++ {
		size := cliticLength(t.text[start:stem])
		if size == 0 {
			break
		}
		cuts[n] = stem
		stem -= size
		t.raw = true
	}
	if cut := fusedCut(t.text[start:stem]); cut > 0 {
		t.emit(start, start+cut)
		start += cut
	}
	t.emit(start, stem)
	for n--; n >= 0; n-- {
		t.emit(stem, cuts[n])
		stem = cuts[n]
	}
}

// noteSpacing reads the signs in the tokens of one field.
func (t *tokenizer) noteSpacing(tokens []syntax.Token) {
	last := tokens[len(tokens)-1]
	if len(tokens) == 1 {
		switch last.Text {
		case ".", ",", "?", "!", ";", "...", "``", "''", "'s", "n't", "'m", "'re", "'ve", "'ll", "'d":
			t.spaced = true
		}
		return
	}
	switch last.Text {
	case ",", ":", "'", "’", string(modifierApostrophe), string(fullWidthApostrophe):
		t.raw = true
	case ".":
		word, _ := utf8.DecodeRuneInString(tokens[0].Text)
		next, _ := utf8.DecodeRuneInString(strings.TrimSpace(t.text[last.End:]))
		t.raw = t.raw || last.End == len(t.text) || (!unicode.IsUpper(word) && unicode.IsUpper(next))
	}
	for i, token := range tokens {
		wedged := token.Text == "," && i > 0
		isQuote := token.Text == "“" || token.Text == "”"
		t.raw = t.raw || wedged || isQuote || strings.ContainsAny(token.Text[:1], `?!;()[]{}"$%`)
	}
}

// urlLength returns the length of the web address that s starts with, or 0.
func urlLength(s string) int {
	if len(s) < len("www.a.b") || !hasPrefixFold(s, "http://", "https://", "ftp://", "www.") {
		return 0
	}
	// A bracket belongs to the address if it was opened there, as in Wikipedia's titles.
	depth, end := 0, 0
	for i, r := range s {
		switch {
		case r == '(' || r == '[':
			depth++
		case r == ')' || r == ']':
			if depth == 0 {
				return end
			}
			depth--
			end = i + 1
		case strings.ContainsRune(`"<>“”`, r):
			return end
		case isWordRune(r) || strings.ContainsRune("/=#-", r):
			end = i + utf8.RuneLen(r)
		}
	}
	return end
}

func hasPrefixFold(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if len(s) >= len(prefix) && s[0]|0x20 == prefix[0]|0x20 && strings.EqualFold(s[:len(prefix)], prefix) {
			return true
		}
	}
	return false
}

// fixedLength returns the length of the bracket escape, emoticon or word with a leading apostrophe
// that s starts with, or 0.
func fixedLength(s string, startsField bool) int {
	switch s[0] {
	case '-':
		if len(s) >= len("-lrb-") && isEscape(s[:len("-lrb-")]) {
			return len("-lrb-")
		}
	case ':', ';', '<':
		if startsField && emoticons[s] {
			return len(s)
		}
	}
	mark, size := utf8.DecodeRuneInString(s)
	if !isApostrophe(mark) {
		return 0
	}
	end := size + prefixLength(s[size:], isWordRune)
	word := strings.ToLower(s[size:end])
	next, nextSize := utf8.DecodeRuneInString(s[end:])
	switch {
	case isApostrophe(next) && word == "n":
		return end + nextSize
	case isApostrophe(next):
		return 0 // It is a quoted word, such as 's'.
	case mark == '‘' || mark == '`':
		// These mostly open a quotation, so only a clitic counts.
		if elisions[word] && len(word) <= 2 {
			return end
		}
	case elisions[word], startsField && isShortYear(word):
		return end
	}
	return 0
}

func isShortYear(word string) bool {
	word = strings.TrimSuffix(word, "s")
	return len(word) == 2 && prefixLength(word, unicode.IsDigit) == 2
}

// isEscape reports whether s is -LRB- or one of its five kin, in any letter case.
func isEscape(s string) bool {
	return len(s) == len("-lrb-") && hasPrefixFold(s, "-lrb-", "-rrb-", "-lsb-", "-rsb-", "-lcb-", "-rcb-")
}

// markLength returns the length of the punctuation mark, symbol or emoji that s starts with.
func markLength(s string) int {
	switch c := rune(s[0]); c {
	case '?', '!':
		return prefixLength(s, func(r rune) bool { return r == '?' || r == '!' })
	case '.', '-', '*', '=', '|':
		return prefixLength(s, func(r rune) bool { return r == c })
	case '`', '\'':
		return prefixLength(s[:min(2, len(s))], func(r rune) bool { return r == c })
	}
	if s[0] < utf8.RuneSelf && (len(s) == 1 || s[1] < utf8.RuneSelf) {
		return 1
	}
	cluster, _, _, _ := uniseg.FirstGraphemeClusterInString(s, -1)
	return len(cluster)
}
