package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/sse"
	"github.com/phrasemill/phrasemill/syntax"
)

func TestExemplarsAreTheIndexs(t *testing.T) {
	dir := newIndex(t, "")
	s := start(t, Config{Dir: dir})
	x, err := index.Open(dir, index.Options{})
	check(t, err)
	defer func() { check(t, x.Close()) }()
	const sky = "Why is the sky so blue?"
	var bodies []string
	var answers []index.Answer
	for body, q := range map[string]index.Query{
		`{"sentence":"Why is the sky so blue?"}`:                       {Sentence: sky},
		`{"sentence":"Why is the sky so blue?","k":2,"by":"pos"}`:      {Sentence: sky, K: 2, By: sse.POS},
		`{"sentence":"Why is the sky so blue?","max_overlap":1}`:       {Sentence: sky, MaxOverlap: new(1.0)},
		`{"sentence":"Why is the sky so blue?","max_overlap":0}`:       {Sentence: sky, MaxOverlap: new(0.0)},
		`{"sentence":"Why is the sky so blue?","match":"Friday"}`:      {Sentence: sky, Match: "Friday"},
		`{"sentence":"Why is the sky so blue?","match":"+unheard:of"}`: {Sentence: sky, Match: "+unheard:of"},
		`{"tree":"(S (NP) (VP (NP)))","k":3,"per_key":2}`:              {Tree: "(S (NP) (VP (NP)))", K: 3, PerKey: 2},
	} {
		want, err := x.Query(t.Context(), q)
		check(t, err)
		a := s.post("/v1/exemplars", body)
		if got := into[index.Answer](t, a); !reflect.DeepEqual(got, want) || a.header.Get(buildHeader) != x.Build() {
			t.Errorf("%s gives %v from %s, want %v from %s", body, got, a.header.Get(buildHeader), want, x.Build())
		}
		bodies, answers = append(bodies, body), append(answers, want)
	}
	if got := into[struct{ Responses []index.Answer }](t, s.post("/v1/exemplars/batch", batchOf(bodies...))); !reflect.DeepEqual(got.Responses, answers) {
		t.Errorf("the batch gives %v, want %v", got.Responses, answers)
	}
}

func TestUnusableRequestsLeaveTheirBatch(t *testing.T) {
	s := start(t, Config{Dir: newIndex(t, ""), Model: newEcho()})
	for path, good := range map[string]string{"/v1/exemplars": `{"sentence":%q}`, "/v1/parse": `{"sentence":%q}`, "/v1/paraphrases": `{"source":%q}`} {
		first, last := fmt.Sprintf(good, "Dogs bark."), fmt.Sprintf(good, "Why do <b>cats</b> purr?")
		got := into[struct{ Responses []json.RawMessage }](t, s.post(path+"/batch", batchOf(`{"typo":1}`, first, `7`, last))).Responses
		for i, body := range []string{`{"typo":1}`, first, `7`, last} {
			if alone := s.post(path, body).body; string(got[i])+"\n" != alone {
				t.Errorf("%s: %s gives %s in a batch, and %s alone", path, body, got[i], alone)
			}
		}
		s.post(path+"/batch", batchOf()).want(t, 200, `{"responses":[]}`)
	}
	s.post("/v1/paraphrases/batch", batchOf(`{"source":"refuse"}`, `{"source":"fine"}`)).want(t, 200, "the model refuses it", `"text":"fine"`)
}

