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

// rougeTokens cuts text as rouge-score does in the standard profile, and else as py-rouge does.
func (c *Config) rougeTokens(text string) []string {
	fields := strings.Fields(c.spaceChinese(strings.ToLower(text)))
	if !c.Standard {
		fields = fields[:min(len(fields), rougeWords)]
	}
	words := strings.FieldsFunc(strings.Join(fields, " "), separatesWords)
	if c.Standard {
		return words
	}
	var tokens []string
	for _, word := range words {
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
		bases := wordnet.Embedded().Exceptions(word, class)
		if slices.Contains(bases, word) {
			return word
		}
		if len(bases) > 0 {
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
func rougeN(n int) func(*scoredRow, string) float64 {
	return func(row *scoredRow, reference string) float64 {
		given := row.rougeTokens(row.Output)
		wanted := row.rougeTokens(reference)
		return f1(overlap(n, given, wanted), len(given)-n+1, len(wanted)-n+1, 1)
	}
}

// rougeL is the F1 of the longest common subsequence.
func rougeL(row *scoredRow, reference string) float64 {
	given := row.rougeTokens(row.Output)
	wanted := row.rougeTokens(reference)
	power := 1 / rougeWeight
	if row.config.Standard {
		power = 1
	}
	return f1(longestCommon(given, wanted), len(given), len(wanted), power)
}

// f1 is the harmonic mean of precision and recall, each raised to a power, on a scale of 100.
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
