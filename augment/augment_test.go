package augment

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
)

func open(t *testing.T, opts Options) *Augmenter {
	t.Helper()
	a, err := Open(t.Context(), opts)
	neuraltest.Check(t, err)
	t.Cleanup(func() { neuraltest.Check(t, a.Close()) })
	return a
}

func texts(r Result) (all []string) {
	for _, p := range r.Paraphrases {
		all = append(all, p.Text)
	}
	return all
}

func TestTheDefault(t *testing.T) {
	a := open(t, Options{Workers: 2})
	rows := []Row{
		{"Play [Blue Train](album) on {speaker}", "music"}, {"How do I cancel order 1234?", "cancel"},
		{"Can I cancel my Acme Pro plan?", "cancel"}, {"Why was my payment declined?", "cancel"}, {" ", "cancel"},
	}
	run := func(s Settings) ([]Result, Summary) {
		results, summary, err := a.Rows(t.Context(), rows, s)
		neuraltest.Check(t, err)
		return results, summary
	}
	results, summary := run(Settings{Protect: []string{"plan"}})
	for i, kept := range []string{"[Blue Train](album) on {speaker}", " 1234", "Acme Pro plan", ""} {
		lacksIt := func(text string) bool { return !strings.Contains(text, kept) || text == rows[i].Text }
		if got := texts(results[i]); len(got) != 3 || slices.ContainsFunc(got, lacksIt) {
			t.Errorf("%q gives %q", rows[i].Text, got)
		}
	}
	if want := (Summary{5, 1, 15, 12, 1, map[string]int{"bad_row": 3}}); !reflect.DeepEqual(summary, want) {
		t.Errorf("the summary is %+v", summary)
	}
	a.workers = 1
	if again, _ := run(Settings{Protect: []string{"plan"}}); !reflect.DeepEqual(again, results) {
		t.Errorf("one worker gives %v, and two %v", again, results)
	}
	if other, _ := run(Settings{Protect: []string{"plan"}, Seed: 1}); reflect.DeepEqual(other, results) {
		t.Error("the seed changes nothing")
	}
	rows = append(rows, Row{"Play [La vie en rose et les feuilles mortes de Paris](album)", ""}, Row{"Je voudrais annuler ma commande, s'il vous plaît.", ""}, Row{"12", ""})
	if results, _ := run(Settings{}); results[5].Problem != "" || results[6].Problem != "the text is not English" {
		t.Errorf("a French title and a French sentence give %+v", results[5:])
	}
	if balanced, summary := run(Settings{Balance: true}); len(balanced[0].Paraphrases) != 2 || summary.Added != 2 {
		t.Errorf("balancing gives %v", balanced)
	}
}

func TestALabelsLackIsSpreadOverItsRows(t *testing.T) {
	j, _ := newJob(Settings{Balance: true, N: 3})
	var rows []Row
	for _, label := range strings.Split("a,a,a,a,a,a,a,b,b ,b,c,", ",") {
		rows = append(rows, Row{"Hello", label})
		j.survey(rows[len(rows)-1])
	}
	var asked []int
	for _, row := range rows {
		asked = append(asked, j.ask(row))
	}
	if want := []int{0, 0, 0, 0, 0, 0, 0, 2, 1, 1, 3, 0}; !slices.Equal(asked, want) {
		t.Errorf("got %v", asked)
	}
}

func TestRambling(t *testing.T) {
	analyser, err := language.English.Analyser(nil)
	neuraltest.Check(t, err)
	for candidate, want := range map[string]bool{
		"I'd like to know why my card was declined.":                      false,
		"Why was my card declined? Because we noticed something strange.": true,
		"Why was my card card declined?":                                  true,
		"Why was my card declined for the card of a card?":                true,
	} {
		pair, err := analyser.Analyse(t.Context(), "Why was my card declined?", candidate)
		if err != nil || rambles(pair[0].Tokens, pair[1].Tokens) != want {
			t.Errorf("%q: want %v; %v", candidate, want, err)
		}
	}
}

