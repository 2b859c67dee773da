package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/lang/thesaurus"
	"github.com/phrasemill/phrasemill/internal/lang/wordnet"
)

// database holds the senses of each word.
type database map[wordnet.Word][]*wordnet.Synset

func countIn(s *wordnet.Synset, text string) (count int) {
	for _, m := range s.Members {
		if strings.EqualFold(m.Text, text) {
			count = max(count, m.Count)
		}
	}
	return count
}

// uses returns how often a word is in WordNet's tagged texts.
func (db database) uses(word wordnet.Word) (total int) {
	for _, s := range db[word] {
		total += countIn(s, word.Text)
	}
	return total
}

// chance returns how likely a word is to have a sense. Most counts are 0, and then the order of the senses decides.
func (db database) chance(word wordnet.Word, sense *wordnet.Synset) float64 {
	var own, total float64
	for i, s := range db[word] {
		weight := float64(countIn(s, word.Text)) + 1/float64(i+1)
		total += weight
		if s == sense {
			own = weight
		}
	}
	if own == 0 {
		return 0
	}
	return own / total
}

// kinship is how a candidate is related to a word. The first three are the chances that the two are meant in the same
// sense, in a sense and its hypernym, and in senses that are otherwise near.
type kinship struct {
	same, broader, near float64
	// sense is the chance of the likeliest of the word's senses that lead to the candidate.
	sense float64
}

// A hyponym is a candidate only if both words are likely enough to have those senses.
const leastWordChance, leastHyponymChance = 0.1, 0.15

// relatives returns a word's candidates.
func (db database) relatives(word wordnet.Word) map[string]kinship {
	found := map[string]kinship{}
	for _, sense := range db[word] {
		chance := db.chance(word, sense)
		if isUnsafe(sense) && sense != db[word][0] {
			continue
		}
		visit := func(relation string, s *wordnet.Synset) {
			for _, text := range offerable(s, word.Text) {
				back := db.chance(wordnet.Word{Text: text, Class: word.Class}, s)
				if relation == "~" && (chance <= leastWordChance || back <= leastHyponymChance || isUnsafe(s)) {
					continue
				}
				k := found[text]
				switch relation {
				case "":
					k.same += chance * back
				case "@":
					k.broader += chance * back
				default:
					k.near += chance * back
				}
				k.sense = max(k.sense, chance)
				found[text] = k
			}
		}
		visit("", sense)
		// These are hypernyms, hyponyms, similar adjectives, "see also", and verbs of one group.
		for _, relation := range []string{"@", "~", "&", "^", "$"} {
			for _, s := range sense.Related[relation] {
				if !isUnsafe(s) {
					visit(relation, s)
				}
			}
		}
	}
	return found
}

var (
	unsafeGloss = regexp.MustCompile(`^[^"]*(sexual|sex with|genital|excret|feces|urinat|prostitut|marijuana|cocaine|heroin\b)`)
	slangGloss  = regexp.MustCompile(`^[^"]*(street names?|slang)`)
)

// isUnsafe reports whether a sense is about sex, excretion or drugs. It counts only as a word's own commonest sense, so
// that "know" gets no word for making love.
func isUnsafe(s *wordnet.Synset) bool { return unsafeGloss.MatchString(s.Gloss) }

// offerable returns the members of a synset that may stand for a word: no names, slang, coarse words or long phrases.
func offerable(s *wordnet.Synset, word string) (texts []string) {
	if slangGloss.MatchString(s.Gloss) {
		return nil
	}
	for _, m := range s.Members {
		if m.Usage == wordnet.Plain && m.Text == strings.ToLower(m.Text) && strings.Count(m.Text, " ") < 2 &&
			thesaurus.IsWorthListing(m.Text, word) && !thesaurus.IsCoarse(m.Text) && !slices.Contains(texts, m.Text) {
			texts = append(texts, m.Text)
		}
	}
	return texts
}
