package corenlp_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/phrasemill/phrasemill/parse/corenlp"
	"github.com/phrasemill/phrasemill/syntax"
)

func Example() {
	server := standIn() // scripts/corenlp.sh starts a real one
	defer server.Close()

	ctx := context.Background()
	parser, err := corenlp.New(ctx, corenlp.Config{URL: server.URL})
	if err != nil {
		log.Fatal(err)
	}
	trees, err := parser.Parse(ctx, [][]string{{"garden", "gate"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(trees[0])
	// Output: (ROOT (NP (NN garden) (NN gate)))
}

// standIn takes every word for a noun.
func standIn() *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, _ := io.ReadAll(r.Body)
		var sentences []string
		for line := range strings.Lines(string(text)) {
			sentences = append(sentences, `{"parse": "(NP (NN `+strings.Join(strings.Fields(syntax.Escape(line)), ") (NN ")+`))"}`)
		}
		_, _ = io.WriteString(w, `{"sentences": [`+strings.Join(sentences, ",")+`]}`)
	}))
}
