package generate

import (
	"context"
	"strings"

	"github.com/phrasemill/phrasemill/internal/lang/textstyle"
	"github.com/phrasemill/phrasemill/internal/lang/thesaurus"
	"github.com/phrasemill/phrasemill/internal/model/decode"
	"github.com/phrasemill/phrasemill/internal/model/feed"
	"github.com/phrasemill/phrasemill/internal/model/rerank"
	"github.com/phrasemill/phrasemill/internal/model/seq2seq"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/syntax"
)

// Attention shows how a KEPN model used the synonyms of the source in one paraphrase.
type Attention struct {
	// Source holds the words of the source.
	Source []string `json:"source"`
	// Labels says of each of those whether the model takes it to have a synonym. It is nil for a model
	// that was trained without labelling.
	Labels []bool `json:"labels,omitempty"`
	// Synonyms[j] is a synonym of Source[Positions[j]]. Those with a word that the model's vocabulary
	// lacks are left out.
	Synonyms  []string `json:"synonyms"`
	Positions []int    `json:"positions"`
	// Weights[i][j] is the share of attention on Synonyms[j] as the model wrote Output[i].
	Output  []string    `json:"output"`
	Weights [][]float32 `json:"weights"`
}

// wordInput is a source as a model of whole words reads it.
type wordInput struct {
	row shard.Row
	feed.Example
}

// readWords gives each task its wording, as prepare and train would.
func (m *Model) readWords(ctx context.Context, tasks []*task) error {
	if !m.vocabulary.HasWords() {
		return nil
	}
	var raw []*task
	var sentences []syntax.Sentence
	for _, t := range tasks {
		if t.Row != nil {
			t.words = &wordInput{row: *t.Row}
			continue
		}
		text := t.style.Fit(t.Source)
		tokens := m.recipe.Language.Tokenize(text)
		if err := parse.CheckLength(len(tokens)); err != nil {
			t.result.Err = refuse("the source: %w", err)
			continue
		}
		raw = append(raw, t)
		sentences = append(sentences, syntax.Sentence{Text: text, Tokens: tokens})
	}
	found, err := m.findSynonyms(ctx, sentences)
	if err != nil {
		return err
	}
	for i, t := range raw {
		t.words = &wordInput{row: shard.Row{SourceTokens: syntax.Words(sentences[i].Tokens),
			Synonyms: found[i].Synonyms, SynonymPositions: found[i].Positions, SynonymLabels: found[i].Labels}}
	}
	for _, t := range tasks {
		if t.words == nil {
			continue
		}
		t.words.row.TargetTokens = nil
		t.words.Example, err = feed.Task{Vocabulary: m.vocabulary}.Example(&t.words.row, nil)
		if err != nil {
			t.result.Err = refuse("%w", err)
		}
	}
	return nil
}

// findSynonyms analyses sentences that have their tokens, and gives them the synonyms that the model's build would have.
func (m *Model) findSynonyms(ctx context.Context, sentences []syntax.Sentence) ([]thesaurus.Pairs, error) {
	if m.thesaurus != nil {
		if err := m.analyser.Complete(ctx, sentences); err != nil {
			return nil, err
		}
	}
	weighed := make([]rerank.Sentence, len(sentences))
	for i, s := range sentences {
		weighed[i] = rerank.Sentence{Tokens: s.Tokens, Candidates: thesaurus.Candidates(m.thesaurus, s.Tokens)}
	}
	if m.reranker != nil {
		if err := m.reranker.Rerank(ctx, weighed); err != nil {
			return nil, err
		}
	}
	found := make([]thesaurus.Pairs, len(sentences))
	for i, s := range weighed {
		found[i] = thesaurus.Deal(s.Candidates, s.Tokens, m.recipe.MaxSynonyms)
	}
	return found, nil
}

// text returns an output as the user would write it.
func (m *Model) text(t *task, output decode.Output, keywords []string) string {
	if t.words == nil {
		return t.style.Restore(m.vocabulary.Decode(output.Tokens), t.Source, keywords)
	}
	text := m.vocabulary.DecodeWith(t.words.Copies, output.Tokens)
	unknown := m.vocabulary.Token(m.vocabulary.Unknown())
	if !m.vocabulary.HasSlots() && !m.recipe.HasPaperPreset() {
		text = fillUnknown(text, unknown, t.words.Unknown)
	}
	if m.opts.Verbatim {
		return t.style.Restore(text, t.Source, keywords)
	}
	// Words are in lower case and stand apart, however the corpus was written.
	text = textstyle.Style{Lower: true, Tokenised: true}.Restore(text, t.Source, keywords)
	return strings.ReplaceAll(text, unknown[:1]+strings.ToUpper(unknown[1:2])+unknown[2:], unknown)
}

// fillUnknown puts the source's unknown words, in their order, in the place of the unknown token, and drops the rest of those
// tokens. The first release's models need it, since they cannot copy.
func fillUnknown(text, token string, unknown []string) string {
	var words []string
	for word := range strings.FieldsSeq(text) {
		switch {
		case word != token:
			words = append(words, word)
		case len(unknown) > 0:
			words, unknown = append(words, strings.ToLower(unknown[0])), unknown[1:]
		}
	}
	return strings.Join(words, " ")
}

// attend fills in the attention of the paraphrases that ask for it.
func (m *Model) attend(ctx context.Context, tasks []*task) error {
	for _, t := range tasks {
		for i := 0; t.Attention && i < len(t.outputs); i++ {
			pair := seq2seq.Pair{Source: t.words.Source, Synonyms: t.words.Synonyms, Labels: t.outputs[i].Tokens}
			found, err := m.inspector.Inspect(ctx, pair)
			if err != nil {
				return err
			}
			row := &t.words.row
			a := &Attention{Source: row.SourceTokens, Labels: found.Replaceable, Weights: found.Attention}
			a.Synonyms, a.Positions = []string{}, []int{} // JSON then has empty lists in place of null.
			for _, j := range t.words.Kept {
				a.Synonyms = append(a.Synonyms, row.Synonyms[j])
				a.Positions = append(a.Positions, int(row.SynonymPositions[j]))
			}
			for _, id := range pair.Labels {
				a.Output = append(a.Output, m.vocabulary.TokenWith(t.words.Copies, id))
			}
			t.result.Paraphrases[i].Attention = a
		}
	}
	return nil
}
