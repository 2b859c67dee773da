package junk

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/phrasemill/phrasemill/syntax"
)

// trailing is how Windows-1252 and Latin-1 show the bytes that continue a character of UTF-8.
const trailing = `[\x{80}-\x{bf}€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]`

// garble matches a character that was lost in decoding, or one of UTF-8 that was read in Windows-1252. 锟斤拷 is two
// lost characters read in GBK.
var garble = regexp.MustCompile(`\x{fffd}|锟斤拷|â€|[ÂÃÐÑÎØÙ]` + trailing + `|[à-ð]` + trailing + trailing)

// isGarbled lets one garbled character pass, unless the text has little else.
func isGarbled(text string) bool {
	characters := utf8.RuneCountInString(text)
	if characters == len(text) || !strings.ContainsFunc(text, startsGarble) {
		return false
	}
	found := len(garble.FindAllStringIndex(text, 2))
	return found == 2 || (found == 1 && characters < 12)
}

func startsGarble(r rune) bool { return (r >= 'Â' && r <= 'ð') || r == utf8.RuneError || r == '锟' }

// placeholders are what programs, spreadsheets and forums put in a cell that has no text.
var placeholders = setOf(`n/a na nan null nil none undefined todo tbd xxx placeholder [deleted] [removed] [blank]
	<unk> #n/a #name? #ref! #value! #error! #div/0!`)

func isPlaceholder(text string) bool {
	lower := strings.ToLower(text)
	return placeholders[lower] || strings.HasPrefix(lower, "lorem ipsum dolor")
}

// isRepetition reports whether a sentence is mostly one word or phrase over and over. People do say "no, no, no",
// so a word needs a fourth time unless the text has nothing else.
func isRepetition(s syntax.Sentence) bool {
	words := make([]string, 0, 64)
	for i := range s.Tokens {
		if s.Tokens[i].Class != syntax.Punctuation && s.Tokens[i].Class != syntax.Number {
			words = append(words, s.Tokens[i].Lemma)
		}
	}
	if len(s.Tokens) == 3 && len(words) == 3 && words[0] == words[1] && words[1] == words[2] {
		return true
	}
	if repeats(words, 4) {
		return true
	}
	// Where no spaces part the repeats, as in Chinese or "hahaha", the letters show them.
	if len(words) > 2 && !strings.ContainsFunc(s.Text, isHan) {
		return false
	}
	letters := slices.DeleteFunc([]rune(s.Text), func(r rune) bool { return !unicode.IsLetter(r) })
	return repeats(letters, 6)
}

// repeats reports whether three quarters of the items are one run, at least shortest long, in which a phrase comes
// three times or more.
func repeats[T comparable](items []T, shortest int) bool {
	for period := 1; 3*period <= len(items); period++ {
		run := period
		for i := period; i < len(items); i++ {
			if items[i] != items[i-period] {
				run = period
				continue
			}
			run++
			if run >= max(3*period, shortest) && 4*run >= 3*len(items) {
				return true
			}
		}
	}
	return false
}

var keyboardRows = []string{"qwertyuiop", "asdfghjkl", "zxcvbnm"}

// isKeyboardMash reports whether no word of a sentence is English, and most look like a hand run over the keys.
func isKeyboardMash(tokens []syntax.Token) bool {
	words, mashed := 0, 0
	for i := range tokens {
		t := &tokens[i]
		if t.Class == syntax.Punctuation {
			continue
		}
		if t.Stop || isInWordNet(strings.ToLower(t.Text)) {
			return false
		}
		words++
		if isMash(strings.ToLower(t.Text)) {
			mashed++
		}
	}
	return 2*mashed > words
}

// isMash reports whether a word is a stretch of a keyboard's row, or has six consonants in a row. "Hmmmmmm" has
// too few different ones.
func isMash(word string) bool {
	if len(word) < 4 || !isLetters(word) {
		return false
	}
	if slices.ContainsFunc(keyboardRows, func(row string) bool { return strings.Contains(row, word) }) {
		return true
	}
	isVowel := func(r rune) bool { return strings.ContainsRune("aeiouy", r) }
	for consonants := range strings.FieldsFuncSeq(word, isVowel) {
		if len(slices.Compact([]byte(consonants))) >= 6 {
			return true
		}
	}
	return false
}
