package rewrite

import (
	"cmp"
	"strings"
)

var (
	clitics = map[string]string{"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "'s": "is"}
	clipped = map[string]string{"ca": "can", "wo": "will", "sha": "shall"}
)

// These keep the numbers of three kinds of contraction apart. A text has at most 250 tokens.
const (
	firstContraction     = 1
	firstBareContraction = 1000
	firstRuleContraction = 2000
)

// spellOutContractions numbers the contractions from first on.
func spellOutContractions(words []word, first int) {
	for i := 1; i < len(words); i++ {
		host, clitic, next := &words[i-1], &words[i], at(words, i+1)
		form := clitics[strings.ReplaceAll(clitic.form, "’", "'")]
		switch {
		case clitic.is("not") && clitic.joined:
			form = "not"
		case form == "" || clitic.tag == "POS" || host.is("let", "ai"):
			continue
		case form == "is" && next.is("been", "got"):
			form = "has"
		case form == "would" && next.hasTag("VBN", "VBD"):
			form = "had"
		}
		host.form, clitic.form = cmp.Or(clipped[host.form], host.form), form
		host.contraction, clitic.contraction = first+i, first+i
	}
}

// bareContractions are typed without their apostrophe. Each has its first half, and both halves spelled out.
var bareContractions = map[string][3]string{
	"whats": {"what", "what", "is"}, "wheres": {"where", "where", "is"}, "hows": {"how", "how", "is"},
	"im": {"i", "i", "am"}, "ive": {"i", "i", "have"}, "cant": {"ca", "can", "not"}, "wont": {"wo", "will", "not"},
	"dont": {"do", "do", "not"}, "doesnt": {"does", "does", "not"}, "didnt": {"did", "did", "not"},
	"isnt": {"is", "is", "not"}, "hasnt": {"has", "has", "not"}, "havent": {"have", "have", "not"},
}

func cutBareContractions(words []word) (cut []word) {
	for i, w := range words {
		halves, ok := bareContractions[w.form]
		if !ok || w.fixed || len(w.text) != len(w.form) {
			cut = append(cut, w)
			continue
		}
		length, number := len(halves[0]), firstBareContraction+i
		cut = append(cut, word{text: w.text[:length], form: halves[1], lemma: halves[1], joined: w.joined, contraction: number},
			word{text: w.text[length:], form: halves[2], lemma: halves[2], joined: true, contraction: number})
	}
	return cut
}
