package meaning

import (
	"strings"

	"github.com/phrasemill/phrasemill/syntax"
)

// rules find the changes of meaning that leave the wording alike, and that the models therefore miss.
// Each gives the same answer for either order of the sides. A pair that breaks one has the score 0.
var rules = []struct {
	name, flaw string
	broken     func(a, b side) bool
}{
	{"number", "the sides have different numbers, times or units",
		func(a, b side) bool { return otherNumber(a.reading, b.reading) }},
	{"name", "the sides have different names",
		func(a, b side) bool { return otherName(a.tokens, b.tokens) }},
	{"negation", "one side negates the other", otherPolarity},
	{"roles", "the sides swap who does what to whom",
		func(a, b side) bool { return swappedRoles(a.roles, b.roles) }},
	{"direction", "the sides go in opposite directions",
		func(a, b side) bool { return reversedDirection(a.roles, b.roles) }},
	{"order", "phrases have changed places between the sides", otherOrder},
}

// Flaw says in plain words which rule a pair with the score 0 breaks. It returns "" if it breaks none.
func Flaw(pair Pair) string {
	name := brokenRule(sideOf(pair.Source), sideOf(pair.Target))
	for _, rule := range rules {
		if rule.name == name {
			return rule.flaw
		}
	}
	return ""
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
