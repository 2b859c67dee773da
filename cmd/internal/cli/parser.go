package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/parse/corenlp"
	"github.com/phrasemill/phrasemill/parse/english"
)

// ParserFlags choose the parser of a command.
type ParserFlags struct {
	kind, model string
	server      corenlp.Config
}

// AddParserFlags adds the flags that choose a parser to cmd, and returns what they fill in.
func AddParserFlags(cmd *cobra.Command) *ParserFlags {
	var f ParserFlags
	flags := cmd.Flags()
	flags.StringVar(&f.kind, "parser", "native", "`kind` of parser: native, or corenlp for the server at --corenlp-url")
	flags.StringVar(&f.model, "parser-model", "", "a `FILE` from 'parser train', in place of the embedded model")
	flags.StringVar(&f.server.URL, "corenlp-url", "", "`URL` of your CoreNLP server")
	flags.StringVar(&f.server.Model, "corenlp-model", "",
		"`path` of a parser model on that server (default: the server's own)")
	flags.DurationVar(&f.server.Timeout, "corenlp-timeout", corenlp.DefaultTimeout,
		"limit on one request to that server")
	return &f
}

// Named reports whether the flags ask for anything but the language's own parser.
func (f *ParserFlags) Named() bool {
	return f.kind != "native" || f.model != "" || f.server.URL != "" || f.server.Model != ""
}

// OpenIfNamed opens the parser that the flags name. It returns nil if they name none, so that the language decides.
func (f *ParserFlags) OpenIfNamed(ctx context.Context) (parse.Parser, error) {
	if !f.Named() {
		return nil, nil
	}
	return f.Open(ctx)
}

// Open returns the parser that the flags name, which by default is the embedded English one.
func (f *ParserFlags) Open(ctx context.Context) (parse.Parser, error) {
	switch {
	case f.kind == "corenlp" && f.model != "":
		return nil, fault.Inputf("--parser-model is for the native parser; CoreNLP takes --corenlp-model")
	case f.kind == "corenlp" && f.server.URL == "":
		return nil, fault.Inputf(
			"--parser corenlp needs the server's address, such as --corenlp-url http://127.0.0.1:9000")
	case f.kind == "corenlp" && f.server.Timeout < time.Millisecond:
		return nil, fault.Inputf("--corenlp-timeout is %s; it must be 1ms or more", f.server.Timeout)
	case f.kind == "corenlp":
		return corenlp.New(ctx, f.server)
	case f.kind != "native":
		return nil, fault.Inputf("--parser is %q; it takes native or corenlp", f.kind)
	case f.server.URL != "" || f.server.Model != "":
		return nil, fault.Inputf("--corenlp-url and --corenlp-model need --parser corenlp")
	case f.model != "":
		return english.LoadParser(f.model)
	}
	return english.NewParser()
}
