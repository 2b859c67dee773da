package chinese

import (
	_ "embed" // for the lists of words
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/phrasemill/phrasemill/internal/lang/tagset"
	"github.com/phrasemill/phrasemill/syntax"
)

// Analyse gives each token its tag, lemma, class and stop-word flag. The tags are those of the tree's
// leaves, or with a nil tree those of gse's dictionary. It writes to tokens, which the sentence then
// holds.
func Analyse(text string, tokens []syntax.Token, tree *syntax.Tree) syntax.Sentence {
	var leaves []*syntax.Tree
	if tree != nil {
		leaves = tree.Leaves()
	}
	for i := range tokens {
		t := &tokens[i]
		t.Lemma = strings.ToLower(t.Text)
		if strings.ContainsFunc(t.Lemma, func(r rune) bool { return r >= '！' && r <= '～' && isAlphanumeric(r) }) {
			t.Lemma = width.Fold.String(t.Lemma)
		}
		if i < len(leaves) {
			t.Tag = leaves[i].Label
		} else {
			t.Tag = tagOf(t.Lemma)
		}
		t.Stop = isStop(t.Lemma)
		switch {
		case isMark(t.Lemma):
			t.Class = syntax.Punctuation
		case !strings.ContainsFunc(t.Lemma, unicode.IsLetter):
			t.Class = syntax.Number
		default:
			t.Class = syntax.Class(tagset.KindOf(t.Tag))
		}
	}
	return syntax.Sentence{Text: text, Tokens: tokens, Tree: tree}
}

func isMark(word string) bool {
	return word == "-lrb-" || word == "-rrb-" ||
		!strings.ContainsFunc(word, func(r rune) bool { return isHan(r) || isAlphanumeric(r) })
}

// tagOf returns the usual tag of a lower-cased word, whatever its neighbours.
func tagOf(word string) string {
	switch {
	case isMark(word):
		return "w"
	case !strings.ContainsFunc(word, unicode.IsLetter):
		return "m"
	case !strings.ContainsFunc(word, isHan):
		return "eng"
	case stopWords()[word] != "":
		return stopWords()[word]
	case corrections()[word] != "":
		return corrections()[word]
	}
	if tag := lookUp(word); tag != "" && tag != "x" {
		return tag
	}
	// A new word is most often a noun, unless it is a numeral, or its characters are both verbs.
	if strings.Trim(word, "零〇一二两三四五六七八九十百千万亿第0123456789") == "" {
		return "m"
	}
	if parts := strings.Split(word, ""); len(parts) == 2 && lookUp(parts[0]) == "v" && lookUp(parts[1]) == "v" {
		return "v"
	}
	return "n"
}

// isStop reports whether a word is listed, or is a phrase of two that are, such as 怎样才能. Two lone characters
// make no such phrase: 地 and 下 are stop words, and 地下 is not.
func isStop(word string) bool {
	stop := stopWords()
	if utf8.RuneCountInString(word) > 2 {
		for i := range word {
			if stop[word[:i]] != "" && stop[word[i:]] != "" {
				return true
			}
		}
	}
	return stop[word] != ""
}

var (
	//go:embed stopwords.txt
	stopWordList string
	//go:embed tags.txt
	correctionList string

	stopWords   = sync.OnceValue(func() map[string]string { return tagsOf(stopWordList) })
	corrections = sync.OnceValue(func() map[string]string { return tagsOf(correctionList) })
)

// tagsOf reads lines of a tag and its words.
func tagsOf(list string) map[string]string {
	tags := map[string]string{}
	for line := range strings.Lines(list) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] != "#" {
			for _, word := range fields[1:] {
				tags[word] = fields[0]
			}
		}
	}
	return tags
}
