package main

import (
	"context"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/phrasemill/phrasemill/internal/lang/thesaurus"
	"github.com/phrasemill/phrasemill/parse/chinese"
)

const chineseEmbedder = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

// chineseTable ranks the words that share a synset of the Chinese Open Wordnet.
func chineseTable(ctx context.Context, path string) (table, error) {
	members, senses, err := readChinese(path)
	if err != nil {
		return nil, err
	}
	// shared is the chance that two words are both meant in one sense, if all senses of a word are equally likely.
	shared := map[string]map[string]float64{}
	words := map[string]bool{}
	for word, synsets := range senses {
		shared[word] = map[string]float64{}
		for _, synset := range synsets {
			for _, other := range members[synset] {
				if other != word && !thesaurus.IsCoarse(other) {
					shared[word][other] += 1 / float64(len(synsets)*len(senses[other]))
					words[word], words[other] = true, true
				}
			}
		}
	}
	v, err := embed(ctx, chineseEmbedder, words)
	if err != nil {
		return nil, err
	}
	t := table{}
	for word, others := range shared {
		var list []thesaurus.Candidate
		for _, other := range slices.Sorted(maps.Keys(others)) {
			// No ratings were at hand, so these weights were set by reading the table. A lone character is mostly literary,
			// and a suffix mostly makes another word, as 芬兰人 is beside 芬兰.
			score := -9 + 9*v.cosine(word, other) + math.Sqrt(others[other]) + 0.5*number(v[other].onePiece) -
				number(utf8.RuneCountInString(other) == 1) - 1.5*number(hasSuffix(other, word) || hasSuffix(word, other))
			list = append(list, weighed(other, score))
		}
		if list = best(list); len(list) > 0 {
			t[word] = list
		}
	}
	return t, nil
}

// hasSuffix reports whether a word is a stem of two or more characters with others after it.
func hasSuffix(word, stem string) bool {
	return utf8.RuneCountInString(stem) > 1 && strings.HasPrefix(word, stem)
}

// readChinese returns the words of each synset and the synsets of each word. It keeps the lemmas that are one token.
func readChinese(path string) (members, senses map[string][]string, err error) {
	data, err := os.ReadFile(path)
	members, senses = map[string][]string{}, map[string][]string{}
	isOther := func(r rune) bool { return !unicode.Is(unicode.Han, r) }
	for line := range strings.Lines(string(data)) {
		synset, lemma, _ := strings.Cut(strings.TrimSpace(line), "\tcmn:lemma\t")
		// A plus sign sets off a particle, as in 快乐+的.
		lemma, _, _ = strings.Cut(lemma, "+")
		if len(chinese.Tokenize(lemma)) == 1 && !strings.ContainsFunc(lemma, isOther) &&
			!slices.Contains(members[synset], lemma) {
			members[synset] = append(members[synset], lemma)
			senses[lemma] = append(senses[lemma], synset)
		}
	}
	return members, senses, err
}

func number(truth bool) float64 {
	if truth {
		return 1
	}
	return 0
}
