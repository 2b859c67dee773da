package rewrite

import (
	"regexp"
	"slices"
	"strings"
)

// These are the doubts of edits. They were set by reading outputs for the training splits of Banking77 and SNIPS.
const (
	phraseDoubt = 0.1
	// A synonym's doubt is this times its distance from a perfect fit.
	synonymDoubt = 1.5
	// leastFit is well above what the thesaurus offers, since no reader will choose among the results.
	leastFit = 0.7
)

// frames returns, for each wording that matches a sentence, the edits that give the sentence another frame.
func (t *text) frames() (matches [][]edit) {
	for sentence, s := range t.sentences {
		start := lastClause(s.words)
		for _, w := range frameWordings() {
			from, m := start, match{}
			if w.rule.section == "moves" {
				from = 0
			}
			// A statement or a command that the user marked as a question is neither.
			isAsked := strings.Contains(s.mark, "?") && w.mark == "." && w.parts[0].variable != ""
			if isAsked || !w.matchAt(s.words, from, 0, true, &m) {
				continue
			}
			var edits []edit
			w.others(&m, func(other *wording, words []word) {
				edits = append(edits, edit{sentence: sentence, start: from, end: m.end, words: words, mark: other.mark})
			})
			if edits != nil {
				matches = append(matches, edits)
			}
		}
	}
	return matches
}

// lastClause returns where a question or a request starts that ends a longer sentence, as in "I lost it, what can I do".
func lastClause(words []word) int {
	for i := len(words) - 2; i > 0; i-- {
		if !words[i-1].is(",", ";", "-", ":", "so", "and", "or", "but") || (!startsQuestion(words[i:]) && !words[i].is("please")) {
			continue
		}
		// Neither of two questions that a conjunction joins can change alone.
		if words[i-1].is("or") || (words[i-1].is("and", "but") && startsQuestion(words)) {
			return len(words)
		}
		return i
	}
	return 0
}

// swaps returns, for each phrase or word that has other wordings, the edits that write those.
func (t *text) swaps() (matches [][]edit) {
	for sentence, s := range t.sentences {
		for start, w := range s.words {
			if w.fixed || w.fresh || isMentioned(s.words, start) {
				continue
			}
			edits := phraseEdits(s.words, start)
			if edits == nil {
				edits = synonymEdits(s.words, start)
			}
			for i := range edits {
				edits[i].sentence = sentence
			}
			if edits != nil {
				matches = append(matches, edits)
			}
		}
	}
	return matches
}

// isMentioned reports whether a sentence is about a word, as "what does cheap mean" and "spell cheap" are.
func isMentioned(words []word, i int) bool {
	asksAbout := func(w word) bool {
		return w.is("say", "spell", "translate", "define", "pronounce", "meaning", "definition", "word", "synonym", "meant")
	}
	return slices.ContainsFunc(words[:i], asksAbout) || slices.ContainsFunc(words[i+1:], func(w word) bool { return w.hasLemma("mean") })
}

func phraseEdits(words []word, start int) (edits []edit) {
	wordings := phraseWordings()[words[start].form]
	if lemma := words[start].lemma; lemma != words[start].form {
		wordings = slices.Concat(wordings, phraseWordings()[lemma])
	}
	for _, w := range wordings {
		var m match
		if !w.matchAt(words, start, 0, false, &m) || !w.suits(words, start, &m) {
			continue
		}
		w.others(&m, func(_ *wording, written []word) {
			e := edit{start: start, end: m.end, words: written, doubt: phraseDoubt}
			if e.readsWell(words) {
				edits = append(edits, e)
			}
		})
	}
	return edits
}

// suits reports whether the matched words are of the class that the wording's section is for.
func (w *wording) suits(words []word, start int, m *match) bool {
	switch w.rule.section {
	case "verbs":
		return m.head.isVerb() && !hasParticle(words[m.end:])
	case "nouns":
		return m.head.isNoun() && !at(words, m.end).isNoun()
	case "adjectives":
		return words[m.end-1].hasTag("JJ", "JJR", "JJS")
	}
	return true
}

var particles = []string{"up", "down", "off", "out", "back", "away"}

// hasParticle reports whether the words after a verb have one that changes its meaning, as in "give it up".
func hasParticle(words []word) bool {
	for _, w := range words[:min(len(words), 4)] {
		if w.isVerb() || w.hasTag("TO", "CC", ",") {
			break
		}
		if w.tag == "RP" || w.is(particles...) {
			return true
		}
	}
	return false
}

func synonymEdits(words []word, start int) (edits []edit) {
	w := words[start]
	// Neither half of a compound, nor a verb that a particle, a preposition or another verb completes, can change alone.
	before, next := at(words, start-1), at(words, start+1)
	isCompound := w.isNoun() && (before.isNoun() || next.isNoun())
	isCompleted := w.isVerb() && (hasParticle(words[start+1:]) || next.hasTag("TO", "IN", "PRP", "JJ") || next.isVerb())
	if isCompound || isCompleted {
		return nil
	}
	for _, c := range w.synonyms {
		fresh := word{text: c.Text, form: c.Text, tag: w.tag, fresh: true}
		e := edit{start: start, end: start + 1, words: []word{fresh}, doubt: synonymDoubt * (1 - c.Fit)}
		if c.Fit >= leastFit && e.readsWell(words) {
			edits = append(edits, e)
		}
	}
	return edits
}

// readsWell holds unless a swap would break the grammar around it, or repeat a word.
func (e edit) readsWell(words []word) bool {
	old, before, next := words[e.start], at(words, e.start-1), at(words, e.end)
	var fresh []string
	for _, w := range e.words {
		if w.fresh {
			fresh = append(fresh, strings.Fields(w.text)...)
		}
	}
	last := fresh[len(fresh)-1]
	isRepeat := func(w word) bool {
		return len(w.text) > 3 && (slices.Contains(fresh, strings.ToLower(w.text)) || slices.Contains(fresh, w.lemma))
	}
	isPassive := old.hasTag("VBN", "VBD") && e.end == e.start+1 && next.opens == 0
	switch {
	case slices.ContainsFunc(words[:e.start], isRepeat), slices.ContainsFunc(words[e.end:], isRepeat):
		return false
	case next.joined && next.hasTag("POS", "HYPH", "SYM"), e.words[len(e.words)-1].fresh && last == next.form:
		return false
	case old.isNoun() && before.isNoun() && len(fresh) > e.end-e.start:
		return false
	case slices.Contains(particles, last) && next.is("it", "them", "me", "him", "her", "us", "this", "that"):
		return false
	case isPassive && (last == "gotten" || (len(fresh) > 1 && !slices.Contains(particles, last))):
		return false
	case words[e.end-1].tag == "NN" && e.end == e.start+1 && looksPlural.MatchString(last):
		// "funds" may stand for "money" only where nothing agrees with it.
		return !isFinite(next) && !before.is("a", "an", "this", "that", "much") && !slices.ContainsFunc(words, isSingularVerb)
	}
	return true
}

var looksPlural = regexp.MustCompile(`[^siu]s$`)

func isSingularVerb(w word) bool { return w.tag == "VBZ" || w.is("was", "it") }
