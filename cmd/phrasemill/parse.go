package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/cmd/internal/cli"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/syntax"
)

// views gives the text of each value of --view.
var views = map[string]func(syntax.Sentence) string{
	"tree":      func(s syntax.Sentence) string { return s.Tree.String() },
	"pos":       func(s syntax.Sentence) string { return syntax.POS(s.Tokens) },
	"lct":       func(s syntax.Sentence) string { return s.Tree.LCT() },
	"truncated": func(s syntax.Sentence) string { return s.Tree.Truncated() },
	"template":  func(s syntax.Sentence) string { return syntax.Template(s.Tokens) },
	"tokens":    func(s syntax.Sentence) string { return strings.Join(syntax.Words(s.Tokens), " ") },
}

type parseFlags struct {
	parser     *cli.ParserFlags
	view, lang string
	tokenized  bool
}

const parseHelp = `Read one sentence a line from FILE or standard input, and write exactly one line for each, in order.
An empty line, or one of over %d tokens, gets an empty line. --json prints the tokens and all views.

Chinese gets words and tags, and trees only with --parser corenlp. Without trees the default view is pos.`

func parseCommand() *cobra.Command {
	var flags parseFlags
	cmd := &cobra.Command{
		Use:   "parse [FILE]",
		Short: "Print the constituency tree of each line, or a view of it",
		Long:  fmt.Sprintf(parseHelp, parse.MaxTokens),
		Example: `  echo 'She reads a book.' | phrasemill parse
  phrasemill parse sentences.txt --view truncated
  phrasemill parse tokenised.txt --tokenized --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: flags.run,
	}
	flags.parser = cli.AddParserFlags(cmd)
	cmd.Flags().StringVar(&flags.view, "view", "", "tree, pos, lct, truncated, template or tokens (default tree)")
	cmd.Flags().StringVar(&flags.lang, "lang", "", "en or zh (default: that of the first line)")
	cmd.Flags().BoolVar(&flags.tokenized, "tokenized", false, "take white space as the only token boundary")
	return cmd
}

func (f *parseFlags) run(cmd *cobra.Command, args []string) error {
	if f.view != "" && views[f.view] == nil {
		return fault.Inputf("unknown view %q: choose tree, pos, lct, truncated, template or tokens", f.view)
	}
	if err := language.Language(f.lang).Check(); err != nil {
		return err
	}
	in := cmd.InOrStdin()
	name := "standard input"
	if len(args) == 1 && args[0] != "-" {
		file, err := os.Open(args[0])
		if err != nil {
			return fault.Inputf("%w (parse takes a file; pipe a sentence to it)", err)
		}
		defer func() { _ = file.Close() }()
		in, name = file, args[0]
	}
	parser, err := f.parser.OpenIfNamed(cmd.Context())
	if err != nil {
		return err
	}
	lang := language.Language(f.lang)
	if lang == "" {
		lang, in = guessByFirstLine(in)
	}
	analyser, err := lang.Analyser(parser)
	if err != nil {
		return err
	}
	if err := cmp.Or(analyser.CheckParser(cmd.Context()), f.chooseView(analyser)); err != nil {
		return err
	}
	asJSON := cli.WantsJSON(cmd)
	return answerLines(cmd, in, name, func(ctx context.Context, lines []string) ([]reply, error) {
		return f.answer(ctx, analyser, lines, asJSON)
	})
}

// guessByFirstLine returns the language of the first line, and a reader that starts at that line again. It reads no
// further, since the next line may wait for the answer to this one.
func guessByFirstLine(in io.Reader) (language.Language, io.Reader) {
	r := bufio.NewReader(in)
	line, err := r.ReadSlice('\n')
	first := string(line)
	if errors.Is(err, io.EOF) {
		return language.Guess(first), strings.NewReader(first)
	}
	return language.Guess(first), io.MultiReader(strings.NewReader(first), r)
}

func (f *parseFlags) chooseView(analyser *language.Analyser) error {
	switch {
	case analyser.HasTrees():
		f.view = cmp.Or(f.view, "tree")
	case f.view == "tree" || f.view == "lct" || f.view == "truncated":
		return fault.Inputf("the text is Chinese, which has trees only with --parser corenlp: choose the view pos, " +
			"template or tokens")
	default:
		f.view = cmp.Or(f.view, "pos")
	}
	return nil
}

func (f *parseFlags) answer(
	ctx context.Context, analyser *language.Analyser, lines []string, asJSON bool,
) ([]reply, error) {
	replies := make([]reply, len(lines))
	tokenize := analyser.Tokenize
	if f.tokenized {
		tokenize = syntax.Fields
	}
	var sentences []syntax.Sentence
	var lineOf []int // It holds the index in lines of each sentence.
	for i, line := range lines {
		text := syntax.Clean(line)
		tokens := tokenize(text)
		replies[i].err = parse.CheckLength(len(tokens))
		if replies[i].err == nil {
			sentences = append(sentences, syntax.Sentence{Text: text, Tokens: tokens})
			lineOf = append(lineOf, i)
		}
	}
	if err := analyser.Complete(ctx, sentences); err != nil {
		return nil, err
	}
	for k, i := range lineOf {
		if asJSON {
			replies[i].json = language.ViewsOf(sentences[k])
		} else {
			replies[i].text = views[f.view](sentences[k])
		}
	}
	return replies, nil
}
