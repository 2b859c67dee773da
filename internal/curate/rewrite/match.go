package rewrite

import (
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/lang/thesaurus"
	"github.com/phrasemill/phrasemill/internal/lang/wordnet"
)

// match is what a wording has matched.
type match struct {
	end       int
	variables map[string][]word
	// head is the word that matched the part which inflects.
	head word
}

// matchAt matches the wording's parts from the given one on, at a place in words. A variable takes as many words as it can.
func (w *wording) matchAt(words []word, place, from int, toEnd bool, m *match) bool {
	if from == len(w.parts) {
		m.end = place
		return !toEnd || place == len(words)
	}
	if place == len(words) {
		return false
	}
	p, here := w.parts[from], words[place]
	if p.variable == "" {
		isSame := here.form == p.form
		if from == w.head {
			isSame, m.head = here.lemma == p.form, here
		}
		return isSame && !here.fixed && !here.fresh && w.matchAt(words, place+1, from+1, toEnd, m)
	}
	for end := len(words); end > place; end-- {
		taken := words[place:end]
		hasLemma := slices.ContainsFunc(taken, func(t word) bool { return t.hasLemma(p.lemmas...) })
		if (len(p.lemmas) > 0 && !hasLemma) || !w.matchAt(words, end, from+1, toEnd, m) {
			continue
		}
		if value := variables[p.kind].read(taken); value != nil {
			if m.variables == nil {
				m.variables = map[string][]word{}
			}
			m.variables[p.valueName()] = value
			return true
		}
	}
	return false
}

// valueName is the same for the variables that are forms of one another, such as {vp} and {ing}.
func (p part) valueName() string {
	if base := variables[p.kind].base; base != "" {
		return base + strings.TrimPrefix(p.variable, p.kind)
	}
	return p.variable
}

// others returns the words of each other wording of the rule that can be written for a match.
func (w *wording) others(m *match, use func(other *wording, words []word)) {
	for _, other := range w.rule.written {
		if words := other.write(m); other != w && words != nil {
			use(other, words)
		}
	}
}

func (w *wording) write(m *match) (words []word) {
	for i, p := range w.parts {
		if p.variable == "" {
			fresh := p.word
			if i == w.head {
				fresh.lemma, fresh.tag = p.form, m.head.tag
				fresh.text = wordnet.Embedded().Inflect(p.form, m.head.tag)
			}
			words = append(words, fresh)
			continue
		}
		value := m.variables[p.valueName()]
		if write := variables[p.kind].write; write != nil {
			value = write(value)
		}
		if value == nil {
			return nil
		}
		words = append(words, value...)
	}
	return words
}

// inflected returns the words with the first, a verb, in another form.
func inflected(words []word, tag string) []word {
	words = slices.Clone(words)
	verb, lexicon := &words[0], wordnet.Embedded()
	var synonyms []thesaurus.Candidate
	for _, c := range verb.synonyms {
		if verb.form == verb.lemma {
			c.Text = lexicon.Inflect(c.Text, tag)
			synonyms = append(synonyms, c)
		}
	}
	verb.text = lexicon.Inflect(verb.lemma, tag)
	verb.form, verb.tag, verb.synonyms = verb.text, tag, synonyms
	return words
}
