package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/phrasemill/phrasemill/generate"
	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/internal/model/modeldir"
	"github.com/phrasemill/phrasemill/internal/model/seq2seq"
	"github.com/phrasemill/phrasemill/internal/model/vocabulary"
	"github.com/phrasemill/phrasemill/internal/server"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
)

// serving is a folder with a build in out, and a process that serves it.
type serving struct {
	t          *testing.T
	dir, out   string
	url, token string
}

func newServing(t *testing.T) *serving {
	s := &serving{t: t, dir: t.TempDir()}
	s.out = filepath.Join(s.dir, "out")
	s.publish("Where do owls sleep?\tWhat is an owl's bed?\nShe buys bread.\tThe loaf was sold to her.\n")
	return s
}

func (s *serving) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *serving) publish(pairs string) { s.run(pairs, "prepare", "-", "-o", s.out) }

func (s *serving) run(stdin string, args ...string) string {
	s.t.Helper()
	cmd := exec.Command("phrasemill", args...)
	cmd.Stdin, cmd.Env = strings.NewReader(stdin), append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		s.t.Fatalf("%s: %v\n%s", cmd, err, exit.Stderr)
	}
	s.must(err)
	return string(out)
}

// start runs a command that ends in 'phrasemill serve'. At the test's end SIGTERM must stop it cleanly.
func (s *serving) start(args ...string) {
	s.t.Helper()
	cmd := exec.Command(args[0], append(args[1:], "--addr", "127.0.0.1:0", "--poll", "10ms", "--json")...)
	var log bytes.Buffer
	cmd.Stderr, cmd.Env = &log, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	if s.token != "" {
		cmd.Env = append(cmd.Env, server.TokenVariable+"=overruled-by-the-file")
	}
	stdout, err := cmd.StdoutPipe()
	s.must(err)
	s.must(cmd.Start())
	s.t.Cleanup(func() {
		if err := errors.Join(cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()); err != nil || !strings.Contains(log.String(), `"msg":"stopped"`) {
			s.t.Errorf("%s: %v\n%s", cmd, err, &log)
		}
	})
	var printed struct{ URL string }
	s.must(json.NewDecoder(bufio.NewReader(stdout)).Decode(&printed))
	s.url = printed.URL
}

