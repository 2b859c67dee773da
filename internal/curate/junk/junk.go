// Package junk tells the pairs that can teach a paraphrase model nothing: those with a side that is no sentence of
// the build's language, and those whose sides hardly differ.
//
// Dropping a sound pair is the worse mistake, so each rule leaves a doubtful sentence alone. Everything here is
// safe for concurrent use.
package junk

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/syntax"
)

// The sides' lengths are far apart if the longer has lengthRatio times the words of the shorter, and lengthSlack
// more. The slack is for short sentences: "Go." and "It is time for you to leave." are a sound pair.
const (
	lengthRatio = 4
	lengthSlack = 6
)

// Check returns in plain words why a pair is junk, or "" if it is not. The sentences need annotated tokens, and no
// trees.
func Check(lang language.Language, source, target syntax.Sentence) string {
	if flaw := flawOf(lang, source); flaw != "" {
		return "the source " + flaw
	}
	if flaw := flawOf(lang, target); flaw != "" {
		return "the target " + flaw
	}
	a := countWords(source.Tokens)
	b := countWords(target.Tokens)
	if max(a, b) >= lengthRatio*min(a, b)+lengthSlack {
		return fmt.Sprintf("the sides' lengths are far apart: %d and %d words", a, b)
	}
	return ""
}

func countWords(tokens []syntax.Token) int {
	words := 0
	for i := range tokens {
		if tokens[i].Class != syntax.Punctuation {
			words++
		}
	}
	return words
}

// flawOf returns what is wrong with a sentence, as words that follow its name.
func flawOf(lang language.Language, s syntax.Sentence) string {
	switch {
	case isGarbled(s.Text):
		return "is garbled by a wrong character encoding"
	case isPlaceholder(s.Text):
		return "is placeholder text"
	case isMostlyMarkup(s.Text):
		return "is mostly markup"
	}
	if kind := nonProse(s.Text); kind != "" {
		return "is mostly " + kind
	}
	switch {
	case isRepetition(s):
		return "is one word or phrase repeated"
	case lang == language.Chinese && isNotChinese(s.Text):
		return "is not in Chinese"
	case lang == language.Chinese:
		return ""
	case isKeyboardMash(s.Tokens):
		return "is random letters"
	case IsNotEnglish(s):
		return "is not in English"
	}
	return ""
}

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

func isHan(r rune) bool { return r >= 0x2e80 && unicode.Is(unicode.Han, r) }

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
