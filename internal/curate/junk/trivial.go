package junk

import (
	"slices"
	"strings"
	"unicode"

	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/syntax"
)

// Trivial reports whether a pair's sides differ only in case, punctuation, articles or contractions. Case and
// punctuation are as syntax.Fold has them, so "C++" and "C#" differ, and so do "3.5" and "35". The sentences need
// annotated tokens, and no trees.
func Trivial(lang language.Language, source, target syntax.Sentence) bool {
	if syntax.Fold(source.Text) == syntax.Fold(target.Text) {
		return true
	}
	if lang == language.Chinese {
		return false
	}
	a := spellOut(source.Tokens)
	b := spellOut(target.Tokens)
	return len(a) > 0 && len(b) > 0 && spellAlike(strings.Join(a, ""), strings.Join(b, ""))
}

// expansions spell out the contractions that have one reading, as tokens without their apostrophes. Text that was
// typed without apostrophes has whole contractions as tokens.
var expansions = map[string]string{
	"nt": "not", "cannot": "can not", "cant": "can not", "wont": "will not", "dont": "do not", "doesnt": "does not",
	"didnt": "did not", "isnt": "is not", "arent": "are not", "wasnt": "was not", "werent": "were not",
	"hasnt": "has not", "havent": "have not", "hadnt": "had not", "couldnt": "could not", "wouldnt": "would not",
	"shouldnt": "should not", "im": "i am", "ive": "i have", "youre": "you are", "theyre": "they are",
	"thats": "that 's", "whats": "what 's", "gonna": "going to", "wanna": "want to", "gotta": "got to",
}

// clitics are the same for tokens that are contractions only after an apostrophe: "m" is a metre too.
var clitics = map[string]string{
	"m": "am", "re": "are", "ve": "have", "em": "them", "t": "not", "ll": "'l", "d": "'d", "s": "'s",
}

// readings are what each contraction that has several can stand for. Each key has two bytes.
// "s" is for "its" typed in place of "it's".
var readings = map[string][]string{
	"'s": {"is", "has", "does", "s"}, "'d": {"would", "had", "did"}, "'l": {"will", "shall"},
}

// beforeNot mends what is left of a verb once "n't" is cut off.
var beforeNot = map[string]string{"ca": "can", "wo": "will", "sha": "shall"}

// withoutPossessive are the words after which "'s" is a verb, whatever its tag.
var withoutPossessive = setOf("it he she that there here what who where when why how")

const apostrophes = "'’´`"

// spellAlike compares two spelt-out sentences. As in syntax.Fold they have no spaces, so "well-known" is
// "well known". No reading of a contraction starts another, so there is never a choice to go back on.
func spellAlike(a, b string) bool {
	for a != "" && b != "" {
		if b[0] == '\'' {
			a, b = b, a
		}
		if a[0] != '\'' || b[0] == '\'' {
			if a[0] != b[0] {
				return false
			}
			a, b = a[1:], b[1:]
			continue
		}
		options := readings[a[:2]]
		i := slices.IndexFunc(options, func(reading string) bool { return strings.HasPrefix(b, reading) })
		if i < 0 {
			return false
		}
		a, b = a[2:], b[len(options[i]):]
	}
	return a == b
}

// spellOut returns the folded words of a sentence, without its articles and with its contractions in full.
func spellOut(tokens []syntax.Token) []string {
	words := make([]string, 0, len(tokens))
	for i := range tokens {
		word := syntax.Fold(tokens[i].Text)
		switch {
		case isOnlyPunctuation(word) || isArticle(tokens, i):
		case len(words) > 0 && isClitic(tokens, i, word):
			words = appendClitic(words, word, tokens[i].Tag)
		case expansions[word] != "":
			words = append(words, strings.Fields(expansions[word])...)
		case len(words) > 0 && expansions[words[len(words)-1]+word] != "" && tokens[i-1].End == tokens[i].Start:
			// The tokenizer cuts "gonna" in two.
			words[len(words)-1] = strings.ReplaceAll(expansions[words[len(words)-1]+word], " ", "")
		default:
			words = append(words, word)
		}
	}
	return placeNotAfterSubject(words)
}

var subjects = setOf("i you he she it we they there")

// placeNotAfterSubject turns "do not you", which is what "don't you" is spelt out as, into "do you not".
func placeNotAfterSubject(words []string) []string {
	for i := 2; i < len(words); i++ {
		if words[i-1] == "not" && subjects[words[i]] && auxiliaries[words[i-2]] {
			words[i-1], words[i] = words[i], words[i-1]
		}
	}
	return words
}

var auxiliaries = setOf("do does did is are was were has have had can could will would should")

func isOnlyPunctuation(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return r == '#' || (r != '`' && !unicode.IsPunct(r)) })
}

// isArticle tells "a" from the letter in "vitamin A" and "plan a", by its capital or by what follows it.
func isArticle(tokens []syntax.Token, i int) bool {
	switch text := tokens[i].Text; {
	case strings.EqualFold(text, "the"), strings.EqualFold(text, "an"):
		return true
	case text == "A":
		return i == 0 || tokens[i-1].Class == syntax.Punctuation
	case text == "a":
		return i+1 < len(tokens) && tokens[i].Tag == "DT" && !strings.ContainsAny(tokens[i+1].Text, ".?!,+=")
	}
	return false
}

// isClitic also knows those of corpora that cut at every apostrophe: "don ' t".
func isClitic(tokens []syntax.Token, i int, word string) bool {
	if word == "nt" {
		return true
	}
	return clitics[word] != "" &&
		(strings.ContainsAny(tokens[i].Text, apostrophes) || strings.Contains(apostrophes, tokens[i-1].Text))
}

// appendClitic spells out a clitic, and mends the word before it.
func appendClitic(words []string, clitic, tag string) []string {
	host := &words[len(words)-1]
	switch {
	case clitic == "nt" || clitic == "t":
		if clitic == "t" {
			*host = strings.TrimSuffix(*host, "n")
		}
		if verb, ok := beforeNot[*host]; ok {
			*host = verb
		}
		return append(words, "not")
	case clitic == "s" && *host == "let":
		return append(words, "us")
	case clitic == "s" && tag != "VBZ" && !withoutPossessive[*host]:
		*host += "s"
		return words
	}
	return append(words, clitics[clitic])
}
