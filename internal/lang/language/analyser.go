package language

import (
	"context"
	"fmt"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/parse/chinese"
	"github.com/phrasemill/phrasemill/parse/english"
	"github.com/phrasemill/phrasemill/syntax"
)

const corenlpURLSetting = fault.Setting("corenlp.Config.URL")

// Analyser analyses sentences as the pipeline does. It is safe for concurrent use.
type Analyser struct {
	Language
	parser parse.Parser // nil where sentences get no trees
}

// Analyser returns the language's analyser. With a nil parser English has the embedded one, and Chinese
// has tags but no trees. For Chinese the embedded English parser counts as nil.
func (l Language) Analyser(parser parse.Parser) (*Analyser, error) {
	if err := l.Check(); err != nil {
		return nil, err
	}
	// English with a parser, and Chinese without one, have no need of the embedded parser.
	if (l != Chinese && parser != nil) || (l == Chinese && parser == nil) {
		return &Analyser{l, parser}, nil
	}
	embedded, err := english.NewParser()
	switch {
	case err != nil:
		return nil, err
	case parser == nil:
		parser = embedded
	case parser.Fingerprint() == embedded.Fingerprint():
		parser = nil
	}
	return &Analyser{l, parser}, nil
}

// CheckParser refuses an English parser for Chinese, which would give trees that mean nothing. Only the Penn
// Treebank tags a full stop as itself.
func (a *Analyser) CheckParser(ctx context.Context) error {
	if a.Language != Chinese || a.parser == nil {
		return nil
	}
	probe, err := a.Analyse(ctx, "我们 喜欢 音乐 .")
	if err == nil && strings.HasSuffix(syntax.POS(probe[0].Tokens), " .") {
		return fault.Inputf("the text is Chinese, and the parser gives English tags: give CoreNLP its Chinese models "+
			"and end %s with ?pipelineLanguage=zh, or do without a parser", corenlpURLSetting)
	}
	return err
}

// HasTrees reports whether sentences get trees.
func (a *Analyser) HasTrees() bool { return a.parser != nil }

// Fingerprint is what a manifest and an index record as their parser.
func (a *Analyser) Fingerprint() string {
	switch {
	case a.Language != Chinese:
		return a.parser.Fingerprint()
	case a.parser == nil:
		return chinese.Fingerprint()
	}
	return chinese.Fingerprint() + "+" + a.parser.Fingerprint()
}

// Analyse cleans, cuts and analyses raw texts. One without tokens, or with too many, is an error of the
// input; to find which beforehand, give parse.CheckLength the length of Tokenize.
func (a *Analyser) Analyse(ctx context.Context, texts ...string) ([]syntax.Sentence, error) {
	sentences := make([]syntax.Sentence, len(texts))
	for i, text := range texts {
		text = syntax.Clean(text)
		sentences[i] = syntax.Sentence{Text: text, Tokens: a.Tokenize(text)}
	}
	if err := a.Complete(ctx, sentences); err != nil {
		return nil, err
	}
	return sentences, nil
}

// Complete analyses, in place, sentences that have their text and tokens.
func (a *Analyser) Complete(ctx context.Context, sentences []syntax.Sentence) error {
	for _, s := range sentences {
		if err := parse.CheckLength(len(s.Tokens)); err != nil {
			return fault.Inputf("%w", err)
		}
	}
	trees, err := a.trees(ctx, sentences)
	if err != nil {
		return err
	}
	for i, s := range sentences {
		sentences[i] = a.Annotate(s.Text, s.Tokens, trees[i])
	}
	return nil
}

func (a *Analyser) trees(ctx context.Context, sentences []syntax.Sentence) ([]*syntax.Tree, error) {
	if a.parser == nil || len(sentences) == 0 {
		return make([]*syntax.Tree, len(sentences)), ctx.Err()
	}
	words := make([][]string, len(sentences))
	for i, s := range sentences {
		words[i] = syntax.Words(s.Tokens)
	}
	trees, err := a.parser.Parse(ctx, words)
	if err != nil {
		return nil, err
	}
	if len(trees) != len(words) {
		return nil, fmt.Errorf("the parser gave %d trees for %d sentences", len(trees), len(words))
	}
	for i, s := range sentences {
		if trees[i] == nil || len(trees[i].Leaves()) != len(s.Tokens) {
			return nil, fmt.Errorf("the parser's tree for %q does not have its %d words", s.Text, len(s.Tokens))
		}
	}
	return trees, nil
}
