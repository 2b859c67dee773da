package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/phrasemill/phrasemill/generate"
	"github.com/phrasemill/phrasemill/pipeline"
	"github.com/phrasemill/phrasemill/syntax"
)

const pairs = `How can I learn to play the piano?	What is the best way to study piano?
Why is the sky blue?	What makes the sky look blue?
Where can I buy a cheap bicycle?	Which shops sell inexpensive bikes?
Can dogs eat grapes?	Are grapes safe for a dog?
She buys bread every morning.	Each morning she picks up a loaf.
The meeting was moved to Friday.	They postponed the meeting until Friday.
Heavy rain closed the mountain road.	The mountain road was shut by a storm.
`

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// publish prepares the pairs and more into dir, and returns the build's ID.
func publish(t testing.TB, dir, more string) string {
	t.Helper()
	config := pipeline.DefaultConfig()
	config.Train, config.Output, config.Stdin = []string{"-"}, dir, strings.NewReader(pairs+more)
	result, err := pipeline.Prepare(t.Context(), config)
	check(t, err)
	return result.Manifest.ID
}

func newIndex(t testing.TB, more string) string {
	dir := t.TempDir()
	publish(t, dir, more)
	return dir
}

// numbered returns a pair that tells one build from another.
func numbered(n int) string {
	return fmt.Sprintf("The marker shows %d today.\tNumber %d is on display.\n", n, n)
}

// link makes a build current, as publishing does.
func link(t testing.TB, dir, id string) {
	t.Helper()
	check(t, os.Symlink(filepath.Join("builds", id), filepath.Join(dir, "next")))
	check(t, os.Rename(filepath.Join(dir, "next"), filepath.Join(dir, "current")))
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain until " + what)
		}
	}
}

// echo is a model that repeats its input. The sources "refuse", "fail" and "panic" do just that.
type echo struct {
	info    generate.Info
	started chan []generate.Request // if not nil, it gets each call
	proceed chan struct{}           // if not nil, a call waits for this, or until all its requests are cancelled
}

func newEcho() *echo {
	return &echo{info: generate.Info{Architecture: "echo", Keywords: "tfidf", Syntax: "exemplar"}}
}

func heldEcho() *echo {
	e := newEcho()
	e.started, e.proceed = make(chan []generate.Request, 100), make(chan struct{})
	return e
}

func (e *echo) Info() generate.Info { return e.info }

func (e *echo) Generate(_ context.Context, requests []generate.Request) ([]generate.Result, error) {
	if e.started != nil {
		e.started <- requests
	}
	results := make([]generate.Result, len(requests))
	for i, r := range requests {
		if e.proceed != nil {
			select {
			case <-e.proceed:
			case <-r.Cancel:
			}
		}
		select {
		case <-r.Cancel:
			results[i].Err = context.Canceled
			continue
		default:
		}
		switch r.Source {
		case "refuse":
			results[i].Err = fmt.Errorf("%w: the model refuses it", generate.ErrRequest)
		case "fail":
			return nil, errors.New("out of memory")
		case "panic":
			panic("a slip")
		default:
			text := syntax.Clean(strings.Join(append([]string{r.Source, r.Exemplar}, r.Keywords...), " "))
			results[i].Paraphrases = []generate.Paraphrase{{Text: text, Score: -1, Exemplar: r.Exemplar, Keywords: r.Keywords}}
		}
	}
	return results, nil
}

type logBuffer struct {
	sync.Mutex
	bytes.Buffer
}

func (l *logBuffer) Write(line []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.Buffer.Write(line)
}

func (l *logBuffer) String() string {
	l.Lock()
	defer l.Unlock()
	return l.Buffer.String()
}

// running is a server on a loopback port.
type running struct {
	*Server
	t       *testing.T
	address string
	client  *http.Client
	log     logBuffer
	signal  func()       // starts the shutdown
	wait    func() error // for Serve and Close
}

func start(t *testing.T, config Config) *running {
	t.Helper()
	r := &running{t: t, client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 100}}}
	if config.Log == nil {
		config.Log = slog.New(slog.NewJSONHandler(&r.log, nil))
	}
	var err error
	r.Server, err = Open(t.Context(), config)
	check(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error, 1)
	go func() { served <- errors.Join(r.Serve(ctx, listener), r.Close()) }()
	r.address, r.signal, r.wait = listener.Addr().String(), cancel, sync.OnceValue(func() error { return <-served })
	t.Cleanup(func() {
		r.client.CloseIdleConnections()
		_ = r.wait()
	})
	return r
}

// answer is a response. Its status is 0 if there was none.
type answer struct {
	status int
	header http.Header
	body   string
}

// send holds each exchange against the OpenAPI description. headers are names and values by turns.
func (r *running) send(ctx context.Context, method, path, body string, headers ...string) answer {
	r.t.Helper()
	request, err := http.NewRequestWithContext(ctx, method, "http://"+r.address+path, strings.NewReader(body))
	if err != nil {
		return answer{body: err.Error()}
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	a := readAnswer(r.client.Do(request))
	if a.status != 0 {
		conform(r.t, request, body, a)
	}
	return a
}

func readAnswer(response *http.Response, err error) answer {
	if err != nil {
		return answer{body: err.Error()}
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return answer{body: err.Error()}
	}
	return answer{response.StatusCode, response.Header, string(body)}
}

func (r *running) get(path string, headers ...string) answer {
	r.t.Helper()
	return r.send(r.t.Context(), http.MethodGet, path, "", headers...)
}

func (r *running) post(path, body string, headers ...string) answer {
	r.t.Helper()
	return r.send(r.t.Context(), http.MethodPost, path, body, headers...)
}

// want fails unless the answer has the status, and its body each of the texts.
func (a answer) want(t testing.TB, status int, texts ...string) answer {
	t.Helper()
	if a.status != status {
		t.Errorf("status %d, want %d: %.300s", a.status, status, a.body)
	}
	for _, text := range texts {
		if !strings.Contains(a.body, text) {
			t.Errorf("the answer lacks %q: %.300s", text, a.body)
		}
	}
	return a
}

func into[T any](t testing.TB, a answer) (v T) {
	t.Helper()
	check(t, json.Unmarshal([]byte(a.want(t, http.StatusOK).body), &v))
	return v
}

func batchOf(requests ...string) string { return `{"requests":[` + strings.Join(requests, ",") + `]}` }
