package wordnet

import (
	"strings"

	"github.com/phrasemill/phrasemill/syntax"
)

// ClassOf returns the class of the words with a Penn tag, if WordNet holds such words, and Other if not.
func ClassOf(tag string) syntax.Class {
	switch tag {
	case "NN", "NNS":
		return syntax.Noun
	case "VB", "VBP", "VBZ", "VBD", "VBN", "VBG":
		return syntax.Verb
	case "JJ", "JJR", "JJS":
		return syntax.Adjective
	case "RB", "RBR", "RBS":
		return syntax.Adverb
	}
	return syntax.Other
}

type ending struct{ form, base string }

// The endings are those of morphy(7), kept apart by tag. Where two give a word, the first wins
// unless the second is far commoner: "hoping" is of "hope", since "hop" would double its p.
var (
	pluralEndings      = []ending{{"s", ""}, {"ies", "y"}, {"es", ""}, {"men", "man"}}
	pastEndings        = []ending{{"ed", "e"}, {"ed", ""}, {"ied", "y"}}
	gerundEndings      = []ending{{"ing", "e"}, {"ing", ""}}
	comparativeEndings = []ending{{"er", "e"}, {"er", ""}, {"ier", "y"}}
	superlativeEndings = []ending{{"est", "e"}, {"est", ""}, {"iest", "y"}}
)

func endingsOf(tag string) []ending {
	switch tag {
	case "NNS", "VBZ":
		return pluralEndings
	case "VBD", "VBN":
		return pastEndings
	case "VBG":
		return gerundEndings
	case "JJR", "RBR":
		return comparativeEndings
	case "JJS", "RBS":
		return superlativeEndings
	}
	return nil
}

// Lemma returns the base form of a lower-cased word with a Penn tag. A word whose tag is that of a
// base form, or whose base WordNet lacks, is returned as it is.
func (t *Table) Lemma(word, tag string) string {
	endings := endingsOf(tag)
	if endings == nil {
		return word
	}
	class := ClassOf(tag)
	lemma, most := word, -1
	consider := func(base string) {
		if key, uses := t.uses(base, class); uses >= 0 && (most < 0 || uses > 2*most) {
			lemma, most = key, uses
		}
	}
	for _, records := t.find(word); records != ""; {
		if kind, sense, base := records.record(); kind == kindBase && sense.Class == class {
			consider(base)
		}
	}
	// A plural may be listed as an exception and be regular too: "bases" of "basis" and of "base".
	if most >= 0 && class != syntax.Noun {
		return lemma
	}
	if strings.HasSuffix(word, "ss") {
		return lemma
	}
	for _, e := range endings {
		stem, ok := strings.CutSuffix(word, e.form)
		if !ok || len(stem)+len(e.base) < 2 {
			continue
		}
		// A rival must spell the word: "taped" is not of "tap", however common that is.
		if base := stem + e.base; most < 0 || (t.Uses(base, class) > 2*most && t.Inflect(base, tag) == word) {
			consider(base)
		}
	}
	// Some nouns live in the plural: "physics" is not of "physic", nor "news" of "new".
	if class == syntax.Noun {
		consider(word)
	}
	return lemma
}

// Uses returns how often a lower-cased lemma has a word class in WordNet's tagged texts, or -1 if
// WordNet does not know it in that class.
func (t *Table) Uses(lemma string, class syntax.Class) int {
	_, uses := t.uses(lemma, class)
	return uses
}

func (t *Table) uses(lemma string, class syntax.Class) (key string, uses int) {
	key, records := t.find(lemma)
	for uses = -1; records != ""; {
		if kind, sense, _ := records.record(); kind <= kindNameSense && sense.Class == class {
			uses = max(uses, 0) + sense.Count
		}
	}
	return key, uses
}

// IsName reports whether a lower-cased lemma is a proper name in its commonest sense of a word class.
func (t *Table) IsName(lemma string, class syntax.Class) bool {
	for sense := range t.Senses(lemma) {
		if sense.Class == class {
			return sense.Name
		}
	}
	return false
}
