// Command tokenize cuts sentences, one a line on standard input, into the tokens that the parser
// will see, spelt as a tree's leaves. It leaves out those that are too long for the teacher.
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/phrasemill/phrasemill/parse/english"
	"github.com/phrasemill/phrasemill/syntax"
)

const maxWords = 60

func main() {
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		if words := syntax.Words(english.Tokenize(syntax.Clean(lines.Text()))); len(words) > 0 && len(words) <= maxWords {
			fmt.Println(syntax.Escape(strings.Join(words, " ")))
		}
	}
	if err := lines.Err(); err != nil {
		log.Fatal(err)
	}
}
