package server

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/sse"
)

// buildHeader names the build that an answer came from.
const buildHeader = "Phrasemill-Build"

type exemplarsRequest struct {
	Sentence   string   `json:"sentence"`
	Tree       string   `json:"tree"`
	K          int      `json:"k"`
	PerKey     int      `json:"per_key"`
	By         string   `json:"by"`
	Match      string   `json:"match"`
	MaxOverlap *float64 `json:"max_overlap"`
}

func readQuery(data []byte) (q index.Query, err error) {
	r := exemplarsRequest{K: index.DefaultK, PerKey: 1, By: sse.Truncated.String()}
	switch err := decode(data, &r); {
	case err != nil:
		return q, err
	case cmp.Or(r.Sentence, r.Tree) == "":
		return q, badRequest(`give a "sentence" or a "tree"`)
	case r.K < 1 || r.K > MaxResults:
		return q, badRequest("k is %d; it must be from 1 to the limit of %d", r.K, MaxResults)
	case r.PerKey < 1 || r.PerKey > MaxResults/r.K:
		return q, badRequest("per_key is %d; it must be at least 1, and k times per_key at most the limit of %d",
			r.PerKey, MaxResults)
	}
	by, err := sse.ParseBy(r.By)
	if err != nil {
		return q, badRequest("by: %v", err)
	}
	return index.Query{Sentence: r.Sentence, Tree: r.Tree, By: by, K: r.K, PerKey: r.PerKey, Match: r.Match,
		MaxOverlap: r.MaxOverlap}, nil
}

// exemplars answers all the requests of a body from one build.
func (s *Server) exemplars(ctx context.Context, header http.Header, requests []json.RawMessage) ([]reply, error) {
	b := s.builds.acquire()
	if b == nil {
		return nil, errNoIndex
	}
	defer b.users.Done()
	header.Set(buildHeader, b.index.Build())
	return s.queries.each(ctx, requests, func(request json.RawMessage) (any, error) {
		q, err := readQuery(request)
		if err != nil {
			return nil, err
		}
		return b.index.Query(ctx, q)
	})
}