// chatServer answers each sentence with what reply gives, or refuses it if that is nothing.
func chatServer(t *testing.T, reply func(sentence string) string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Messages []struct{ Content string } }
		_ = json.NewDecoder(r.Body).Decode(&request)
		content, _ := json.Marshal(reply(request.Messages[1].Content))
		if len(content) == 2 {
			w.WriteHeader(http.StatusBadRequest)
		}
		_, _ = fmt.Fprintf(w, `{"choices":[{"message":{"content":%s}}]}`, content)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAServersParaphrasesPassTheSameChecks(t *testing.T) {
	answers := map[string]string{
		"Send 20 dollars to Anna with X1": "Here you are:\n1. \"Using X1, send anna 20 dollars\"\n2. Send 30 dollars to Anna with X1\n" +
			"3. Send 20 dollars to Anna with X1!\n4. Anna never wants 20 dollars or X1\n5. Send 20 dollars to Anna",
		"How do I get a new card?":        "```json\n[\"How can I get a new virtual card?\", \"How can I get a new card?\"]\n```",
		"How do I get a new virtual card": "-",
	}
	a := open(t, Options{Endpoint: chatServer(t, func(sentence string) string { return answers[sentence] })})
	rows := []Row{{"Send 20 dollars to [Anna](person) with {app}", "pay"}, {"How do I get a new card?", "card"},
		{"How do I get a new virtual card", "virtual"}, {"Something that is refused", "other"}}
	results, _, err := a.Rows(t.Context(), rows, Settings{MinMeaning: new(0.5)})
	neuraltest.Check(t, err)
	var got []string
	for _, r := range results[:2] {
		got = append(got, texts(r)...)
		for _, dropped := range r.Dropped {
			got = append(got, dropped.Reason)
		}
	}
	want := []string{"Using {app}, send [Anna](person) 20 dollars", "protected", "protected", "same", "meaning",
		"How can I get a new card?", "label"}
	if !slices.Equal(got, want) || !strings.Contains(results[3].Problem, "refused") {
		t.Errorf("got %q from %+v", got, results)
	}
}

func TestAStoppedRunGoesOn(t *testing.T) {
	dir := t.TempDir()
	input := "text,id\n"
	for i := range batchRows + 3 {
		input += fmt.Sprintf("Cancel order %d,%d\n", i, i)
	}
	ctx, stop := context.WithCancel(t.Context())
	var requests, working, most atomic.Int32
	endpoint := chatServer(t, func(sentence string) string {
		most.Store(max(most.Load(), working.Add(1)))
		defer working.Add(-1)
		if requests.Add(1) == batchRows+1 {
			stop()
		}
		return "Please c" + sentence[1:]
	})
	run := func(ctx context.Context, output string) ([]byte, error) {
		config := Config{Input: "-", Stdin: strings.NewReader(input), Output: filepath.Join(dir, output),
			Options: Options{Endpoint: endpoint, Concurrency: 1}}
		_, err := Run(ctx, config)
		written, _ := os.ReadFile(config.Output)
		return written, err
	}
	if written, err := run(ctx, "a.csv"); ctx.Err() == nil {
		neuraltest.Check(t, err)
	} else if err == nil || written != nil {
		t.Fatalf("the stopped run wrote %q: %v", written, err)
	}
	// A kill may cut the last line.
	journal, err := os.OpenFile(filepath.Join(dir, "a.csv.partial", "results.jsonl"), os.O_APPEND|os.O_WRONLY, 0)
	neuraltest.Check(t, err)
	_, _ = journal.WriteString(`[{"asked":3,"para`)
	neuraltest.Check(t, journal.Close())

	resumed, err := run(t.Context(), "a.csv")
	neuraltest.Check(t, err)
	if again := requests.Load() - batchRows - 1; again != 3 || most.Load() > 1 {
		t.Errorf("the second run made %d requests, and %d were under way at once", again, most.Load())
	}
	whole, err := run(t.Context(), "b.csv")
	neuraltest.Check(t, err)
	left, _ := os.ReadDir(dir)
	if !bytes.Equal(resumed, whole) || !bytes.Contains(whole, []byte("Cancel order 33,33,,\nPlease cancel order 33,33,34,0.9")) || len(left) != 2 {
		t.Errorf("the resumed run wrote\n%s\nthe whole one\n%s\nand they left %v", resumed, whole, left)
	}
}
