package augment_test

import (
	"context"
	"fmt"
	"log"

	"github.com/phrasemill/phrasemill/augment"
)

func ExampleRun() {
	summary, err := augment.Run(context.Background(), augment.Config{
		Input:    "../examples/intents.csv",
		Output:   "more.csv",
		Settings: augment.Settings{N: 3},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Added, "of", summary.Asked)
}
