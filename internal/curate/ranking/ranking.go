// Package ranking orders the paraphrases that a model wrote for one source under several shapes.
//
// A model's own scores favour a copy of the source. So a candidate's merit adds its agreement with the others, as in
// minimum Bayes risk decoding, and takes away its likeness to the source and the signs that its meaning has changed.
package ranking

import (
	"cmp"
	"context"
	"slices"

	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/syntax"
)

// Candidate is one output of the model.
type Candidate struct {
	Text  string
	Score float64
	// Shape numbers the conditions that it was made under, which are these.
	Shape    int
	Exemplar string
	Keywords []string
}

// Order returns the numbers of the candidates, best first, without those that are the same sentence as a better one.
// Each shape gives one before any gives a second. Those that borrow a word of their exemplar come after all that do not,
// and a copy of the source comes last.
func Order(ctx context.Context, lang language.Language, source string, candidates []Candidate) ([]int, error) {
	all, err := judge(ctx, lang, source, candidates)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(all, func(a, b evidence) int {
		return cmp.Or(a.tier()-b.tier(), cmp.Compare(b.merit(), a.merit()))
	})
	var order []int
	taken := map[string]bool{}
	for len(all) > 0 {
		// In one round, each shape gives its best new sentence of the best tier that is left.
		var left []evidence
		gave := map[int]bool{}
		for _, e := range all {
			c := candidates[e.number]
			switch fold := syntax.Fold(c.Text); {
			case taken[fold]:
			case gave[c.Shape] || e.tier() > all[0].tier():
				left = append(left, e)
			default:
				taken[fold], gave[c.Shape] = true, true
				order = append(order, e.number)
			}
		}
		all = left
	}
	return order, nil
}

// judge gathers the evidence on each candidate.
func judge(ctx context.Context, lang language.Language, source string, candidates []Candidate) ([]evidence, error) {
	texts := []string{source}
	for _, c := range candidates {
		texts = append(texts, c.Text)
	}
	sentences, err := analyse(ctx, lang, texts)
	if err != nil {
		return nil, err
	}
	grams := make([]ngrams, len(sentences))
	for i, s := range sentences {
		grams[i] = ngramsOf(s.Tokens)
	}
	all := make([]evidence, len(candidates))
	for i, c := range candidates {
		e := evidence{number: i, score: c.Score, isCopy: syntax.Fold(c.Text) == syntax.Fold(source)}
		e.likeness = grams[i+1].overlap(grams[0])
		for _, other := range grams[1:] {
			e.agreement += grams[i+1].overlap(other) / float64(len(candidates))
		}
		e.compareWords(sentences[0], sentences[i+1], lang.Words(c.Exemplar), c.Keywords)
		all[i] = e
	}
	return all, nil
}

// analyse reads no more of a text than the parser takes. A text of nothing but invisible characters stands as "?".
func analyse(ctx context.Context, lang language.Language, texts []string) ([]syntax.Sentence, error) {
	analyser, err := lang.Analyser(nil)
	if err != nil {
		return nil, err
	}
	sentences := make([]syntax.Sentence, len(texts))
	for i, text := range texts {
		text = cmp.Or(syntax.Clean(text), "?")
		tokens := lang.Tokenize(text)
		sentences[i] = syntax.Sentence{Text: text, Tokens: tokens[:min(len(tokens), parse.MaxTokens)]}
	}
	return sentences, analyser.Complete(ctx, sentences)
}
