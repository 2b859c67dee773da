package conditions

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/syntax"
)

// commonWords is how many of the training split's commonest words a masked exemplar keeps.
const commonWords = 100

// CommonWords returns the commonest tokens of the rows' sources and targets, in lower case and commonest first.
func CommonWords(rows iter.Seq2[shard.Row, error]) ([]string, error) {
	counts := map[string]int{}
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		for _, token := range slices.Concat(row.SourceTokens, row.TargetTokens) {
			// A row's strings share the memory of all rows near it.
			counts[strings.Clone(strings.ToLower(token))]++
		}
	}
	words := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], strings.Compare(a, b))
	})
	return words[:min(len(words), commonWords)], nil
}

// Masker hides the words of an exemplar that a model must not borrow. A row does not hold its exemplar's tags, so they
// always come from the embedded tagger, whatever parser made the build.
type Masker struct {
	analyser *language.Analyser
	common   []string
}

// WithMasker returns the set, with what it needs to render masked exemplars of a language if it has them.
func (s Set) WithMasker(lang language.Language, common []string) (Set, error) {
	if s.Syntax != ExemplarMasked {
		return s, nil
	}
	analyser, err := lang.Analyser(nil)
	s.Masker = &Masker{analyser, common}
	return s, err
}

// addMasked adds an exemplar with a tag in place of each hidden word. The rest keeps its spacing.
func (in *Input) addMasked(m *Masker, exemplar, source string) error {
	if exemplar == "" {
		in.addReserved(None)
		return nil
	}
	// One sentence takes the embedded tagger too little time to be worth cancelling.
	analysed, err := m.analyser.Analyse(context.Background(), exemplar)
	if err != nil {
		return err
	}
	text, done := analysed[0].Text, 0
	addUpTo := func(end int) {
		if kept := strings.TrimSpace(text[done:end]); kept != "" {
			in.text(kept)
		}
	}
	sourceWords := m.analyser.Words(source)
	for _, token := range analysed[0].Tokens {
		if m.hides(token, sourceWords) {
			addUpTo(token.Start)
			in.addReserved(Tag(maskTag(m.analyser.Language, token)))
			done = token.End
		}
	}
	addUpTo(len(text))
	return nil
}

func (m *Masker) hides(token syntax.Token, sourceWords []string) bool {
	isToken := func(word string) bool { return strings.EqualFold(word, token.Text) }
	return !token.Stop && token.Class != syntax.Punctuation &&
		!slices.ContainsFunc(m.common, isToken) && !slices.ContainsFunc(sourceWords, isToken)
}

// classTags stand for the tags of Chinese, which are too many and too rare to reserve a token for each.
var classTags = map[syntax.Class]string{
	syntax.Noun: "NN", syntax.Verb: "VB", syntax.Adjective: "JJ", syntax.Adverb: "RB", syntax.Name: "NNP",
	syntax.Number: "CD",
}

// maskTag returns one of PennTags.
func maskTag(lang language.Language, token syntax.Token) string {
	if lang != language.Chinese && slices.Contains(PennTags, token.Tag) {
		return token.Tag
	}
	return cmp.Or(classTags[token.Class], "FW")
}
