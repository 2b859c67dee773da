package wordnet

import (
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/syntax"
)

// Inflect returns a word or phrase, given in its base form, in the form that a Penn tag names. The
// spelling is American. A phrase inflects its head: "looks for", "points of view".
func (t *Table) Inflect(base, tag string) string {
	if endingsOf(tag) == nil || base == "" {
		return base
	}
	switch ClassOf(tag) {
	case syntax.Noun:
		end := nounHeadEnd(base)
		start := strings.LastIndexAny(base[:end], " -") + 1
		return base[:start] + t.plural(base[start:end]) + base[end:]
	case syntax.Verb:
		end := strings.IndexByte(base+" ", ' ')
		start := strings.LastIndexByte(base[:end], '-') + 1
		return base[:start] + t.conjugate(base[start:end], tag) + base[end:]
	}
	return t.grade(base, tag)
}

var prepositions = []string{" of ", " in ", " at ", " on ", " for ", " to ", " de ", "-in-", "-of-", "-at-"}

// nounHeadEnd returns where the head of a noun phrase ends: before its first preposition, if any.
func nounHeadEnd(phrase string) int {
	end := len(phrase)
	for _, preposition := range prepositions {
		if at := strings.Index(phrase, preposition); at > 0 {
			end = min(end, at)
		}
	}
	return end
}

func (t *Table) plural(noun string) string {
	if forms, ok := irregularPlurals[noun]; ok {
		return forms[0]
	}
	if _, ok := unchangedPlurals[noun]; ok || noun == "" {
		return noun
	}
	if stem, ok := strings.CutSuffix(noun, "man"); ok {
		return stem + "men"
	}
	if stem, ok := strings.CutSuffix(noun, "sis"); ok {
		return stem + "ses"
	}
	if noun != strings.ToLower(noun) && noun == strings.ToUpper(noun) {
		return noun + "s"
	}
	for _, form := range t.texts(noun, kindForm, syntax.Noun) {
		if form == noun+"es" || (hasSuffix(form, "ves", "children") && form != noun) {
			return form
		}
	}
	// Most nouns in s are plurals already, such as "dealings" and "physics", but "lens" and "gas" are not.
	if strings.HasSuffix(noun, "s") && !hasSuffix(noun, "ss", "us", "is", "gas", "bias", "lens", "atlas", "alias",
		"canvas") {
		return noun
	}
	return withS(noun)
}

func hasSuffix(word string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(word, suffix) })
}

func isVowel(c byte) bool { return strings.IndexByte("aeiou", c) >= 0 }

// afterConsonant reports whether a word ends in a consonant and then the letter.
func afterConsonant(word string, letter byte) bool {
	n := len(word)
	return n > 1 && word[n-1] == letter && !isVowel(word[n-2])
}

func withS(word string) string {
	switch {
	case hasSuffix(word, "s", "x", "z", "ch", "sh"):
		return word + "es"
	case afterConsonant(word, 'y'):
		return word[:len(word)-1] + "ies"
	}
	return word + "s"
}

func (t *Table) conjugate(verb, tag string) string {
	switch {
	case verb == "":
		return verb
	case tag == "VBZ" && verb == "be":
		return "is"
	case tag == "VBZ" && verb == "have":
		return "has"
	case tag == "VBZ" && hasSuffix(verb, "do", "go", "echo", "veto"):
		return verb + "es"
	case tag == "VBZ" && hasSuffix(verb, "z"):
		return t.withEnding(verb, "es", syntax.Verb)
	case tag == "VBZ":
		return withS(verb)
	case tag == "VBG":
		return t.gerund(verb)
	}
	prefix, forms := irregularVerb(verb)
	switch {
	case forms == nil:
		return t.withEnding(verb, "ed", syntax.Verb)
	case tag == "VBD":
		return prefix + forms[0]
	}
	return prefix + forms[len(forms)-1]
}

