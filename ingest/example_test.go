package ingest_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/phrasemill/phrasemill/ingest"
)

func Example() {
	ctx := context.Background()
	expander := ingest.Expander{Stdin: strings.NewReader(`question1;question2;is_duplicate
Is it far?;Is it a long way?;1
Is it far?;Is it late?;0
Is it far?;;1
`)}
	defer func() { _ = expander.Close() }()
	inputs, err := expander.Expand(ctx, "-")
	if err != nil {
		log.Fatal(err)
	}
	corpus, err := ingest.Open(ctx, inputs[0], ingest.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for row, err := range corpus.Rows(ctx) {
		switch {
		case err != nil:
			log.Fatal(err)
		case row.Status == ingest.Usable:
			fmt.Println(row.Source, "=>", row.Target)
		default:
			fmt.Printf("line %d: %s\n", row.Line, row.Reason)
		}
	}
	// Output:
	// Is it far? => Is it a long way?
	// line 3: the label marks the pair as no paraphrase
	// line 4: the target is empty
}
