// Command maketable makes the embedded table from a folder of WordNet's database files, such as
// /usr/share/wordnet of Debian's package wordnet-base.
package main

import (
	"log"
	"os"

	"github.com/phrasemill/phrasemill/internal/lang/wordnet"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: maketable WORDNET-FOLDER TABLE")
	}
	table, err := wordnet.Build(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Args[2], []byte(table.Encoded()), 0o644); err != nil {
		log.Fatal(err)
	}
}
