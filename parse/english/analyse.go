package english

import (
	"strings"
	"unicode"

	"github.com/phrasemill/phrasemill/internal/lang/wordnet"
	"github.com/phrasemill/phrasemill/syntax"
)

// Analyse gives each token the tag of its leaf in the tree, and its lemma, class and stop-word
// flag. It writes to tokens, which the sentence then holds. With a nil tree it keeps the tags that
// the tokens have.
func Analyse(text string, tokens []syntax.Token, tree *syntax.Tree) syntax.Sentence {
	if tree != nil {
		copyTags(tree, tokens)
	}
	lexicon := wordnet.Embedded()
	for i := range tokens {
		analyse(&tokens[i], lexicon)
		if i > 0 {
			stopHalves(&tokens[i-1], &tokens[i])
		}
		// Some corpora cut at every apostrophe: "don ' t".
		if i > 1 && tokens[i].Lemma == "t" && apostrophes.Replace(tokens[i-1].Text) == "'" &&
			strings.HasSuffix(tokens[i-2].Lemma, "n") {
			tokens[i-2].Stop = true
		}
	}
	return syntax.Sentence{Text: text, Tokens: tokens, Tree: tree}
}

// clippedVerbs are what is left of a verb before "n't". Elsewhere they are words such as AI and CA.
var clippedVerbs = map[string]string{"ai": "be", "ca": "can", "sha": "shall", "wo": "will"}

// stopHalves makes stop words of the halves of "won't" and "gonna", which are no words of their own.
func stopHalves(first, second *syntax.Token) {
	switch {
	case len(first.Text) > 3:
	case second.Lemma == "not" && clippedVerbs[first.Lemma] != "" && !strings.EqualFold(second.Text, "not"):
		first.Lemma = clippedVerbs[first.Lemma]
		first.Class = wordnet.ClassOf(first.Tag)
		first.Stop = true
	case len(second.Text) == 2 && fusedCut(first.Text+second.Text) > 0:
		first.Stop, second.Stop = true, true
	}
}

// copyTags tags the first tokens by the tree's leaves, and returns the other tokens.
func copyTags(tree *syntax.Tree, tokens []syntax.Token) []syntax.Token {
	if tree.Word != "" && len(tokens) > 0 {
		tokens[0].Tag = tree.Label
		return tokens[1:]
	}
	for _, child := range tree.Children {
		tokens = copyTags(child, tokens)
	}
	return tokens
}

func isLetterOrNumber(r rune) bool {
	return (unicode.IsLetter(r) && r != modifierApostrophe) || unicode.IsNumber(r)
}

func analyse(token *syntax.Token, lexicon *wordnet.Table) {
	word := strings.ToLower(token.Text)
	isEmoticon := len(word) <= 3 && strings.HasPrefix(word, ":") && emoticons[token.Text]
	if !strings.ContainsFunc(word, isLetterOrNumber) || isEscape(word) || isEmoticon {
		token.Lemma, token.Class, token.Stop = word, syntax.Punctuation, false
		return
	}
	if strings.ContainsAny(word, "’´‘`\u02bc\uff07") {
		word = apostrophes.Replace(word)
	}
	token.Class = wordnet.ClassOf(token.Tag)
	token.Lemma, token.Stop = stopLemma(word, token.Tag)
	if token.Stop {
		return
	}
	token.Lemma = lexicon.Lemma(word, token.Tag)
	switch {
	case token.Tag == "CD" || !strings.ContainsFunc(word, unicode.IsLetter):
		token.Class = syntax.Number
	case strings.HasPrefix(token.Tag, "NNP"):
		token.Class = syntax.Name
	case token.Class == syntax.Noun && lexicon.IsName(token.Lemma, syntax.Noun):
		// Without its capital a name is often tagged as a common noun.
		token.Class = syntax.Name
	}
}

var apostrophes = strings.NewReplacer("’", "'", "´", "'", "‘", "'", "`", "'", "\u02bc", "'", "\uff07", "'")
