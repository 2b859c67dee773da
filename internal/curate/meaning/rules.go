package meaning

import (
	"strings"

	"github.com/phrasemill/phrasemill/syntax"
)

// rules find the changes of meaning that leave the wording alike, and that the models therefore miss.
// Each gives the same answer for either order of the sides. A pair that breaks one has the score 0.
var rules = []struct {
	name   string
	broken func(a, b side) bool
}{
	{"number", func(a, b side) bool { return otherNumber(a.reading, b.reading) }},
	{"name", func(a, b side) bool { return otherName(a.tokens, b.tokens) }},
	{"negation", otherPolarity},
	{"roles", func(a, b side) bool { return swappedRoles(a.roles, b.roles) }},
	{"direction", func(a, b side) bool { return reversedDirection(a.roles, b.roles) }},
	{"order", otherOrder},
}

// brokenRule returns the name of the first rule that a pair breaks, or "".
func brokenRule(a, b side) string {
	for _, rule := range rules {
		if rule.broken(a, b) {
			return rule.name
		}
	}
	return ""
}

// side is what the rules read of one sentence.
type side struct {
	tokens    []syntax.Token
	content   []string // These are the lemmas that are neither stop words nor punctuation.
	reading   reading
	negations int
	roles     map[string]role
	outline   []string
}

func sideOf(s syntax.Sentence) side {
	var content []string
	for _, token := range s.Tokens {
		if !token.Stop && token.Class != syntax.Punctuation {
			content = append(content, token.Lemma)
		}
	}
	return side{
		tokens:    s.Tokens,
		content:   content,
		reading:   read(s.Tokens),
		negations: countNegations(s.Tokens),
		roles:     rolesOf(s),
		outline:   outline(s.Tokens),
	}
}

// lemmaAt returns "" before the first token and after the last.
func lemmaAt(tokens []syntax.Token, i int) string {
	if i < 0 || i >= len(tokens) {
		return ""
	}
	return tokens[i].Lemma
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
