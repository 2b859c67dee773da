package english

import (
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/syntax"
)

func TestAnalyse(t *testing.T) {
	classes := map[syntax.Class]string{
		syntax.Other: "other", syntax.Noun: "noun", syntax.Verb: "verb", syntax.Adjective: "adjective",
		syntax.Adverb: "adverb", syntax.Name: "name", syntax.Number: "number", syntax.Punctuation: "mark",
	}
	for _, c := range []struct{ text, tags, want string }{
		{"Bigger mice ran quickly.", "JJR NNS VBD RB .", "big/adjective mouse/noun run/verb quickly/adverb ./mark"},
		{"It’s Ann's", "PRP VBZ NNP POS", "it/stop be/stop ann/name 's/stop"},
		{"I won't", "PRP MD RB", "i/stop will/stop not/stop"},
		{"i don ’ t", "PRP VB '' NN", "i/stop don/stop ’/mark t/stop"},
		{"AI in CA", "NN IN NNP", "ai/noun in/stop ca/name"},
		{"gonna win", "VBG TO VB", "gon/stop na/stop win/verb"},
		{"-lrb- 12 india -RRB- 😀", "NN NN NN VBZ NN", "-lrb-/mark 12/number india/name -rrb-/mark 😀/mark"},
		{"_enough_ –you .", "NN NN .", "enough/stop you/stop ./mark"},
		{"THE news", "NNP NNS", "the/stop news/noun"},
		{"saw saw", "VBD NN", "see/verb saw/noun"},
	} {
		tree := &syntax.Tree{Label: syntax.Root}
		tokens := Tokenize(c.text)
		for i, tag := range strings.Fields(c.tags) {
			tree.Children = append(tree.Children, &syntax.Tree{Label: tag, Word: tokens[i].Text})
		}
		var got []string
		for _, token := range Analyse(c.text, tokens, tree).Tokens {
			class := classes[token.Class]
			if token.Stop {
				class = "stop"
			}
			got = append(got, token.Lemma+"/"+class)
		}
		if strings.Join(got, " ") != c.want || syntax.POS(tokens) != c.tags {
			t.Errorf("%q: got %q with tags %q, want %q", c.text, got, syntax.POS(tokens), c.want)
		}
	}
}
