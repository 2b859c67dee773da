package train_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/phrasemill/phrasemill/train"
)

// This fine-tunes T5-small for up to six hours. Run again, it goes on from where it stopped.
func Example() {
	config := train.DefaultConfig()
	config.Build, config.Output = "out", "model"
	config.Conditions, config.DropConditions = "tfidf,exemplar", 0.2
	config.TimeLimit = 6 * time.Hour
	config.OnStep = func(s train.Step) { fmt.Println(s.Step, s.Loss) }
	summary, err := train.Run(context.Background(), config)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("the model has the weights of step", summary.Kept.Step)
}
