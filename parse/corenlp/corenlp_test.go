package corenlp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/syntax"
)

func TestMain(m *testing.M) {
	firstPause = time.Millisecond
	os.Exit(m.Run())
}

// awkward holds what a server could split, join, drop or respell.
var awkward = [][]string{
	strings.Fields("Is f ( x ) bigger than g(x) ?"),
	strings.Fields("Stop . Go back ."),
	strings.Fields("a well - known , well-known trick"),
	strings.Fields("why is n’t it -lrb- “ still ” -RRB- [ here ] …"),
	strings.Fields("100%25 of a+b &amp; <p> *NL* \\ 1/2"),
	{"😀", "\u200b", "a\x1fb", "\x00", "где", "你好"},
	{strings.Repeat("é", 100_000)},
}

func checkLeaves(t *testing.T, sentences [][]string, trees []*syntax.Tree) {
	t.Helper()
	if len(trees) != len(sentences) {
		t.Fatalf("%d trees for %d sentences", len(trees), len(sentences))
	}
	for i, words := range sentences {
		tree, err := syntax.ParseTree(trees[i].String())
		if err != nil || tree.Label != syntax.Root {
			t.Fatalf("%.200s: %v", trees[i], err)
		}
		if !slices.EqualFunc(tree.Leaves(), words, func(leaf *syntax.Tree, word string) bool { return leaf.Word == syntax.Escape(word) }) {
			t.Errorf("%.200s is not a tree of %.200q", tree, strings.Join(words, " "))
		}
		if lct := tree.LCT(); strings.Contains(lct, "HYPH") || strings.Contains(lct, "NML") {
			t.Errorf("%s is not in the older scheme", lct)
		}
	}
}

// flat answers as a server that puts every line's words under one phrase.
func flat(label string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		text, _ := io.ReadAll(r.Body)
		if len(text) > 100_000 {
			http.Error(w, "Request is too long", http.StatusBadRequest)
			return
		}
		var sentences []answer
		for line := range strings.Lines(string(text)) {
			leaves := ""
			for word := range strings.FieldsSeq(line) {
				tag := "NN"
				if word == "-" {
					tag = "HYPH"
				}
				leaves += fmt.Sprintf(" (%s %s)", tag, syntax.Escape(word))
			}
			sentences = append(sentences, answer{Parse: fmt.Sprintf("(ROOT\n  (%s (NML%s)))", label, leaves)})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"sentences": sentences})
	}
}

func serve(t *testing.T, handler http.HandlerFunc) (address string, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func open(t *testing.T, config Config) *Parser {
	t.Helper()
	p, err := New(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestLeavesAreOurTokensInBatches(t *testing.T) {
	address, requests := serve(t, flat("NP"))
	sentences := slices.Clone(awkward)
	for i := range 300 {
		sentences = append(sentences, strings.Fields(fmt.Sprintf("this is sentence number %d", i)))
	}
	sentences = append(sentences, slices.Repeat([]string{"fox"}, parse.MaxTokens))
	trees, err := open(t, Config{URL: address}).Parse(t.Context(), sentences)
	if err != nil {
		t.Fatal(err)
	}
	checkLeaves(t, sentences, trees)
	if n := requests.Load(); n != 4 {
		t.Errorf("%d requests, want the probe and three batches", n)
	}
}

func TestSettingsReachTheServer(t *testing.T) {
	address, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		q := r.URL.Query()
		got := []string{user, password, r.URL.Path, q.Get("parse.model"), q.Get("pos.model"), q.Get("timeout"), q.Get("ssplit.eolonly")}
		if want := []string{"ann", "secret", "/nlp", "sr&.gz", "caseless", "90000", "true"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		flat("NP")(w, r)
	})
	address = strings.Replace(address, "//", "//ann:secret@", 1) + "/nlp?pos.model=caseless&ssplit.eolonly=false"
	open(t, Config{URL: address, Model: "sr&.gz", Timeout: 90 * time.Second})
}

func TestFingerprintFollowsTreesAndModelButNotAddress(t *testing.T) {
	first, _ := serve(t, flat("NP"))
	second, _ := serve(t, flat("NP"))
	other, _ := serve(t, flat("S"))
	base := open(t, Config{URL: first}).Fingerprint()
	if got := open(t, Config{URL: second, Timeout: time.Hour}).Fingerprint(); got != base {
		t.Errorf("a like server has %s, want %s", got, base)
	}
	for _, config := range []Config{{URL: other}, {URL: first, Model: "sr"}, {URL: first + "?pos.model=x"}} {
		if open(t, config).Fingerprint() == base {
			t.Errorf("%+v has the same fingerprint", config)
		}
	}
}

func TestPassingFaultsAreRetried(t *testing.T) {
	var n atomic.Int32
	address, requests := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch n.Add(1) {
		case 1:
			http.Error(w, "busy", http.StatusServiceUnavailable)
		case 2:
			panic(http.ErrAbortHandler)
		case 3:
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, `{"sentences": [`)
		default:
			flat("NP")(w, r)
		}
	})
	if open(t, Config{URL: address}); requests.Load() != 4 {
		t.Errorf("%d requests, want 4", requests.Load())
	}
}