func (s *serving) post(route, body string) string {
	request, err := http.NewRequest(http.MethodPost, s.url+"/v1/"+route, strings.NewReader(body))
	if err != nil {
		return err.Error()
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	answer, _ := io.ReadAll(response.Body)
	return string(answer)
}

func TestServeAnswersAsTheCommandsDo(t *testing.T) {
	s := newServing(t)
	s.token = "s3cret"
	s.must(os.WriteFile(filepath.Join(s.dir, "token"), []byte("s3cret\r\n"), 0o600))
	s.start("phrasemill", "serve", s.out, "--token-file", filepath.Join(s.dir, "token"))
	const sentence = "Is f(x) < g(x) in the café?"
	for _, c := range [][3]string{
		{"parse", `{"sentence":%q}`, s.run(sentence, "parse", "--json")},
		{"exemplars", `{"sentence":%q}`, s.run(sentence, "query", s.out, "--json")},
		{"exemplars", `{"sentence":%q,"k":1,"by":"pos","match":"OWLS","max_overlap":0.9}`,
			s.run(sentence, "query", s.out, "--json", "-k", "1", "--by", "pos", "--match", "OWLS", "--max-overlap", "0.9")},
	} {
		if got := s.post(c[0], fmt.Sprintf(c[1], sentence)); got != c[2] || strings.Contains(got, `"error"`) {
			t.Errorf("%s gives %sand the command %s", c[1], got, c[2])
		}
	}
	if s.token = "overruled-by-the-file"; !strings.Contains(s.post("parse", `{"sentence":"a"}`), "token is wrong") {
		t.Error("another token was taken")
	}
}

func TestServeGeneratesAsTheCommandDoes(t *testing.T) {
	neuraltest.Runtime(t)
	s := newServing(t)
	v, err := vocabulary.Learn(slices.Values([]string{"She buys the bread.", "Where do the owls sleep?"}), 300)
	s.must(err)
	a, err := seq2seq.Parse(fmt.Appendf(nil, `{"model_type": "t5", "vocab_size": %d, "d_model": 16, "d_kv": 8, "d_ff": 16, "num_heads": 2,
		"num_layers": 1, "tie_word_embeddings": false, "decoder_start_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}`, v.Size()))
	s.must(err)
	m := modeldir.Model{Architecture: a, Vocabulary: v, Weights: a.Random(1), Recipe: modeldir.Recipe{Task: modeldir.Paraphrase, Conditions: "tfidf,exemplar"}}
	model := filepath.Join(s.dir, "model")
	s.must(errors.Join(m.Reserve([]string{conditions.Sep, conditions.None}, 1), m.Write(model)))

	lines := []string{
		`{"source":"She buys the bread.","exemplar":"Where do owls sleep?","keywords":["owls"],"max_tokens":8}`,
		`{"source":"The owls sleep.","exemplar":"She buys bread.","keywords":["bread"],"force_keywords":true,"max_tokens":12}`,
		`{"source":"Where is the bread?","n":2,"max_tokens":6}`, // its exemplars come from the index
		`{"source":"She sleeps.","exemplar":"Do owls?","top_k":5,"seed":3,"max_tokens":6}`,
	}
	want := strings.Split(s.run(strings.Join(lines, "\n"), "generate", model, "--index", s.out, "--json"), "\n")
	// Scores differ in their last digits with the size of a batch.
	withoutScores := func(answer string) string {
		var result generate.Result
		if json.Unmarshal([]byte(answer), &result) != nil || len(result.Paraphrases) == 0 {
			t.Errorf("there is no paraphrase in %s", answer)
		}
		for i := range result.Paraphrases {
			result.Paraphrases[i].Score = 0
		}
		return fmt.Sprint(result)
	}
	s.start("phrasemill", "serve", s.out, "--model", model, "--workers", "1")
	var clients sync.WaitGroup
	for i := range 3 * len(lines) {
		clients.Go(func() {
			if got := s.post("paraphrases", lines[i%len(lines)]); withoutScores(got) != withoutScores(want[i%len(lines)]) {
				t.Errorf("the server gives %sand the command %s", got, want[i%len(lines)])
			}
		})
	}
	if got := s.post("paraphrases", `{"source":""}`); !strings.Contains(got, "bad_request") {
		t.Errorf("an empty source gives %s", got)
	}
	clients.Wait()
}

func TestServeFromAReadOnlyMountAsAnotherUser(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	s := newServing(t)
	// The mount is in a namespace of the server's own, so the builder still sees a writable folder.
	const script = `mount --bind -o ro "$0" "$0" && ! test -w "$0" && exec setpriv --reuid 65534 --regid 65534 --clear-groups "$@"`
	confined := []string{"unshare", "--mount", "sh", "-c", script, s.out}
	if out, err := exec.Command(confined[0], append(confined[1:], "true")...).CombinedOutput(); err != nil {
		t.Skipf("this needs root on Linux, with the right to mount: %v: %s", err, out)
	}
	path, err := exec.LookPath("phrasemill")
	s.must(err)
	program, err := os.ReadFile(path)
	s.must(err)
	path = filepath.Join(s.dir, "phrasemill")
	s.must(errors.Join(os.WriteFile(path, program, 0o755), os.Chmod(filepath.Dir(s.dir), 0o755), os.Chmod(s.dir, 0o755)))
	s.start(append(confined, path, "serve", s.out)...)

	const query = `{"sentence":"Dogs bark.","match":"owls"}`
	if got := s.post("exemplars", query); !strings.Contains(got, "Where do owls sleep?") {
		t.Fatalf("the first build gives %s", got)
	}
	s.publish("Young owls hunt at night.\tMice fear the dark.\n")
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if got := s.post("exemplars", query); strings.Contains(got, "Young owls") {
			break
		} else if !strings.Contains(got, "Where do owls") || time.Now().After(deadline) {
			t.Fatalf("after a second build it gives %s", got)
		}
	}
}
