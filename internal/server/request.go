package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"
)

// reply is the answer to one request of a body, or why it has none.
type reply struct {
	answer any
	err    error
}

// answerer returns a reply for each JSON object, and may set headers. An error fails them all.
type answerer func(ctx context.Context, header http.Header, requests []json.RawMessage) ([]reply, error)

// single is the route that takes one JSON object.
func (s *Server) single(ctx context.Context, a answerer, header http.Header, body []byte) (any, error) {
	if body[0] == '[' {
		return nil, badRequest(`this route takes one JSON object; send several as {"requests": [...]} ` +
			`to the route below it, /batch`)
	}
	replies, err := a(ctx, header, []json.RawMessage{body})
	if err != nil {
		return nil, err
	}
	return replies[0].answer, replies[0].err
}

type batchRequest struct {
	Requests []json.RawMessage `json:"requests"`
}

type batchAnswer struct {
	Responses []any `json:"responses"`
}

// batch is the route that takes several JSON objects.
func (s *Server) batch(ctx context.Context, a answerer, header http.Header, body []byte) (any, error) {
	var batch batchRequest
	switch err := decode(body, &batch); {
	case err != nil:
		return nil, err
	case batch.Requests == nil:
		return nil, badRequest(`a batch needs "requests", a list of objects`)
	case len(batch.Requests) > MaxBatch:
		return nil, refuse(http.StatusRequestEntityTooLarge, "too_large",
			"the batch has %d requests, over the limit of %d", len(batch.Requests), MaxBatch)
	}
	replies, err := a(ctx, header, batch.Requests)
	if err != nil {
		return nil, err
	}
	answer := batchAnswer{make([]any, len(replies))}
	for i, r := range replies {
		answer.Responses[i] = r.answer
		if r.err == nil {
			continue
		}
		p := s.problemOf(ctx, r.err)
		// What is not the request's own fault must show in the status.
		if p.status != http.StatusBadRequest {
			return nil, p
		}
		answer.Responses[i] = p
	}
	return answer, nil
}

// bodyForm is Server.single or Server.batch.
type bodyForm func(ctx context.Context, a answerer, header http.Header, body []byte) (any, error)

// post makes a route that reads a body and answers it in time, and that shutdown waits for.
func (s *Server) post(form bodyForm, a answerer) route {
	late := refuse(http.StatusServiceUnavailable, "timeout",
		"the request was not done within the limit of %v: ask for less, or try again", s.config.Timeout)
	answer := func(w http.ResponseWriter, r *http.Request) (any, error) {
		// The client's time to take the answer starts when there is one. A connection that refuses a
		// deadline is closed already.
		control := http.NewResponseController(w)
		_ = control.SetWriteDeadline(time.Time{})
		defer func() { _ = control.SetWriteDeadline(time.Now().Add(s.config.ClientTimeout)) }()
		body, err := s.readBody(w, r)
		if err != nil {
			return nil, err
		}
		ctx, cancel := context.WithTimeoutCause(r.Context(), s.config.Timeout, late)
		defer cancel()
		result, err := form(ctx, a, w.Header(), body)
		if err != nil {
			return nil, s.problemOf(ctx, err)
		}
		return result, nil
	}
	return route{method: http.MethodPost, serve: func(w http.ResponseWriter, r *http.Request) error {
		if !s.admit() {
			w.Header().Set("Connection", "close")
			return errDraining
		}
		defer s.active.Done()
		result, err := answer(w, r)
		if err != nil {
			return err
		}
		return writeJSON(w, http.StatusOK, result)
	}}
}

// readBody returns text that is not empty. It ignores Content-Type, so that a plain 'curl -d' works.
func (s *Server) readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBodyBytes))
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF")))
	switch _, large := errors.AsType[*http.MaxBytesError](err); {
	case large:
		w.Header().Set("Connection", "close")
		return nil, refuse(http.StatusRequestEntityTooLarge, "too_large", "the body is over the limit of %d bytes",
			MaxBodyBytes)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, refuse(http.StatusRequestTimeout, "slow_client",
			"the request did not arrive within the limit of %v", s.config.ClientTimeout)
	case err != nil:
		return nil, badRequest("reading the body: %v", err)
	case len(body) == 0:
		return nil, badRequest("the body is empty, where a JSON object is needed")
	case !utf8.Valid(body):
		// The JSON decoder would put U+FFFD in its place without a word.
		return nil, badRequest("the body is not UTF-8 text")
	}
	return body, nil
}

// decode reads one JSON object. An unknown field is an error, since a misspelt one would be dropped unnoticed.
func decode(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	switch mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); {
	case ok && mismatch.Field == "":
		return badRequest("it is a JSON %s, where an object is needed", mismatch.Value)
	case ok:
		return badRequest("the field %q takes %s, not a JSON %.40s",
			mismatch.Field, jsonKinds[mismatch.Type.Kind()], mismatch.Value)
	case err != nil:
		return badRequest("reading it as JSON: %.200s", strings.TrimPrefix(err.Error(), "json: "))
	case decoder.InputOffset() < int64(len(data)):
		return badRequest("text follows the JSON object")
	}
	return nil
}

var jsonKinds = map[reflect.Kind]string{
	reflect.String: "a string", reflect.Int: "a whole number", reflect.Float64: "a number",
	reflect.Bool: "true or false", reflect.Slice: "a list", reflect.Struct: "an object", reflect.Uint64: "a whole number",
}
