package shard_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/phrasemill/phrasemill/shard"
)

func ExampleOpen() {
	// An output folder of "phrasemill prepare", or the folder of one build.
	build, err := shard.Open("testdata/pyarrow")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = build.Close() }()

	for row, err := range build.Rows(shard.Train) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(row.Source, "->", row.Target, row.KeywordsTFIDF)
	}
	for left, err := range build.Rejections() {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s:%d: %s\n", left.File, left.Line, left.Reason)
	}
	// Output:
	// She studies a volume. -> She reads a book. [reads book]
	// What is it on? -> What is it about? []
	// pairs.tsv:4: identical
}

func ExampleWriter() {
	dir, err := os.MkdirTemp("", "shards")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	file, err := os.Create(filepath.Join(dir, "train-00000.arrow"))
	if err != nil {
		log.Fatal(err)
	}

	w := shard.NewWriter(file)
	if err := w.Write(&shard.Row{Source: "Big dogs bark.", Target: "Large dogs bark."}); err != nil {
		log.Fatal(err)
	}
	entry, err := w.Finish()
	if err := errors.Join(err, file.Close()); err != nil {
		log.Fatal(err)
	}

	// The entry, which belongs in the manifest, vouches for the file when it is read.
	entry.Path, entry.Split = "train-00000.arrow", shard.Train
	for row, err := range shard.Read(dir, entry) {
		fmt.Println(row.Target, err)
	}
	// Output: Large dogs bark. <nil>
}
