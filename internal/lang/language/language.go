// Package language is the one place that knows which languages there are: how the text of each is cut
// and analysed, and which language and thesaurus a build has.
package language

import (
	"unicode"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/parse/chinese"
	"github.com/phrasemill/phrasemill/parse/english"
	"github.com/phrasemill/phrasemill/syntax"
)

// Language is a code of ISO 639-1. The empty one acts as English.
type Language string

// The languages.
const (
	English Language = "en"
	Chinese Language = "zh"
)

// Check returns an error for a language that is not known.
func (l Language) Check() error {
	if l != "" && l != English && l != Chinese {
		return fault.Inputf("unknown language %q: choose en or zh", string(l))
	}
	return nil
}

// Guess returns Chinese for a text that is mostly Chinese, else English. A Chinese character counts as
// a word of another script, so that names in Latin letters do not outweigh it. Text with much kana
// is Japanese, which is not taken for Chinese.
func Guess(text string) Language {
	var han, kana, words int
	inWord := false
	for _, r := range text {
		afterLetter := inWord
		inWord = false
		switch {
		case r >= 0x2e80 && unicode.Is(unicode.Han, r):
			han++
		case r >= 0x3040 && unicode.In(r, unicode.Hiragana, unicode.Katakana):
			kana++
		default:
			inWord = unicode.IsLetter(r)
		}
		if inWord && !afterLetter {
			words++
		}
	}
	if han > words && han > 3*kana {
		return Chinese
	}
	return English
}

// GuessAll returns the language of most of the texts.
func GuessAll(texts []string) Language {
	balance := 0
	for _, text := range texts {
		if Guess(text) == Chinese {
			balance++
		} else if text != "" {
			balance--
		}
	}
	if balance > 0 {
		return Chinese
	}
	return English
}

// Tokenize cuts a cleaned text into tokens, which have only their text and offsets.
func (l Language) Tokenize(text string) []syntax.Token {
	if l == Chinese {
		return chinese.Tokenize(text)
	}
	return english.Tokenize(text)
}

// Words returns the text of each of a cleaned text's tokens.
func (l Language) Words(text string) []string { return syntax.Words(l.Tokenize(text)) }

// Annotate gives tokens their tags, lemmas, classes and stop-word flags. Only Chinese can do without the tree.
func (l Language) Annotate(text string, tokens []syntax.Token, tree *syntax.Tree) syntax.Sentence {
	if l == Chinese {
		return chinese.Analyse(text, tokens, tree)
	}
	return english.Analyse(text, tokens, tree)
}

// Adopt analyses a text by a tree that was made elsewhere, as parse.Adopt reads it.
func (l Language) Adopt(text, brackets string) (syntax.Sentence, error) {
	s, err := parse.Adopt(text, brackets)
	if err != nil {
		return s, err
	}
	return l.Annotate(text, s.Tokens, s.Tree), nil
}
