package main

import (
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/lang/thesaurus"
	"github.com/phrasemill/phrasemill/internal/lang/wordnet"
	"github.com/phrasemill/phrasemill/syntax"
)

// phrases returns an entry for each word of WordNet's phrases that would else get the candidates that it has alone.
func (e *english) phrases(words table) table {
	t := table{}
	for phrase, senses := range e.database {
		parts := strings.Fields(phrase.Text)
		if len(parts) < 2 || len(parts) > thesaurus.LongestPhrase {
			continue
		}
		// Phrases that never inflect are all listed as adverbs.
		class := phrase.Class
		if class == syntax.Adjective {
			class = syntax.Adverb
			if e.database[wordnet.Word{Text: phrase.Text, Class: class}] != nil {
				continue
			}
		}
		for at, part := range parts {
			if !hasEntry(words, part) {
				continue
			}
			marked := slices.Clone(parts)
			marked[at] = thesaurus.WordMark + part
			key := keyOf(wordnet.Word{Text: strings.Join(marked, " "), Class: class})
			t[key] = mates(parts, at, senses[0])
			if class == syntax.Noun && at == len(parts)-1 && !isName(phrase, senses[0]) {
				t[key] = e.addHead(t[key], words, part, senses[0])
			}
		}
	}
	return t
}

// hasEntry reports whether a word, or one that it is a form of, has synonyms in any class.
func hasEntry(words table, text string) bool {
	return slices.ContainsFunc([]string{"NN", "NNS", "VB", "VBG", "VBN", "JJ", "JJR", "JJS", "RB"}, func(tag string) bool {
		word := wordnet.Word{Text: wordnet.Embedded().Lemma(text, tag), Class: wordnet.ClassOf(tag)}
		return thesaurus.Offered(words[keyOf(word)]) != nil
	})
}

// mates returns the words that make another phrase of the same sense in one place of a phrase, as "work" does in
// "figure out". One that WordNet's tagged texts never have in that sense is a spare.
func mates(parts []string, at int, sense *wordnet.Synset) (list []thesaurus.Candidate) {
	for _, text := range offerable(sense, strings.Join(parts, " ")) {
		other := strings.Fields(text)
		if len(other) == len(parts) && slices.Equal(other[:at], parts[:at]) && slices.Equal(other[at+1:], parts[at+1:]) {
			c := thesaurus.Candidate{Text: other[at], Fit: 0.4}
			if countIn(sense, text) == 0 {
				c.Fit, c.Spare = 0.2, true
			}
			list = append(list, c)
		}
	}
	return best(list)
}

// addHead adds those candidates of a noun phrase's last word that suit the sense which the phrase gives it. A soft drink is
// a kind of drink, in the sense of "beverage".
func (e *english) addHead(list []thesaurus.Candidate, words table, head string, sense *wordnet.Synset) []thesaurus.Candidate {
	word := wordnet.Word{Text: head, Class: syntax.Noun}
	for _, s := range append([]*wordnet.Synset{sense}, sense.Related["@"]...) {
		if !slices.Contains(e.database[word], s) {
			continue
		}
		for _, c := range words[keyOf(word)] {
			isNew := !slices.ContainsFunc(list, func(other thesaurus.Candidate) bool { return other.Text == c.Text })
			if isNew && !strings.Contains(c.Text, " ") && slices.Contains(offerable(s, head), c.Text) {
				list = append(list, c)
			}
		}
	}
	return best(list)
}
