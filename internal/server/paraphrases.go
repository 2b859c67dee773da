package server

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/phrasemill/phrasemill/generate"
)

func (s *Server) paraphrases(ctx context.Context, _ http.Header, requests []json.RawMessage) ([]reply, error) {
	if s.config.Model == nil {
		return nil, errNoModel
	}
	replies := make([]reply, len(requests))
	var usable []generate.Request
	for i, data := range requests {
		var r generate.Request
		if replies[i].err = r.UnmarshalJSON(data); replies[i].err == nil {
			replies[i].err = checkRequest(r)
		}
		if replies[i].err == nil {
			usable = append(usable, r)
		}
	}
	results, err := s.batcher.submit(ctx, usable)
	if err != nil {
		return nil, err
	}
	for i := range replies {
		if replies[i].err == nil {
			replies[i], results = reply{results[0], results[0].Err}, results[1:]
		}
	}
	return replies, nil
}

// checkRequest also keeps one request from holding up the others of its batch for long.
func checkRequest(r generate.Request) error {
	if err := r.Check(); err != nil {
		return err
	}
	if n := max(r.N, r.KeywordGroups); n*r.Beam > maxHypotheses {
		return badRequest("n or keyword_groups is %d and beam is %d; their product must be at most the limit of %d", n, r.Beam, maxHypotheses)
	}
	return nil
}

// runModel returns a result for each request of a batch. The batch holds the build, and not its requests,
// since a cancelled one returns while the model may still be reading the index.
func (s *Server) runModel(requests []generate.Request) []generate.Result {
	if b := s.builds.acquire(); b != nil {
		defer b.users.Done()
		for i := range requests {
			requests[i].Index = b.index
		}
	}
	s.metrics.batches.Observe(float64(len(requests)))
	var results []generate.Result
	err := guarded(s.config.Log, func() (err error) {
		// Each request has its own Cancel.
		results, err = s.config.Model.Generate(context.Background(), requests)
		return err
	})
	switch {
	case err == nil:
		return results
	case len(requests) == 1:
		return []generate.Result{{Err: err}}
	}
	// One request may have brought down the call, or all of them together. Halving spares the others.
	half := len(requests) / 2
	return append(s.runModel(requests[:half]), s.runModel(requests[half:])...)
}
