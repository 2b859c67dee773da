package server

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/parse/english"
	"github.com/phrasemill/phrasemill/syntax"
)

type parseRequest struct {
	Sentence string `json:"sentence"`
}

// parseAnswer is what 'phrasemill parse --json' prints.
type parseAnswer struct {
	Tokens    []string `json:"tokens"`
	Tree      string   `json:"tree"`
	POS       string   `json:"pos"`
	LCT       string   `json:"lct"`
	Truncated string   `json:"truncated"`
	Template  string   `json:"template"`
}

func (s *Server) parse(ctx context.Context, _ http.Header, requests []json.RawMessage) ([]reply, error) {
	return s.queries.each(ctx, requests, func(request json.RawMessage) (any, error) {
		var r parseRequest
		switch err := decode(request, &r); {
		case err != nil:
			return nil, err
		case r.Sentence == "":
			return nil, badRequest(`give a "sentence"`)
		case strings.ContainsRune(r.Sentence, 0):
			return nil, badRequest("the sentence holds a NUL character")
		}
		text := syntax.Clean(r.Sentence)
		tokens := english.Tokenize(text)
		if err := parse.CheckLength(len(tokens)); err != nil {
			return nil, badRequest("%v", err)
		}
		words := syntax.Words(tokens)
		trees, err := s.config.Parser.Parse(ctx, [][]string{words})
		if err != nil {
			return nil, err
		}
		tree := trees[0]
		template := syntax.Template(english.Analyse(text, tokens, tree).Tokens)
		return parseAnswer{words, tree.String(), tree.POS(), tree.LCT(), tree.Truncated(), template}, nil
	})
}
