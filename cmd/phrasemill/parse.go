package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/parse/english"
	"github.com/phrasemill/phrasemill/syntax"
)

func init() { commands = append(commands, parseCommand) }

// parsed is a sentence with a tree. Its methods are its views.
type parsed struct {
	words []string
	tree  *syntax.Tree
}

var views = map[string]func(parsed) string{
	"tree":      func(p parsed) string { return p.tree.String() },
	"pos":       func(p parsed) string { return p.tree.POS() },
	"lct":       func(p parsed) string { return p.tree.LCT() },
	"truncated": func(p parsed) string { return p.tree.Truncated() },
	"template":  parsed.template,
}

func (p parsed) template() string {
	tokens := make([]syntax.Token, len(p.words))
	for i, leaf := range p.tree.Leaves() {
		tokens[i] = syntax.Token{Text: p.words[i], Tag: leaf.Label}
	}
	return syntax.Template(tokens)
}

func (p parsed) allViews() any {
	return struct {
		Tokens    []string `json:"tokens"`
		Tree      string   `json:"tree"`
		POS       string   `json:"pos"`
		LCT       string   `json:"lct"`
		Truncated string   `json:"truncated"`
		Template  string   `json:"template"`
	}{p.words, p.tree.String(), p.tree.POS(), p.tree.LCT(), p.tree.Truncated(), p.template()}
}

type parseFlags struct {
	parser    *parserFlags
	view      string
	tokenized bool
}

func parseCommand() *cobra.Command {
	var flags parseFlags
	cmd := &cobra.Command{
		Use:   "parse [FILE]",
		Short: "Print the constituency tree of each line, or a view of it",
		Long: fmt.Sprintf(`Read one sentence a line from FILE or standard input, and write exactly one line for each, in order.
An empty line, or one of over %d tokens, gets an empty line. --json prints the tokens and all views.`, parse.MaxTokens),
		Example: `  echo 'She reads a book.' | phrasemill parse
  phrasemill parse sentences.txt --view truncated
  phrasemill parse tokenised.txt --tokenized --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: flags.run,
	}
	flags.parser = addParserFlags(cmd)
	cmd.Flags().StringVar(&flags.view, "view", "tree", "tree, pos, lct, truncated or template")
	cmd.Flags().BoolVar(&flags.tokenized, "tokenized", false, "take white space as the only token boundary")
	return cmd
}

func (f *parseFlags) run(cmd *cobra.Command, args []string) error {
	if views[f.view] == nil {
		return fault.Inputf("unknown view %q: choose tree, pos, lct, truncated or template", f.view)
	}
	in, name := cmd.InOrStdin(), "standard input"
	if len(args) == 1 && args[0] != "-" {
		file, err := os.Open(args[0])
		if err != nil {
			return fault.Inputf("%w (parse takes a file; pipe a sentence to it)", err)
		}
		defer func() { _ = file.Close() }()
		in, name = file, args[0]
	}
	parser, err := f.parser.open(cmd.Context())
	if err != nil {
		return err
	}
	asJSON := wantsJSON(cmd)
	return answerLines(cmd, in, name, func(ctx context.Context, lines []string) ([]reply, error) {
		return f.answer(ctx, parser, lines, asJSON)
	})
}

func (f *parseFlags) answer(ctx context.Context, parser parse.Parser, lines []string, asJSON bool) ([]reply, error) {
	replies := make([]reply, len(lines))
	var sentences [][]string
	var places []int
	for i, line := range lines {
		words := f.words(syntax.Clean(line))
		if replies[i].err = parse.CheckLength(len(words)); replies[i].err == nil {
			sentences, places = append(sentences, words), append(places, i)
		}
	}
	trees, err := parser.Parse(ctx, sentences)
	if err != nil {
		return nil, err
	}
	for k, i := range places {
		if p := (parsed{sentences[k], trees[k]}); asJSON {
			replies[i].json = p.allViews()
		} else {
			replies[i].text = views[f.view](p)
		}
	}
	return replies, nil
}

func (f *parseFlags) words(text string) []string {
	if f.tokenized {
		return strings.Fields(text)
	}
	return syntax.Words(english.Tokenize(text))
}
