package corenlp

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
)

// checkKnownTrees expects the trees that CoreNLP 4.5.10 gives with its default models.
func checkKnownTrees(t *testing.T, p *Parser) {
	t.Helper()
	for text, want := range map[string]string{
		"She reads a book .":                 "(ROOT (S (NP (PRP)) (VP (VBZ) (NP (DT) (NN))) (.)))",
		"She does n’t go to Paris .":         "(ROOT (S (NP (PRP)) (VP (VBZ) (RB) (VP (VB) (PP (TO) (NP (NNP))))) (.)))",
		"The dog -lrb- a poodle ) barked .":  "(ROOT (S (NP (NP (DT) (NN)) (-LRB-) (NP (DT) (NN)) (-RRB-)) (VP (VBD)) (.)))",
		`She wrote a " well-known " story .`: "(ROOT (S (NP (PRP)) (VP (VBD) (NP (DT) (``) (JJ) ('') (NN))) (.)))",
	} {
		sentences := [][]string{strings.Fields(text)}
		trees, err := p.Parse(t.Context(), sentences)
		if err != nil {
			t.Fatal(err)
		}
		checkLeaves(t, sentences, trees)
		if got := trees[0].LCT(); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

// The file maps the body of each request to the answer of the server of scripts/corenlp.sh.
func TestRecordedAnswersOfCoreNLPGiveTheKnownTrees(t *testing.T) {
	data, err := os.ReadFile("testdata/answers.json")
	if err != nil {
		t.Fatal(err)
	}
	var answers map[string]json.RawMessage
	if err := json.Unmarshal(data, &answers); err != nil {
		t.Fatal(err)
	}
	address, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		text, _ := io.ReadAll(r.Body)
		recorded, ok := answers[string(text)]
		if !ok {
			t.Errorf("no answer is recorded for %q", text)
		}
		_, _ = w.Write(recorded)
	})
	checkKnownTrees(t, open(t, Config{URL: address}))
}
