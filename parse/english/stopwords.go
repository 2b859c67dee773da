package english

import (
	"cmp"
	_ "embed" // for the list
	"strings"
)

//go:embed stopwords.txt
var stopWordList string

// stopWords maps each stop word to its lemma. A word is one whatever its tag or letter case, so
// that a tagger's slip cannot make it a keyword.
var stopWords = func() map[string]string {
	lemmas := map[string]string{}
	for line := range strings.Lines(stopWordList) {
		if line[0] == '#' {
			continue
		}
		lemma, forms, hasLemma := strings.Cut(line, " = ")
		if !hasLemma {
			lemma, forms = "", line
		}
		for form := range strings.FieldsSeq(forms) {
			lemmas[form] = cmp.Or(lemma, form)
		}
	}
	return lemmas
}()

// stopLemma returns the lemma of a lower-cased word, if it is a stop word.
func stopLemma(word, tag string) (string, bool) {
	if word == "'s" && tag == "VBZ" {
		return "be", true
	}
	lemma, ok := stopWords[word]
	if !ok && !isPlainWord(word) {
		// Other tokenizers leave marks on words: "'the", "-i", "it.".
		lemma, ok = stopWords[strings.Trim(word, "'`-–—.…*_")]
	}
	return lemma, ok
}
