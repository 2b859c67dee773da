package index

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/syntax"
)

// match is what Query.Match asks for: phrases, all of which a sentence must have.
type match []phrase

// phrase is words that follow one another.
type phrase []word

// word is a run of text between white space, with each series of terms that it may stand for. It may be
// cut as the tokenizer cuts it, or be one token, as in text that was tokenised before.
type word [][]string

// term returns the form in which the word index has a lower-cased token. Keyboards differ in their
// apostrophes, and tokenised text spells out its brackets.
func term(token string) string {
	// Few tokens start with a hyphen, so most are spared the map.
	if strings.HasPrefix(token, "-") && brackets[token] != "" {
		return brackets[token]
	}
	return strings.ReplaceAll(token, "’", "'")
}

var brackets = map[string]string{"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}

var straightQuotes = strings.NewReplacer("“", `"`, "”", `"`)

func parseMatch(text string, lang language.Language) (match, error) {
	if text == "" {
		return nil, nil
	}
	if !utf8.ValidString(text) {
		return nil, unusable("the words to match are not UTF-8 text")
	}
	parts := strings.Split(straightQuotes.Replace(syntax.Clean(text)), `"`)
	if last := len(parts) - 1; last%2 == 1 {
		// A quote without a partner is text.
		parts = append(parts[:last-1], parts[last-1]+`"`+parts[last])
	}
	var m match
	tokens := 0
	for i, part := range parts {
		var p phrase
		for field := range strings.FieldsSeq(part) {
			w := spellings(field, lang)
			tokens += len(w[0])
			if tokens > parse.MaxTokens {
				return nil, unusable("the words to match are over the limit of %d tokens", parse.MaxTokens)
			}
			if quoted := i%2 == 1; quoted {
				p = append(p, w)
			} else {
				m = append(m, phrase{w})
			}
		}
		if p != nil {
			m = append(m, p)
		}
	}
	return m, nil
}

// spellings returns the series of terms that a run of text may stand for.
func spellings(field string, lang language.Language) word {
	cut := lang.Words(field)
	for i, token := range cut {
		cut[i] = term(strings.ToLower(token))
	}
	if len(cut) == 1 {
		return word{cut}
	}
	return word{cut, {term(strings.ToLower(field))}}
}

// in reports whether a sentence's lower-cased tokens have every phrase.
func (m match) in(tokens []string) bool {
	return !slices.ContainsFunc(m, func(p phrase) bool {
		for i := range tokens {
			if p.starts(tokens[i:]) {
				return false
			}
		}
		return true
	})
}

func (p phrase) starts(tokens []string) bool {
	if len(p) == 0 {
		return true
	}
	for _, terms := range p[0] {
		n := len(terms)
		if n <= len(tokens) && slices.EqualFunc(terms, tokens[:n], isTermOf) && p[1:].starts(tokens[n:]) {
			return true
		}
	}
	return false
}

func isTermOf(t, token string) bool { return t == term(token) }
