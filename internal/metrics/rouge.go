package metrics

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/porter"

	"github.com/phrasemill/phrasemill/internal/lang/wordnet"
	"github.com/phrasemill/phrasemill/syntax"
)

// The settings of py-rouge behind the published tables.
const (
	rougeWords  = 100
	rougeWeight = 1.2
)

// fusedWords are cut after their third letter by the NLTK tokenizer that py-rouge calls.
var fusedWords = map[string]bool{"gimme": true, "gonna": true, "gotta": true, "lemme": true, "wanna": true}

func (c *Config) rougeTokens(text string) []string {
	words := func(text string) []string {
		return strings.FieldsFunc(c.spaceChinese(strings.ToLower(text)), func(r rune) bool { return !inWord(r) })
	}
	if c.Standard {
		return words(text)
	}
	if fields := strings.Fields(c.spaceChinese(text)); len(fields) > rougeWords {
		text = strings.Join(fields[:rougeWords], " ")
	}
	tokens := []string{}
	for _, word := range words(text) {
		if fusedWords[word] {
			tokens = append(tokens, word[:3], word[3:])
		} else {
			tokens = append(tokens, rougeStem(word))
		}
	}
	return tokens
}

// rougeStem returns a word's base form from WordNet's lists of exceptions, or else its stem by the
// algorithm of Porter (1980). The order of the classes is py-rouge's: "best" becomes "well".
func rougeStem(word string) string {
	if utf8.RuneCountInString(word) <= 3 {
		return word
	}
	for _, class := range []syntax.Class{syntax.Adverb, syntax.Verb, syntax.Adjective, syntax.Noun} {
		if bases := wordnet.Embedded().Exceptions(word, class); slices.Contains(bases, word) {
			return word
		} else if len(bases) > 0 {
			return bases[0]
		}
	}
	return stem(word, porter.Stem)
}

func stem(word string, algorithm func(*snowballstem.Env) bool) string {
	env := snowballstem.NewEnv(word)
	algorithm(env)
	return env.Current()
}

// rougeN is the F1 of shared n-grams (Lin, 2004).
func rougeN(n int) func(*scoredRow) float64 {
	return func(row *scoredRow) float64 {
		a, b := row.rougeTokens(output), row.rougeTokens(reference)
		return f1(overlap(a, b, n), len(a)-n+1, len(b)-n+1, 1)
	}
}

func rougeL(row *scoredRow) float64 {
	a, b := row.rougeTokens(output), row.rougeTokens(reference)
	power := 1 / rougeWeight
	if row.config.Standard {
		power = 1
	}
	return f1(longestCommon(a, b), len(a), len(b), power)
}

func f1(shared, given, wanted int, power float64) float64 {
	if shared == 0 {
		return 0
	}
	precision := math.Pow(float64(shared)/float64(given), power)
	recall := math.Pow(float64(shared)/float64(wanted), power)
	return 200 * precision * recall / (precision + recall)
}

// longestCommon returns the length of the longest common subsequence.
func longestCommon(a, b []string) int {
	lengths := make([]int, len(b)+1)
	for _, token := range a {
		diagonal := 0
		for j := range b {
			length := max(lengths[j], lengths[j+1])
			if token == b[j] {
				length = diagonal + 1
			}
			diagonal, lengths[j+1] = lengths[j+1], length
		}
	}
	return lengths[len(b)]
}

func signROUGE(c *Config) string {
	return "rouge:" + either(c.Standard, "unstemmed", "stemmed,100-words,weight-1.2")
}
