package generate_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/phrasemill/phrasemill/generate"
)

func Example() {
	ctx := context.Background()
	// The folder is that of 'phrasemill train out -o model --conditions tfidf,exemplar'.
	model, err := generate.Open(ctx, "model", generate.Options{Int8: true})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = model.Close() }()

	results, err := model.Generate(ctx, []generate.Request{
		{Source: "How can I learn to cook?", Exemplar: "What is the best way to travel?", N: 2},
		{Source: "Why do cats purr?", Exemplar: "What makes iron rust?", Keywords: []string{"causes"}},
	})
	if err != nil {
		log.Print(err)
		return
	}
	for _, result := range results {
		if result.Err != nil {
			log.Print(result.Err)
		}
		for _, p := range result.Paraphrases {
			fmt.Println(p.Text)
		}
	}
}

func ExampleRequest_UnmarshalJSON() {
	request := generate.Request{N: 3}
	if err := json.Unmarshal([]byte(`{"source": "Why do cats purr?", "beam": 100}`), &request); err != nil {
		log.Fatal(err)
	}
	fmt.Println(request.Source, request.N)
	fmt.Println(request.Check())
	// Output:
	// Why do cats purr? 3
	// unusable request: beam is 100; it must be from 1 to 64
}
