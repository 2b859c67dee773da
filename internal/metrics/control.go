package metrics

import (
	"fmt"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/exemplar/nearest"
	"github.com/phrasemill/phrasemill/parse/chinese"
	"github.com/phrasemill/phrasemill/parse/english"
	"github.com/phrasemill/phrasemill/syntax"
)

// words cuts text as it is cut when keywords and synonyms are chosen, in lower case.
func (c *Config) words(text string) []string {
	words := syntax.Words(english.Tokenize(c.spaceChinese(syntax.Clean(text))))
	for i, word := range words {
		words[i] = strings.ToLower(word)
	}
	return words
}

// formsOf returns the ways in which a text's words may hold a listed word or phrase: cut as a text,
// or as it stands, since a token such as "U.S." or "'s" is cut otherwise without its sentence.
func formsOf(phrase string, cut func(string) []string) [][]string {
	return [][]string{cut(phrase), strings.Fields(strings.ToLower(syntax.Clean(phrase)))}
}

// prefixLength returns the length of the longest form that words start with, or 0.
func prefixLength(words []string, forms [][]string) (longest int) {
	for _, form := range forms {
		if len(form) <= len(words) && slices.Equal(words[:len(form)], form) {
			longest = max(longest, len(form))
		}
	}
	return longest
}

// containsAny reports whether one of the forms stands anywhere in words.
func containsAny(words []string, forms [][]string) bool {
	for i := range words {
		if prefixLength(words[i:], forms) > 0 {
			return true
		}
	}
	return false
}

// countKeywords returns how many of the requested keywords the output has, and how many were requested.
func countKeywords(row *scoredRow) (found, wanted int) {
	words := row.config.words(row.Output)
	for _, keyword := range row.Keywords {
		if containsAny(words, formsOf(keyword, row.config.words)) {
			found++
		}
	}
	return found, len(row.Keywords)
}

func chineseWords(text string) []string {
	return syntax.Words(chinese.Tokenize(strings.ToLower(syntax.Clean(text))))
}

// synonymsUsed is the N_s of Lin et al. (2020). A phrase counts as one word.
func synonymsUsed(row *scoredRow) (used float64) {
	cut := row.config.words
	if row.config.Chinese {
		// By character, a synonym would count inside any longer word.
		cut = chineseWords
	}
	sourceWords := cut(row.Source)
	var listed [][]string
	for _, synonym := range row.Synonyms {
		if forms := formsOf(synonym, cut); !containsAny(sourceWords, forms) {
			listed = append(listed, forms...)
		}
	}
	for words := cut(row.Output); len(words) > 0; {
		length := prefixLength(words, listed)
		if length > 0 {
			used++
		}
		words = words[max(length, 1):]
	}
	return used
}

func signSynonyms(c *Config) string { return "synonyms:" + c.Thesaurus }

// unknownWords is the N_o of Lin et al. (2020). A token in brackets counts even where it touches
// its neighbours, as in Chinese; one such as UNK only as a word of its own.
func unknownWords(row *scoredRow) (count float64) {
	text := row.Output
	for _, token := range row.config.Unknown {
		if strings.ContainsFunc(token, separatesWords) {
			count += float64(strings.Count(text, token))
			text = strings.ReplaceAll(text, token, " ")
		}
	}
	for word := range strings.FieldsFuncSeq(row.config.spaceChinese(text), separatesWords) {
		if slices.Contains(row.config.Unknown, word) {
			count++
		}
	}
	return count
}

func signUnknown(c *Config) string { return "unknown:" + strings.Join(c.Unknown, ",") }

// countLabels gives the two terms of F1: twice the words that both sides mark, and the marks of both.
func countLabels(row *scoredRow) (found, wanted int) {
	for i, given := range row.OutputLabels {
		truth := row.ReferenceLabels[i]
		if given && truth {
			found += 2
			wanted += 2
		} else if given || truth {
			wanted++
		}
	}
	return found, wanted
}

// templateDistance is the distance by which exemplars are chosen, between truncated LCTs.
func templateDistance(row *scoredRow) float64 {
	d := nearest.Between(row.config.cut(row.OutputTree).Truncated(), row.config.cut(row.ExemplarTree).Truncated())
	return 100 * float64(d.Edits) / float64(d.Length)
}

// novel returns the recall of the reference's distinct n-grams that the source lacks (Dou et al., 2021). Of
// several references it takes the first with the highest recall, among those that have such n-grams.
func novel(n int) *Metric {
	tally := func(row *scoredRow) (bestFound, bestWanted int) {
		inSource := ngrams(row.bleuTokens(row.Source), n)
		inOutput := ngrams(row.bleuTokens(row.Output), n)
		for _, reference := range row.references {
			var found, wanted int
			for gram := range ngrams(row.bleuTokens(reference.Text), n) {
				if inSource[gram] == 0 {
					found += min(inOutput[gram], 1)
					wanted++
				}
			}
			if bestWanted == 0 || found*bestWanted > bestFound*wanted {
				bestFound, bestWanted = found, wanted
			}
		}
		return bestFound, bestWanted
	}
	return share(fmt.Sprintf("novel%d", n), fmt.Sprintf("Recall of novel %d-grams", n), Source, tally, signBLEU)
}