func TestFaultsAreNamed(t *testing.T) {
	say := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}
	}
	each := func(sentence string) http.HandlerFunc {
		return say(200, `{"sentences": [`+strings.Repeat(sentence+",", len(probes)-1)+sentence+`]}`)
	}
	for _, c := range []struct {
		handler  http.HandlerFunc
		want     string
		requests int32
	}{
		{say(500, "Unable to open the model"), `after 4 attempts: status 500: "Unable to open the model"`, attempts},
		{say(401, "who?"), "status 401", 1},
		{say(307, ""), "status 307", 1},
		{say(200, "<html>"), `not CoreNLP's JSON, and starts "<html>"`, 1},
		{say(200, `{"sentences": [{}]}`), "6 sentences were sent and 1 came back", 1},
		{each(`{}`), `the tree for "i saw her duck`, 1},
		{each(`{"parse": "(ROOT (NN duck))"}`), "1 words instead of 11", 1},
	} {
		address, requests := serve(t, c.handler)
		_, err := New(t.Context(), Config{URL: strings.Replace(address, "//", "//ann:secret@", 1)})
		if message := fmt.Sprint(err); !strings.Contains(message, c.want) || !strings.Contains(message, address) || strings.Contains(message, "secret") {
			t.Errorf("got %q, want %q with the address and no password", message, c.want)
		}
		if requests.Load() != c.requests {
			t.Errorf("%s: %d requests, want %d", c.want, requests.Load(), c.requests)
		}
	}
}

func TestSilentServer(t *testing.T) {
	silent := func(arrived func()) string {
		address, _ := serve(t, func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			arrived()
			<-r.Context().Done()
		})
		return address
	}
	_, err := New(t.Context(), Config{URL: silent(func() {}), Timeout: 10 * time.Millisecond})
	if !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "after 4 attempts") {
		t.Errorf("with a time-out: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := New(ctx, Config{URL: silent(cancel)}); !errors.Is(err, context.Canceled) {
		t.Errorf("when cancelled: %v", err)
	}
}

func TestWrongUsage(t *testing.T) {
	for _, address := range []string{"", "9000", "http://", "file:///trees", "http://ann:secret@bad host"} {
		if _, _, err := endpoint(Config{URL: address}); fault.Status(err) != fault.StatusInput || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: %v", address, err)
		}
	}
	address, _ := serve(t, flat("NP"))
	for _, words := range [][]string{{}, make([]string, parse.MaxTokens+1)} {
		if _, err := open(t, Config{URL: address}).Parse(t.Context(), [][]string{words}); err == nil {
			t.Errorf("a sentence of %d words was parsed", len(words))
		}
	}
}
