package rewrite

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// String writes the text in the user's own style.
func (t *text) String() string {
	var written strings.Builder
	for _, s := range t.sentences {
		for i := range s.words {
			spelled, joined := t.spell(s.words, i)
			if written.Len() > 0 && !joined {
				written.WriteByte(' ')
			}
			if i == 0 && s.capital && !s.words[0].verbatim && spelled == strings.ToLower(spelled) {
				first, size := utf8.DecodeRuneInString(spelled)
				spelled = string(unicode.ToTitle(first)) + spelled[size:]
			}
			written.WriteString(spelled)
		}
		// The last point of "a.m." ends a sentence too.
		if s.mark != "." || !strings.HasSuffix(written.String(), ".") {
			written.WriteString(s.mark)
		}
	}
	return written.String()
}

// vowelSound matches the words that take "an".
var (
	vowelSound     = regexp.MustCompile(`^(?i)\[?([aeiou]|hour|honest|honor|heir)`)
	consonantSound = regexp.MustCompile(`^(?i)\[?(eu|one|once|u[bcfklrst][aeiou]|uni[^mnd])`)
)

// spell returns a word as it must be written between its neighbours.
func (t *text) spell(words []word, i int) (spelled string, joined bool) {
	w, before, next := words[i], at(words, i-1), at(words, i+1)
	spelled, joined = w.text, w.joined
	isParted := w.contraction > 0 && w.contraction != before.contraction && w.contraction != next.contraction
	isParted = isParted || (t.spelledOut && w.contraction > 0 && canSpellOut(words, i))
	switch {
	case isParted && !strings.EqualFold(w.text, w.form):
		spelled, joined = w.form, false
	case isParted && w.is("not"):
		joined = false
	case w.is("a", "an") && !w.fixed && (w.fresh || next.fresh):
		spelled = "a"
		if vowelSound.MatchString(next.text) && !consonantSound.MatchString(next.text) {
			spelled = "an"
		}
	case w.is("i") && w.fresh && !t.lowerCase:
		spelled = "I"
	}
	if t.upperCase && !w.fixed {
		spelled = strings.ToUpper(spelled)
	}
	return spelled, joined
}

// canSpellOut holds for either half of a contraction, but for "can't", and for "why isn't it" whose words would have to move.
func canSpellOut(words []word, i int) bool {
	if words[i].contraction != at(words, i+1).contraction {
		i--
	}
	host, before := at(words, i), at(words, i-1)
	isInverted := at(words, i+1).is("not") && !before.isNoun() && !isSubjectPronoun(before)
	return !host.is("can") && !isInverted
}
