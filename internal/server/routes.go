package server

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/phrasemill/phrasemill/internal/server/webpage"
)

//go:embed openapi.json
var openAPI []byte

// The labels of the metrics for the page's files and for unknown paths, so that no client adds a series.
const (
	pageLabel    = "page"
	unknownLabel = "unknown"
)

type route struct {
	method string
	label  string // the path if empty
	public bool   // it needs no token
	// serve writes an answer, or writes nothing and returns an error.
	serve func(http.ResponseWriter, *http.Request) error
}

func (s *Server) newRoutes() map[string]route {
	routes := map[string]route{
		"/v1/info":      {method: http.MethodGet, serve: s.info},
		"/metrics":      {method: http.MethodGet, serve: infallible(s.metrics.handler())},
		"/healthz":      {method: http.MethodGet, public: true, serve: s.health},
		"/readyz":       {method: http.MethodGet, public: true, serve: s.readiness},
		"/openapi.json": {method: http.MethodGet, public: true, serve: describe},
	}
	for path, answer := range map[string]answerer{"/v1/exemplars": s.exemplars, "/v1/parse": s.parse, "/v1/paraphrases": s.paraphrases} {
		routes[path] = route{method: http.MethodPost, serve: s.work(answer.single)}
		routes[path+"/batch"] = route{method: http.MethodPost, serve: s.work(answer.batch)}
	}
	for path, file := range webpage.Files() {
		routes[path] = route{method: http.MethodGet, label: pageLabel, public: true, serve: infallible(file)}
	}
	return routes
}

func infallible(h http.Handler) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		h.ServeHTTP(w, r)
		return nil
	}
}

func describe(w http.ResponseWriter, _ *http.Request) error {
	writeBytes(w, http.StatusOK, openAPI)
	return nil
}

// recorder notes the status of an answer.
type recorder struct {
	http.ResponseWriter
	status int
}

func (r *recorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

// handler finds a request's route, and writes its error, metrics and line of the log.
func (s *Server) handler(loopback bool) http.HandlerFunc {
	return func(plain http.ResponseWriter, r *http.Request) {
		start, w := time.Now(), &recorder{plain, http.StatusOK}
		w.Header().Set("X-Content-Type-Options", "nosniff")
		route, known := s.routes[r.URL.Path]
		if !known {
			route.label, route.public = unknownLabel, true
		} else if route.label == "" {
			route.label = r.URL.Path
		}
		err := s.config.Access.check(r, loopback, route.public)
		if err == nil {
			err = guarded(s.config.Log, func() error { return route.dispatch(w, r) })
		}
		var p *problem
		if err != nil {
			p = explain(r.Context(), err)
			p.write(w)
		}
		took := time.Since(start)
		s.metrics.observe(route.label, w.status, took)
		s.logRequest(r, route.label, w, took, p)
	}
}

func (rt route) dispatch(w http.ResponseWriter, r *http.Request) error {
	switch {
	case rt.serve == nil:
		return refuse(http.StatusNotFound, "not_found", "there is no route %.100q; /openapi.json lists them", r.URL.Path)
	case r.Method == rt.method, r.Method == http.MethodHead && rt.method == http.MethodGet:
		return rt.serve(w, r)
	case rt.method == http.MethodGet:
		w.Header().Set("Allow", "GET, HEAD")
	default:
		w.Header().Set("Allow", rt.method)
	}
	return refuse(http.StatusMethodNotAllowed, "wrong_method", "%s takes %s, not %.20s", r.URL.Path, rt.method, r.Method)
}

// guarded makes an error of a panic, which would else drop a connection, or in the batcher end the process.
func guarded(log *slog.Logger, f func() error) (err error) {
	defer func() {
		if v := recover(); v != nil {
			log.Error("panic", "value", fmt.Sprint(v), "stack", string(debug.Stack()))
			err = fmt.Errorf("a bug in phrasemill: %v", v)
		}
	}()
	return f()
}

func (p *problem) write(w http.ResponseWriter) {
	switch p.status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Bearer realm="phrasemill"`)
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	}
	// Two strings always encode.
	_ = writeJSON(w, p.status, p)
}

// writeJSON writes the bytes that --json prints.
func writeJSON(w http.ResponseWriter, status int, v any) error {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	writeBytes(w, status, body.Bytes())
	return nil
}

func writeBytes(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	// A client that has gone can be told nothing.
	_, _ = w.Write(body)
}
