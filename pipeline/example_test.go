package pipeline_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/phrasemill/phrasemill/pipeline"
)

func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	config := pipeline.DefaultConfig()
	config.Train, config.Output = []string{"-"}, dir
	config.Stdin = strings.NewReader("Where do owls sleep?\tWhat is an owl's bed?\n" +
		"She buys bread.\tshe buys bread\n" +
		"Large dogs bark.\tBig dogs make noise.\n")
	result, err := pipeline.Prepare(context.Background(), config)
	if err != nil {
		log.Print(err)
		return
	}
	counts := result.Manifest.Counts
	fmt.Println(counts.Read, "read,", counts.Identical, "identical,", counts.Kept, "kept")
	// Output: 3 read, 1 identical, 2 kept
}
