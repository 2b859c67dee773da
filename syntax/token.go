// Package syntax holds tokens and constituency trees, and the views of them that condition a
// paraphrase model: the POS sequence, the linearised constituency tree (LCT), the truncated LCT
// and the masked template.
package syntax

import (
	"strings"

	"github.com/phrasemill/phrasemill/internal/lang/tagset"
)

// Class is a word class that means the same in every language.
type Class uint8

// The word classes. Shards' caches store their numbers, so new ones go at the end.
const (
	Other Class = iota
	Noun
	Verb
	Adjective
	Adverb
	Name
	Number
	Punctuation
)

// Token is a word or a punctuation mark of a sentence.
type Token struct {
	Text       string // as written
	Start, End int    // byte offsets in the sentence
	Tag        string // part of speech, in the treebank's tag set
	Lemma      string // in lower case
	Class      Class
	Stop       bool // a stop word: never a keyword, and never given synonyms
}

// Sentence is a text with its analysis.
type Sentence struct {
	Text   string
	Tokens []Token
	Tree   *Tree // its leaves are the tokens; nil for a language without trees
}

// Fields returns the tokens of a text in which white space is the only boundary.
func Fields(text string) []Token {
	var tokens []Token
	end := 0
	for field := range strings.FieldsSeq(text) {
		start := end + strings.Index(text[end:], field)
		end = start + len(field)
		tokens = append(tokens, Token{Text: field, Start: start, End: end})
	}
	return tokens
}

// Words returns the text of each token.
func Words(tokens []Token) []string {
	words := make([]string, len(tokens))
	for i := range tokens {
		words[i] = tokens[i].Text
	}
	return words
}

// POS returns the tokens' tags, separated by spaces.
func POS(tokens []Token) string {
	return join(tokens, func(t *Token) string { return t.Tag })
}

// Mask stands for a content word in a template.
const Mask = "[MASK]"

// Template returns the tokens, separated by spaces, with Mask for each noun, verb, adjective and
// adverb. It goes by the tags alone, which may be English or Chinese.
func Template(tokens []Token) string {
	return join(tokens, func(t *Token) string {
		switch t.Tag[:min(2, len(t.Tag))] {
		case "NN", "VB", "JJ", "RB":
			return Mask
		}
		if kind := tagset.KindOf(t.Tag); kind != tagset.Function && kind != tagset.Number {
			return Mask
		}
		return t.Text
	})
}

func join(tokens []Token, view func(*Token) string) string {
	var b strings.Builder
	b.Grow(6 * len(tokens))
	for i := range tokens {
		if i > 0 {
			b.WriteByte(' ')
		}
		b.WriteString(view(&tokens[i]))
	}
	return b.String()
}
