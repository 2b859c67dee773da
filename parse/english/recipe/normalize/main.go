// Command normalize brings trees, one a line on standard input, to the parser's scheme, so that
// the teacher learns from the same trees as the parser.
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"

	"github.com/phrasemill/phrasemill/internal/lang/treebank"
	"github.com/phrasemill/phrasemill/syntax"
)

func main() {
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 1<<20)
	for n := 1; lines.Scan(); n++ {
		tree, err := syntax.ParseTree(lines.Text())
		if err != nil {
			log.Fatalf("line %d: %v", n, err)
		}
		if tree = tree.Normalize(); tree != nil && treebank.Tidy(tree) {
			fmt.Println(tree)
		}
	}
	if err := lines.Err(); err != nil {
		log.Fatal(err)
	}
}
