package chat

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

const hello = `{"choices":[{"message":{"role":"assistant","content":"Hello"}}]}`

func complete(t *testing.T, path string, handler http.HandlerFunc) (string, error) {
	server := httptest.NewServer(handler)
	defer server.Close()
	client, err := New(server.URL+path, "small", "secret\n", nil)
	if err != nil {
		t.Fatal(err)
	}
	return client.Complete(t.Context(), Request{Instruction: "Reword.", Text: `Say "hi"`, MaxTokens: 9, Seed: 7})
}

func TestRequest(t *testing.T) {
	for _, path := range []string{"", "/", "/v1", "/v1/", "/v1/chat/completions"} {
		got, err := complete(t, path, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			const want = `{"model":"small","messages":[{"role":"system","content":"Reword."},{"role":"user","content":"Say \"hi\""}],` +
				`"max_completion_tokens":9,"seed":7}`
			if r.URL.Path != "/v1/chat/completions" || r.Header.Get("Authorization") != "Bearer secret" || string(body) != want {
				t.Errorf("%s got %v and %s", r.URL, r.Header, body)
			}
			_, _ = io.WriteString(w, hello)
		})
		if got != "Hello\n" || err != nil {
			t.Errorf("%q gives %q, %v", path, got, err)
		}
	}
}

func TestACutLineIsLeftOut(t *testing.T) {
	got, err := complete(t, "", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"choices":[{"finish_reason":"length","message":{"content":"Hello\nGood mor"}}]}`)
	})
	if strings.TrimSpace(got) != "Hello" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestItWaitsAsLongAsItIsAsked(t *testing.T) {
	var arrivals []time.Time
	_, err := complete(t, "", func(w http.ResponseWriter, _ *http.Request) {
		if arrivals = append(arrivals, time.Now()); len(arrivals) == 1 {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		_, _ = io.WriteString(w, hello)
	})
	if err != nil || len(arrivals) != 2 || arrivals[1].Sub(arrivals[0]) < time.Second {
		t.Errorf("the requests came at %v: %v", arrivals, err)
	}
}

func TestFailuresThatAreNotTriedAgain(t *testing.T) {
	for status, want := range map[int]string{400: "refused", 401: "OPENAI_API_KEY", 404: "answers 404", 307: "answers 307", 503: "asks to wait"} {
		requests := 0
		_, err := complete(t, "", func(w http.ResponseWriter, _ *http.Request) {
			requests++
			w.Header().Set("Location", "/elsewhere")
			w.Header().Set("Retry-After", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat))
			http.Error(w, "not with secret", status)
		})
		if err == nil || requests != 1 || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") ||
			errors.Is(err, ErrRefused) != (status == 400) {
			t.Errorf("%d: %v after %d requests", status, err, requests)
		}
	}
}
