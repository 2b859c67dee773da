package protect

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/phrasemill/phrasemill/internal/lang/wordnet"
	"github.com/phrasemill/phrasemill/syntax"
)

// IsName reports whether a token is a name or a part of one: by its tag, or by a capital that its place does not explain.
func IsName(tokens []syntax.Token, at int) bool {
	token := tokens[at]
	first, size := utf8.DecodeRuneInString(token.Text)
	switch {
	case strings.ContainsFunc(token.Text[size:], unicode.IsUpper) && slices.ContainsFunc(tokens, hasLower):
		return true
	case token.Stop:
		return false
	case StartsSentence(tokens, at):
		return token.Class == syntax.Name && !IsCommand(tokens, at)
	}
	return token.Class == syntax.Name || (unicode.IsUpper(first) && hasLower(token))
}

func hasLower(token syntax.Token) bool { return strings.ContainsFunc(token.Text, unicode.IsLower) }

// StartsSentence reports whether a token is the first, or follows the end of a sentence.
func StartsSentence(tokens []syntax.Token, at int) bool {
	return at == 0 || strings.Trim(tokens[at-1].Text, ".?!") == ""
}

// IsCommand reports whether a sentence's first token is a verb with its object, whatever its tag. The tagger takes the
// first word of "Book a table" or "Play Yesterday" for a name as often as not.
func IsCommand(tokens []syntax.Token, at int) bool {
	lexicon, word := wordnet.Embedded(), strings.ToLower(tokens[at].Text)
	asVerb := lexicon.Uses(word, syntax.Verb)
	if at+1 == len(tokens) || asVerb < 0 || tokens[at].Stop {
		return false
	}
	next := tokens[at+1]
	if slices.Contains([]string{"DT", "PRP", "PRP$"}, next.Tag) {
		return true
	}
	return asVerb > lexicon.Uses(word, syntax.Noun) && (next.Class == syntax.Name || next.Class == syntax.Number)
}

// SameNames reports whether a paraphrase has each name of its source as it is written there, and brings no other.
func SameNames(source, paraphrase []syntax.Token) bool {
	for i, name := range source {
		isKept := func(t syntax.Token) bool { return t.Text == name.Text || strings.ToLower(t.Text) == name.Text }
		if IsName(source, i) && !slices.ContainsFunc(paraphrase, isKept) {
			return false
		}
	}
	for i, name := range paraphrase {
		// A tag alone is too often wrong to drop a paraphrase for.
		isSure := name.Text != strings.ToLower(name.Text) || wordnet.Embedded().IsName(name.Lemma, syntax.Noun)
		isKnown := func(t syntax.Token) bool { return strings.EqualFold(t.Text, name.Text) }
		if isSure && IsName(paraphrase, i) && !slices.ContainsFunc(source, isKnown) {
			return false
		}
	}
	return true
}
