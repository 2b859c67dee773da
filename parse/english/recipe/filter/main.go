// Command filter holds the steps of the parser's recipe that are written in Go.
//
//	filter normalize < TREES
//	filter tokenize < SENTENCES
//	filter mend < AUTOMATIC-TREES
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/lang/treebank"
	"github.com/phrasemill/phrasemill/parse/english"
	"github.com/phrasemill/phrasemill/syntax"
)

const maxWords = 60 // A longer sentence costs the teacher much, and is seldom one sentence.

func main() {
	switch args := os.Args[1:]; {
	case slices.Equal(args, []string{"normalize"}):
		eachLine(normalize)
	case slices.Equal(args, []string{"tokenize"}):
		eachLine(tokenize)
	case slices.Equal(args, []string{"mend"}):
		eachLine(mend)
	default:
		log.Fatal("usage: filter normalize | tokenize | mend")
	}
}

func eachLine(filter func(number int, line string)) {
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 1<<20)
	for number := 1; lines.Scan(); number++ {
		filter(number, lines.Text())
	}
	if err := lines.Err(); err != nil {
		log.Fatal(err)
	}
}

func readTree(number int, line string) *syntax.Tree {
	tree, err := syntax.ParseTree(line)
	if err != nil {
		log.Fatalf("line %d: %v", number, err)
	}
	return tree
}

// normalize brings a tree to the parser's scheme, so that the teacher learns from the same trees as the parser.
func normalize(number int, line string) {
	if normal := readTree(number, line).Normalize(); normal != nil && treebank.Tidy(normal) {
		fmt.Println(normal)
	}
}

// tokenize cuts a sentence into the tokens that the parser will see, spelt as a tree's leaves.
func tokenize(_ int, line string) {
	if words := syntax.Words(english.Tokenize(syntax.Clean(line))); len(words) > 0 && len(words) <= maxWords {
		fmt.Println(syntax.Escape(strings.Join(words, " ")))
	}
}

func mend(number int, line string) {
	tree := readTree(number, line)
	mendVerbs(tree, false)
	fmt.Println(tree)
}

// mendVerbs tags the verb after a modal or "do" as a base form. CoreNLP's tagger, whose trees of
// questions the teacher learnt from, often takes it for a present tense when the subject is between.
func mendVerbs(t *syntax.Tree, governed bool) {
	for _, child := range t.Children {
		switch {
		case child.Word == "":
			mendVerbs(child, governed && child.Label == "VP")
		case governed && child.Label == "VBP":
			child.Label, governed = "VB", false
		case strings.HasPrefix(child.Label, "VB") || child.Label == "MD":
			isDo := slices.Contains([]string{"do", "does", "did"}, strings.ToLower(child.Word))
			governed = child.Label == "MD" || (t.Label == "SQ" && isDo)
		}
	}
}
