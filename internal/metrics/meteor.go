package metrics

import (
	"math"
	"slices"
	"strings"

	"github.com/blevesearch/snowballstem/english"

	"github.com/phrasemill/phrasemill/internal/lang/wordnet"
	"github.com/phrasemill/phrasemill/syntax"
)

// The English parameters of Meteor 1.5 (Denkowski and Lavie, 2014).
const (
	meteorAlpha = 0.85 // the weight of recall
	meteorBeta  = 0.2  // the exponent of fragmentation
	meteorGamma = 0.6  // the largest penalty
	meteorDelta = 0.75 // the weight of a content word
)

// stage is a way in which two words match.
type stage uint8

const (
	exactStage stage = iota
	stemStage
	synonymStage
)

var stageWeights = [...]float64{exactStage: 1, stemStage: 0.6, synonymStage: 0.8}

type meteorWord struct {
	text, stem string
	synsets    []uint32
}

func (c *Config) meteorWords(text string) []meteorWord {
	var words []meteorWord
	for _, token := range meteorTokens(c.spaceChinese(text)) {
		words = append(words, meteorWord{token, stem(token, english.Stem), synsetsOf(token)})
	}
	return words
}

// detachments are the rules of WordNet's Morphy, for nouns, verbs and adjectives: an ending, and
// what takes its place.
var detachments = [][2]string{
	{"s", ""}, {"ses", "s"}, {"xes", "x"}, {"zes", "z"}, {"ches", "ch"}, {"shes", "sh"}, {"men", "man"}, {"ies", "y"},
	{"es", "e"}, {"es", ""}, {"ed", "e"}, {"ed", ""}, {"ing", "e"}, {"ing", ""},
	{"er", ""}, {"est", ""}, {"er", "e"}, {"est", "e"},
}

// synsetsOf returns the meanings of a word and of its base forms, in all word classes. The bases
// are those in the lists of exceptions, or else the first that a rule gives and WordNet has.
func synsetsOf(word string) (synsets []uint32) {
	table := wordnet.Embedded()
	add := func(lemma string) {
		for sense := range table.Senses(lemma) {
			synsets = append(synsets, sense.Synset)
		}
	}
	add(word)
	own := len(synsets)
	regular := len(word) > 2 && !strings.HasSuffix(word, "ss")
	for _, class := range []syntax.Class{syntax.Noun, syntax.Verb, syntax.Adjective, syntax.Adverb} {
		for _, base := range table.Exceptions(word, class) {
			add(base)
			regular = false
		}
	}
	for i := 0; regular && i < len(detachments) && len(synsets) == own; i++ {
		if base, ok := strings.CutSuffix(word, detachments[i][0]); ok {
			add(base + detachments[i][1])
		}
	}
	return synsets
}

// matches reports whether two words match at a stage. Equal words match at the exact stage alone.
func (w *meteorWord) matches(other *meteorWord, s stage) bool {
	switch {
	case w.text == other.text:
		return s == exactStage
	case s == stemStage:
		return w.stem == other.stem
	case s == exactStage:
		return false
	}
	return slices.ContainsFunc(w.synsets, func(synset uint32) bool { return slices.Contains(other.synsets, synset) })
}

func (w *meteorWord) weight() float64 {
	if functionWords[w.text] {
		return 1 - meteorDelta
	}
	return meteorDelta
}

func meteor(row *scoredRow, reference string) float64 {
	given := row.config.meteorWords(row.Output)
	wanted := row.config.meteorWords(reference)
	if len(given) > 0 && slices.EqualFunc(given, wanted, func(a, b meteorWord) bool { return a.text == b.text }) {
		return 100
	}
	links, chunks := align(given, wanted)
	if len(links) == 0 {
		return 0
	}
	var precision, recall float64
	for _, l := range links {
		precision += stageWeights[l.stage] * given[l.given].weight()
		recall += stageWeights[l.stage] * wanted[l.wanted].weight()
	}
	precision /= totalWeight(given)
	recall /= totalWeight(wanted)
	score := 100 * precision * recall / (meteorAlpha*precision + (1-meteorAlpha)*recall)
	if chunks == 1 && len(links) == len(given) && len(links) == len(wanted) {
		return score
	}
	return score * (1 - meteorGamma*math.Pow(float64(chunks)/float64(len(links)), meteorBeta))
}

func totalWeight(words []meteorWord) (total float64) {
	for i := range words {
		total += words[i].weight()
	}
	return total
}

func signMETEOR(*Config) string { return "meteor:1.5,norm,exact+stem+synonym,no-paraphrase-table" }
