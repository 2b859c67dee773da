package server

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/syntax"
)

type parseRequest struct {
	Sentence string `json:"sentence"`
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
		analyser, err := s.analyserOf(text)
		if err != nil {
			return nil, err
		}
		sentences, err := analyser.Analyse(ctx, text)
		if fault.Status(err) == fault.StatusInput {
			return nil, badRequest("%v", err)
		} else if err != nil {
			return nil, err
		}
		return language.ViewsOf(sentences[0]), nil
	})
}

// analyserOf returns the index's analyser, so that a sentence's keys are those of its queries. Without an
// index the text decides the language.
func (s *Server) analyserOf(text string) (*language.Analyser, error) {
	b := s.builds.acquire()
	if b == nil {
		return language.Guess(text).Analyser(s.config.Parser)
	}
	defer b.users.Done()
	return language.Language(b.index.Language()).AnalyserFor(b.index.Info().Parser, s.config.Parser)
}
