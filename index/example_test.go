package index_test

import (
	"context"
	"fmt"
	"log"
	"sync"

	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/sse"
)

func Example() {
	// The folder is what 'phrasemill prepare -o' wrote.
	x, err := index.Open("testdata/format1", index.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = x.Close() }()

	answer, err := x.Query(context.Background(), index.Query{Sentence: "Where can we buy bread?", K: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.Results[0].Sentence)
	// Output: How can I learn chess ?
}

// An index answers from many goroutines at once.
func ExampleIndex_Query() {
	x, err := index.Open("testdata/format1", index.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = x.Close() }()

	queries := []index.Query{
		{Tree: "(ROOT (SQ (NP) (ADJP (PP))))", K: 1},
		{Tree: "(S (NP (PRP It)) (VP (VBZ needs) (NP (DT some) (NN paint))) (. .))", By: sse.POS, K: 2},
	}
	answers := make([]index.Answer, len(queries))
	var wg sync.WaitGroup
	for i, q := range queries {
		wg.Go(func() {
			var err error
			if answers[i], err = x.Query(context.Background(), q); err != nil {
				log.Print(err)
			}
		})
	}
	wg.Wait()
	for _, answer := range answers {
		fmt.Println(answer.Key)
		for _, r := range answer.Results {
			fmt.Printf("  %.3f %s\n", r.Distance, r.Sentence)
		}
	}
	// Output:
	// (ROOT (SQ (NP) (ADJP (PP))))
	//   0.200 Is the shop open ?
	// PRP VBZ DT NN .
	//   0.000 She reads a book .
	//   0.167 He paints the old fence .
}
