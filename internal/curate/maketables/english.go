package main

import (
	"context"
	_ "embed" // for the written list
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/lang/thesaurus"
	"github.com/phrasemill/phrasemill/internal/lang/wordnet"
	"github.com/phrasemill/phrasemill/syntax"
)

const englishEmbedder = "sentence-transformers/paraphrase-MiniLM-L6-v2"

// SWORDS has few rare words, and the regression thinks too well of their relatives: it would offer "sport" for "archery".
const leastRareFit, leastRareSpare = 0.42, 0.25

//go:embed written.tsv
var writtenList string

// english is all that is known of English words.
type english struct {
	database
	written map[wordnet.Word][]string
	related map[wordnet.Word]map[string]kinship
	vectors
}

func englishTable(ctx context.Context, folder string) (table, error) {
	db, err := wordnet.ReadSenses(folder)
	if err != nil {
		return nil, err
	}
	e := english{database: db, written: readWritten(), related: map[wordnet.Word]map[string]kinship{}}
	texts := map[string]bool{}
	for word, senses := range db {
		if strings.ContainsAny(word.Text, " 0123456789") || isName(word, senses[0]) {
			continue
		}
		e.related[word] = e.relatives(word)
		for _, text := range slices.AppendSeq(e.written[word], maps.Keys(e.related[word])) {
			texts[word.Text], texts[text] = true, true
		}
	}
	e.vectors, err = embed(ctx, englishEmbedder, texts)
	if err != nil {
		return nil, err
	}
	t := table{}
	for word := range e.related {
		// An empty entry keeps an adjective such as "least" from being looked up by its lemma.
		if list := e.candidates(word); len(list) > 0 || e.written[word] != nil {
			t[keyOf(word)] = list
		}
	}
	maps.Copy(t, e.phrases(t))
	return t, nil
}

func keyOf(word wordnet.Word) string { return thesaurus.ClassNames[word.Class] + " " + word.Text }

func isName(word wordnet.Word, sense *wordnet.Synset) bool {
	return !slices.ContainsFunc(sense.Members, func(m wordnet.Member) bool {
		return m.Text == word.Text || m.Text == strings.ToUpper(word.Text)
	})
}

// readWritten returns the written list. A word that has no synonyms there has an empty slice, and not nil.
func readWritten() map[wordnet.Word][]string {
	classes := map[string]syntax.Class{}
	for class, name := range thesaurus.ClassNames {
		classes[name] = class
	}
	written := map[wordnet.Word][]string{}
	for line := range strings.Lines(writtenList) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		cells := strings.Split(strings.TrimSpace(line)+"\t", "\t")
		synonyms := slices.DeleteFunc(strings.Split(cells[2], ", "), func(text string) bool {
			return text == "" || text == cells[0] || thesaurus.IsCoarse(text)
		})
		written[wordnet.Word{Text: cells[0], Class: classes[cells[1]]}] = slices.Clip(synonyms)
	}
	return written
}

// candidates weighs a word's written synonyms and its relatives. If the word was written down, the other relatives are
// spares. The scores are logistic regressions on the share of SWORDS's raters who accept a candidate, in its development
// set.
func (e *english) candidates(word wordnet.Word) (list []thesaurus.Candidate) {
	written, isWritten := e.written[word]
	for i, text := range written {
		score := -1.00 - 0.49*math.Log(float64(i+1)) + 1.84*e.cosine(word.Text, text) - 0.19*number(word.Class == syntax.Noun)
		list = append(list, weighed(text, score))
	}
	for _, text := range slices.Sorted(maps.Keys(e.related[word])) {
		switch score := e.scoreOfRelative(word, text); {
		case !isWritten:
			if c := weighed(text, score); c.Fit >= leastRareSpare {
				c.Spare = c.Fit < leastRareFit
				list = append(list, c)
			}
		case !slices.Contains(written, text):
			c := weighed(text, 0.88*score-0.48)
			c.Spare = true
			list = append(list, c)
		}
	}
	return best(list)
}

func (e *english) scoreOfRelative(word wordnet.Word, text string) float64 {
	kin := e.related[word][text]
	logUses := func(text string) float64 {
		return math.Log1p(float64(e.uses(wordnet.Word{Text: text, Class: word.Class})))
	}
	return -3.82 +
		1.47*math.Sqrt(kin.same) +
		0.84*math.Sqrt(kin.broader) +
		0.18*math.Sqrt(kin.near) +
		0.94*math.Sqrt(kin.sense) +
		3.60*e.cosine(word.Text, text) +
		0.13*number(e.vectors[text].onePiece) +
		0.11*logUses(text) -
		0.14*logUses(word.Text) -
		0.80*number(strings.Contains(text, " ")) -
		1.35*number(strings.Contains(text, word.Text) || strings.Contains(word.Text, text)) -
		0.35*number(word.Class == syntax.Noun)
}
