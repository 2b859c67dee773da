package chinese

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/phrasemill/phrasemill/syntax"
)

// Tokenize cuts a text into words and marks, which cover all of it but its white space. Text that is
// already segmented keeps its words: that is text with spaces whose Chinese pieces would make fewer
// than three words for every two, if they were cut.
func Tokenize(text string) []syntax.Token {
	pieces := syntax.Fields(text)
	var tokens []syntax.Token
	chinese, words := 0, 0
	for _, piece := range pieces {
		before := len(tokens)
		tokens = appendCut(tokens, piece.Text, piece.Start)
		if strings.ContainsFunc(piece.Text, isHan) {
			chinese, words = chinese+1, words+len(tokens)-before
		}
	}
	if chinese > 1 && 2*words < 3*chinese && !slices.ContainsFunc(pieces, hasLooseMark) {
		return pieces
	}
	return tokens
}

func isHan(r rune) bool { return r >= 0x2e80 && unicode.Is(unicode.Han, r) }

// hasLooseMark reports whether a piece has a Chinese word and a mark that no segmenter leaves on one.
func hasLooseMark(piece syntax.Token) bool {
	return strings.ContainsAny(piece.Text, "，。？！、；：?!,") && strings.ContainsFunc(piece.Text, isHan)
}

// appendCut cuts a piece without white space, which starts at an offset in its sentence.
func appendCut(tokens []syntax.Token, piece string, offset int) []syntax.Token {
	take := func(n int) {
		tokens = append(tokens, syntax.Token{Text: piece[:n], Start: offset, End: offset + n})
		piece, offset = piece[n:], offset+n
	}
	for piece != "" {
		run := hanRun(piece)
		if run == 0 {
			take(otherToken(piece))
			continue
		}
		for _, word := range cutWords(piece[:run]) {
			if !isFalseWord(word) {
				take(len(word))
				continue
			}
			for _, r := range word {
				take(utf8.RuneLen(r))
			}
		}
	}
	return tokens
}

// isFalseWord reports whether gse made a new word of characters of which one is a word of its own nearly
// everywhere. Its model of new words finds names, but also glues 发个 and 卡好.
func isFalseWord(word string) bool {
	return strings.ContainsAny(word, "的了吗呢吧啊呀嘛咯么个是有没不很太最都也还就和与在我你他她它这那哪谁啥好能会要把被给") && lookUp(word) == ""
}

// maxRun bounds, in bytes, what gse cuts at once: its time grows with the square of an unknown word.
const maxRun = 3000

func hanRun(text string) int {
	for i, r := range text {
		if !isHan(r) || i >= maxRun {
			return i
		}
	}
	return len(text)
}

var (
	address = regexp.MustCompile(`^(?:(?:https?://|www\.)[!#-&*-;=?-Z_a-z~]*[\w/]|\w[\w.+-]{0,63}@[\w-]+(?:\.[\w-]+)+)`)
	// What may go on after a letter or digit: the rest of 3.5, 1,000, 12:30, wi-fi, don't, 50% and C++.
	numberTail = regexp.MustCompile(`^(?:[.．:]\p{Nd}|,\d{3}\b|[%％])`)
	wordTail   = regexp.MustCompile(`^(?:[-_.'’&][A-Za-z]|\+\+\B|#\B)`)
)

func isAlphanumeric(r rune) bool { return !isHan(r) && (unicode.IsLetter(r) || unicode.IsNumber(r)) }

// otherToken returns the length of the token that a text starts with, which is no Chinese character.
func otherToken(text string) int {
	if first, _ := utf8.DecodeRuneInString(text); !isAlphanumeric(first) {
		mark, _, _, _ := uniseg.FirstGraphemeClusterInString(text, -1)
		if strings.Contains("…—.", mark) {
			return len(text) - len(strings.TrimLeft(text, mark))
		}
		return len(mark)
	}
	if n := len(address.FindString(text)); n > 0 {
		return n
	}
	inWord := func(r rune) bool { return isAlphanumeric(r) || unicode.IsMark(r) }
	for end := 0; ; {
		end = len(text) - len(strings.TrimLeftFunc(text[end:], inWord))
		tail := wordTail
		if last, _ := utf8.DecodeLastRuneInString(text[:end]); unicode.IsDigit(last) {
			tail = numberTail
		}
		more := tail.FindString(text[end:])
		end += len(more)
		if !strings.ContainsFunc(more, isAlphanumeric) {
			return end + mixedWord(text[:end], text[end:])
		}
	}
}

// mixedWord returns how much of the rest makes a dictionary's word with some letters, as in T恤 and 4S店.
func mixedWord(letters, rest string) int {
	if hanRun(rest) == 0 || len(letters) > 3 || !strings.ContainsFunc(letters, unicode.IsLetter) {
		return 0
	}
	if next := cutWords(rest[:hanRun(rest)])[0]; lookUp(strings.ToLower(letters)+next) != "" {
		return len(next)
	}
	return 0
}
