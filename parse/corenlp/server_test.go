//go:build corenlp

package corenlp

import (
	"os"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/testutil/sharedtest"
	"github.com/phrasemill/phrasemill/parse/english"
	"github.com/phrasemill/phrasemill/syntax"
)

// TestRealServer is run by scripts/compare-with-peers.sh.
func TestRealServer(t *testing.T) {
	address := os.Getenv("PHRASEMILL_CORENLP_URL")
	p := open(t, Config{URL: address})
	run := func(t *testing.T, p *Parser, sentences ...[]string) []*syntax.Tree {
		t.Helper()
		trees, err := p.Parse(t.Context(), sentences)
		if err != nil {
			t.Fatal(err)
		}
		checkLeaves(t, sentences, trees)
		return trees
	}

	t.Run("known trees", func(t *testing.T) { checkKnownTrees(t, p) })
	t.Run("awkward tokens", func(t *testing.T) { run(t, p, awkward...) })
	t.Run("no parse", func(t *testing.T) {
		short := open(t, Config{URL: address + "?parse.maxlen=3"})
		if got, want := run(t, short, strings.Fields("She reads a book ."))[0].LCT(), "(ROOT (X (PRP) (VBZ) (DT) (NN) (.)))"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
	t.Run("real questions", func(t *testing.T) {
		data, err := os.ReadFile(sharedtest.Path(t, "formats/quora/quora_duplicate_questions.first1000.tsv"))
		if err != nil {
			t.Fatal(err)
		}
		var sentences [][]string
		for _, line := range strings.Split(string(data), "\n")[1:101] {
			sentences = append(sentences, syntax.Words(english.Tokenize(strings.Split(line, "\t")[3])))
		}
		trees := run(t, p, sentences...)
		for i := 0; i < len(trees); i += 25 {
			if alone := run(t, p, sentences[i])[0]; alone.String() != trees[i].String() {
				t.Errorf("alone %s, in a batch %s", alone, trees[i])
			}
		}
	})
	t.Run("missing model", func(t *testing.T) {
		_, err := New(t.Context(), Config{URL: address, Model: "no-such-model.ser.gz"})
		if err == nil || !strings.Contains(err.Error(), "no-such-model.ser.gz") {
			t.Errorf("got %v, want the server's message", err)
		}
	})
}