func irregularVerb(verb string) (prefix string, forms []string) {
	if _, ok := falseCompounds[verb]; ok || irregularVerbs[verb] != nil {
		return "", irregularVerbs[verb]
	}
	for _, prefix := range verbPrefixes {
		if root, ok := strings.CutPrefix(verb, prefix); ok && root != "be" {
			if inner, forms := irregularVerb(root); forms != nil {
				return prefix + inner, forms
			}
		}
	}
	return "", nil
}

func (t *Table) gerund(verb string) string {
	switch {
	case strings.HasSuffix(verb, "ie"):
		return verb[:len(verb)-2] + "ying"
	case verb == "be" || verb == "singe" || hasSuffix(verb, "ee", "oe", "ye"):
		return verb + "ing"
	case strings.HasSuffix(verb, "e"):
		return verb[:len(verb)-1] + "ing"
	}
	return t.withEnding(verb, "ing", syntax.Verb)
}

// withEnding adds an ending that starts with a vowel.
func (t *Table) withEnding(word, ending string, class syntax.Class) string {
	last := word[len(word)-1]
	switch {
	case last == 'e':
		return word[:len(word)-1] + ending
	case afterConsonant(word, 'y') && ending != "ing":
		return word[:len(word)-1] + "i" + ending
	case class == syntax.Verb && strings.HasSuffix(word, "ic"):
		return word + "k" + ending
	case t.doubles(word, class):
		return word + string(last) + ending
	}
	return word + ending
}

// doubles reports whether a word doubles its last consonant before a vowel. That turns on stress,
// which spelling does not show in a longer word, so there the exception lists decide.
func (t *Table) doubles(word string, class syntax.Class) bool {
	word = strings.ReplaceAll(word, "qu", "qw")
	n := len(word)
	if n < 3 || strings.IndexByte("bdfgklmnprtvz", word[n-1]) < 0 || !isVowel(word[n-2]) || isVowel(word[n-3]) {
		return false
	}
	if syllables(word) == 1 {
		return true
	}
	if word[n-1] == 'l' {
		return hasSuffix(word, stressedL...)
	}
	word = strings.ReplaceAll(word, "qw", "qu")
	_, irregular := irregularVerb(word)
	doubled := func(form string) bool { return strings.HasPrefix(form, word+word[n-1:]) }
	return irregular != nil || (word != "benefit" && slices.ContainsFunc(t.texts(word, kindForm, class), doubled))
}

// syllables counts runs of vowels, less a silent last e.
func syllables(word string) int {
	if afterConsonant(word, 'e') && !afterConsonant(word[:len(word)-1], 'l') {
		word = word[:len(word)-1]
	}
	n, inVowels := 0, false
	for i := range len(word) {
		vowel := isVowel(word[i]) || (word[i] == 'y' && i > 0)
		if vowel && !inVowels {
			n++
		}
		inVowels = vowel
	}
	return n
}

func (t *Table) grade(word, tag string) string {
	degree, ending, adverb := 0, "er", "more "
	if strings.HasSuffix(tag, "S") {
		degree, ending, adverb = 1, "est", "most "
	}
	if forms := irregularGrades[word]; forms != nil {
		return forms[degree]
	}
	_, isUngraded := ungraded[word]
	isParticiple := strings.HasSuffix(word, "ed") && len(word) > len("red")
	n := syllables(word)
	isShort := n < 2 ||
		(n == 2 && ClassOf(tag) != syntax.Adverb && hasSuffix(word, "y", "ow", "mple", "ntle", "mble", "noble", "btle"))
	if !isShort || isUngraded || isParticiple || strings.ContainsAny(word, " -") {
		return adverb + word
	}
	return t.withEnding(word, ending, ClassOf(tag))
}

// Bases returns the words of which a lower-cased word could be the regular form for a Penn tag,
// whether WordNet knows them or not.
func (t *Table) Bases(word, tag string) []string {
	var bases []string
	for _, e := range endingsOf(tag) {
		stem, ok := strings.CutSuffix(word, e.form)
		if !ok || len(stem) < 2 {
			continue
		}
		for _, base := range []string{stem + e.base, stem[:len(stem)-1]} {
			if t.Inflect(base, tag) == word && !slices.Contains(bases, base) {
				bases = append(bases, base)
			}
		}
	}
	return bases
}
