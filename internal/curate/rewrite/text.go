package rewrite

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/phrasemill/phrasemill/internal/curate/protect"
	"github.com/phrasemill/phrasemill/internal/lang/thesaurus"
	"github.com/phrasemill/phrasemill/syntax"
)

// text is what the rules work on.
type text struct {
	sentences []sentence
	// lowerCase and upperCase say that the user typed in one case only.
	lowerCase, upperCase bool
	// spelledOut says that contractions are written in full.
	spelledOut bool
}

type sentence struct {
	words []word
	// mark ends it, and is empty if the user typed none.
	mark    string
	capital bool
}

// word is a token, or all the tokens of a protected span.
type word struct {
	// text is as written, but for a capital that only starts the sentence. form is in lower case, and spelled out if
	// the word is half of a contraction.
	text, form string
	lemma, tag string
	// joined means that no space comes before it.
	joined bool
	// contraction is the same number, above 0, in both halves of one.
	contraction int
	// No rule matches a word that is fixed by the user, or fresh from another rule. A verbatim word takes no capital.
	fixed, fresh, verbatim bool
	// position is above 0 for a positional placeholder.
	position int
	// opens and closes have a bit for each noun phrase of the tree that starts or ends here. They move with the word.
	opens, closes uint64
	synonyms      []thesaurus.Candidate
}

func (w word) is(forms ...string) bool      { return slices.Contains(forms, w.form) }
func (w word) hasTag(tags ...string) bool   { return slices.Contains(tags, w.tag) }
func (w word) isVerb() bool                 { return strings.HasPrefix(w.tag, "VB") }
func (w word) isNoun() bool                 { return strings.HasPrefix(w.tag, "NN") }
func (w word) hasLemma(some ...string) bool { return slices.Contains(some, w.lemma) }

// at returns an empty word for a place outside the list.
func at(words []word, i int) word {
	if i < 0 || i >= len(words) {
		return word{}
	}
	return words[i]
}

func read(source protect.Text, parsed syntax.Sentence, synonyms [][]thesaurus.Candidate) text {
	tokens := parsed.Tokens
	words := make([]word, len(tokens))
	for i, token := range tokens {
		words[i] = word{text: token.Text, form: strings.ToLower(token.Text), lemma: token.Lemma, tag: token.Tag,
			joined: i > 0 && token.Start == tokens[i-1].End, fixed: protect.IsName(tokens, i), synonyms: synonyms[i]}
		if protect.StartsSentence(tokens, i) && protect.IsCommand(tokens, i) && !words[i].isVerb() {
			words[i].tag, words[i].lemma, words[i].synonyms = "VB", words[i].form, nil
		}
	}
	markNounPhrases(parsed.Tree, words, new(int))
	spellOutContractions(words, firstContraction)
	mendPastTags(words)
	t := text{sentences: cutSentences(cutBareContractions(joinSpans(source, tokens, words)))}
	t.upperCase = source.Plain == strings.ToUpper(source.Plain)
	t.lowerCase = !slices.ContainsFunc(t.sentences, func(s sentence) bool {
		return s.capital || slices.ContainsFunc(s.words, func(w word) bool { return w.text == "I" })
	})
	return t
}

// mendPastTags tells a past tense from a participle by the verb before it. The tagger often confuses them where they are
// spelled alike, and the word that takes their place may have two forms.
func mendPastTags(words []word) {
	verb := word{}
	for i, w := range words {
		tag := w.tag
		if tag == "VBD" && isAuxiliary(verb) && !isAuxiliary(w) && (verb.lemma == "have" || !isSubjectPronoun(words[i-1])) {
			tag = "VBN"
		} else if tag == "VBN" && !isAuxiliary(verb) && isSubjectPronoun(at(words, i-1)) {
			tag = "VBD"
		}
		if tag != w.tag {
			words[i].tag, words[i].synonyms = tag, nil
		}
		if w.isVerb() || w.hasTag(",", ".", "CC", "WDT", "WP", "WRB", "JJ") || w.is("that", "if", "because", "since") {
			verb = w
		}
	}
}

// markNounPhrases returns the number of words under the tree. Phrases beyond the 64th get no bit.
func markNounPhrases(tree *syntax.Tree, words []word, count *int) (length int) {
	if tree.Word != "" {
		return 1
	}
	for _, child := range tree.Children {
		length += markNounPhrases(child, words[length:], count)
	}
	if tree.Label == "NP" && length > 0 {
		words[0].opens |= 1 << *count
		words[length-1].closes |= 1 << *count
		*count++
	}
	return length
}

// joinSpans makes one fixed word of the tokens that each protected span touches.
func joinSpans(source protect.Text, tokens []syntax.Token, words []word) (joined []word) {
	for i := 0; i < len(tokens); i++ {
		w, start, end := words[i], tokens[i].Start, tokens[i].End
		for number, span := range source.Spans {
			if span.End <= start || span.Start >= end {
				continue
			}
			for i+1 < len(tokens) && tokens[i+1].Start < span.End {
				i++
				w.opens, w.closes, w.tag = w.opens|words[i].opens, w.closes|words[i].closes, "NNP"
			}
			start, end = min(start, span.Start), max(tokens[i].End, span.End)
			w.text, w.fixed = source.Written(start, end), true
			if span.Kind != protect.Word {
				w.verbatim, w.form, w.contraction = true, w.text, 0
			}
			if span.Kind == protect.Positional {
				w.position = number + 1
			}
		}
		// The value of a slot is a thing to the rules, even where it is a title such as "Find Me".
		if w.verbatim && !w.hasTag("CD", "PRP$", "DT", "JJ", "NNS") {
			w.tag = "NNP"
		}
		joined = append(joined, w)
	}
	return joined
}

func cutSentences(words []word) (sentences []sentence) {
	for _, w := range words {
		last := len(sentences) - 1
		switch {
		case last >= 0 && !w.fixed && strings.Trim(w.text, ".?!") == "":
			sentences[last].mark += w.text
		case last >= 0 && sentences[last].mark == "":
			sentences[last].words = append(sentences[last].words, w)
		default:
			first, _ := utf8.DecodeRuneInString(strings.TrimPrefix(w.text, "["))
			isName := w.verbatim || w.text == "I" || (w.fixed && strings.HasPrefix(w.tag, "NNP"))
			if w.text == "A" || (!isName && w.text != strings.ToUpper(w.text)) {
				w.text = strings.ToLower(w.text)
			}
			sentences = append(sentences, sentence{words: []word{w}, capital: unicode.IsUpper(first)})
		}
	}
	return sentences
}