func TestErrorsNameTheCause(t *testing.T) {
	s := start(t, Config{Dir: newIndex(t, ""), Model: newEcho()})
	nested := func(depth int) string {
		return `{"tree":"` + strings.Repeat("(S ", depth) + strings.Repeat(")", depth) + `"}`
	}
	words := func(n int) string { return `{"sentence":"` + strings.Repeat("fox ", n) + `"}` }
	padded := func(size int) string { return words(1) + strings.Repeat(" ", size-len(words(1))) }
	batch := func(n int) string { return batchOf(slices.Repeat([]string{words(1)}, n)...) }
	for _, c := range []struct {
		path, body string
		status     int
		text       string
	}{
		{"/v1/exemplars", ``, 400, "the body is empty"},
		{"/v1/exemplars", `{`, 400, "unexpected EOF"},
		{"/v1/exemplars", `sentence=hello`, 400, "reading it as JSON"},
		{"/v1/exemplars", `"hello"`, 400, "a JSON string, where an object"},
		{"/v1/exemplars", `null`, 400, `give a \"sentence\"`},
		{"/v1/exemplars", `[{"sentence":"a"}]`, 400, "/batch"},
		{"/v1/exemplars", `{"sentence":"a"} }`, 400, "text follows"},
		{"/v1/exemplars", "{\"sentence\":\"caf\xe9\"}", 400, "not UTF-8"},
		{"/v1/exemplars", "\uFEFF{\"sentence\":\"café\"}\r\n", 200, "results"},
		{"/v1/exemplars", `{"sentense":"a"}`, 400, `unknown field \"sentense\"`},
		{"/v1/exemplars", `{"sentence":" "}`, 400, "no tokens"},
		{"/v1/exemplars", `{"sentence":"a","tree":"(S)"}`, 400, "not both"},
		{"/v1/exemplars", `{"sentence":"a","k":"3"}`, 400, `\"k\" takes a whole number`},
		{"/v1/exemplars", `{"sentence":"a","max_overlap":"x"}`, 400, `\"max_overlap\" takes a number`},
		{"/v1/exemplars", `{"sentence":"a","k":1001}`, 400, "limit of 1000"},
		{"/v1/exemplars", `{"sentence":"a","k":500,"per_key":3}`, 400, "k times per_key"},
		{"/v1/exemplars", `{"sentence":"a","by":"lct"}`, 400, "choose truncated or pos"},
		{"/v1/exemplars", `{"tree":"(S (NP"}`, 400, "closing bracket is missing"},
		{"/v1/exemplars", nested(syntax.MaxDepth), 200, "results"},
		{"/v1/exemplars", nested(syntax.MaxDepth + 1), 400, "deeper than the limit of 1000"},
		{"/v1/exemplars", words(parse.MaxTokens + 1), 400, "limit of 250"},
		{"/v1/parse", words(parse.MaxTokens + 1), 400, "limit of 250"},
		{"/v1/parse", `{}`, 400, `give a \"sentence\"`},
		{"/v1/parse", `{"sentence":"a\u0000b"}`, 400, "NUL"},
		{"/v1/parse", padded(MaxBodyBytes), 200, "tokens"},
		{"/v1/parse", padded(MaxBodyBytes + 1), 413, "limit of 1048576 bytes"},
		{"/v1/parse/batch", batch(MaxBatch), 200, "tokens"},
		{"/v1/parse/batch", batch(MaxBatch + 1), 413, "limit of 100"},
		{"/v1/parse/batch", `{}`, 400, `needs \"requests\"`},
		{"/v1/parse/batch", `{"requests":{}}`, 400, "takes a list"},
		{"/v1/paraphrases", `{"source":"a","keywords":"b"}`, 400, "a list of strings"},
		{"/v1/paraphrases", `{"source":"a","n":64,"beam":4}`, 200, "paraphrases"},
		{"/v1/paraphrases", `{"source":"a","n":64,"beam":5}`, 400, "limit of 256"},
		{"/v1/paraphrases", `{"source":"refuse"}`, 400, "the model refuses it"},
		{"/v1/paraphrases", `{"source":"fail"}`, 500, "out of memory"},
		{"/v1/paraphrases", `{"source":"panic"}`, 500, "a slip"},
		{"/v1/paraphrases/batch", batchOf(`{"source":"fail"}`), 500, "out of memory"},
		{"/v1/exemplar", `{}`, 404, `no route \"/v1/exemplar\"`},
		{"//v1/../v1/parse", `{}`, 404, "no route"},
		{"/healthz", `{}`, 405, "takes GET, not POST"},
		{"/", `{}`, 405, "takes GET, not POST"},
	} {
		s.post(c.path, c.body).want(t, c.status, c.text)
	}
	if a := s.get("/v1/parse").want(t, 405, "takes POST, not GET"); a.header.Get("Allow") != "POST" {
		t.Errorf("Allow is %q", a.header.Get("Allow"))
	}
	s.send(t.Context(), http.MethodHead, "/healthz", "").want(t, 200)
}

func TestIndexOrModelAlone(t *testing.T) {
	s := start(t, Config{Dir: newIndex(t, "")})
	s.post("/v1/paraphrases", `{"source":"a"}`).want(t, 404, "no_model", "--model")
	if info := into[infoAnswer](t, s.get("/v1/info")); info.Model != nil || info.Index.Sentences != 14 {
		t.Errorf("the info is %+v", info)
	}
	s = start(t, Config{Model: newEcho()})
	s.post("/v1/exemplars", `{"sentence":"a"}`).want(t, 404, "no_index")
	s.post("/v1/parse", `{"sentence":"She reads a book."}`).want(t, 200, `"template":"She [MASK] a [MASK] ."`)
	s.get("/readyz").want(t, 200)
	if info := into[infoAnswer](t, s.get("/v1/info")); info.Index != nil || info.Model.Architecture != "echo" {
		t.Errorf("the info is %+v", info)
	}
}

func TestMetricsAndLogHoldNothingOfAClients(t *testing.T) {
	s := start(t, Config{Dir: newIndex(t, ""), Model: newEcho(), Access: Access{Token: "private-token"}})
	token := []string{"Authorization", "Bearer private-token"}
	for i := range 3 {
		s.post("/v1/exemplars?private", `{"sentence":"A private matter."}`, token...).want(t, 200)
		s.get(fmt.Sprint("/private-", i)).want(t, 404)
	}
	s.post("/v1/parse", `{"private":1}`, token...).want(t, 400)
	s.post("/v1/paraphrases/batch", batchOf(`{"source":"private"}`, `{"source":"b"}`), token...).want(t, 200)
	metrics := s.get("/metrics", token...).want(t, 200,
		`phrasemill_requests_total{route="/v1/exemplars",status="200"} 3`, `phrasemill_requests_total{route="unknown",status="404"} 3`,
		`phrasemill_request_duration_seconds_count{route="/v1/parse"} 1`, "phrasemill_model_batch_size_sum 2\n",
		`phrasemill_queued_requests{queue="model"} 0`, "phrasemill_index_sentences 14\n", "go_goroutines").body
	if problems, err := promlint.New(strings.NewReader(metrics)).Lint(); err != nil || len(problems) > 0 {
		t.Errorf("Prometheus's linter says %v, %v", problems, err)
	}
	if strings.Contains(metrics+s.log.String(), "private") {
		t.Errorf("a client's text is in the metrics or the log:\n%s", s.log.String())
	}
	var logged []string
	for line := range strings.Lines(s.log.String()) {
		var entry struct {
			Msg, Route, Code string
			Status           int
		}
		if check(t, json.Unmarshal([]byte(line), &entry)); entry.Msg == "request" {
			logged = append(logged, fmt.Sprintf("%s %d %s", entry.Route, entry.Status, entry.Code))
		}
	}
	if len(logged) != 8 || !slices.Contains(logged, "/v1/parse 400 bad_request") {
		t.Errorf("the log has %q", logged)
	}
}
