// Command filter holds the steps of the parser's recipe that are written in Go.
//
//	filter normalize < TREES
//	filter tokenize < SENTENCES
//	filter sift AUTOMATIC TRUSTED...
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

const (
	maxWords = 60 // The teacher cannot parse a longer sentence.
	minCount = 3  // The trusted treebanks must have each edge of an automatic tree this often.
)

func main() {
	switch args := os.Args[1:]; {
	case slices.Equal(args, []string{"normalize"}):
		eachLine(normalize)
	case slices.Equal(args, []string{"tokenize"}):
		eachLine(tokenize)
	case len(args) >= 3 && args[0] == "sift":
		sift(args[1], args[2:])
	default:
		log.Fatal("usage: filter normalize | tokenize | sift AUTOMATIC TRUSTED...")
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

// normalize brings a tree to the parser's scheme, so that the teacher learns from the same trees as the parser.
func normalize(number int, line string) {
	tree, err := syntax.ParseTree(line)
	if err != nil {
		log.Fatalf("line %d: %v", number, err)
	}
	if normal := tree.Normalize(); normal != nil && treebank.Tidy(normal) {
		fmt.Println(normal)
	}
}

// tokenize cuts a sentence into the tokens that the parser will see, spelt as a tree's leaves.
func tokenize(_ int, line string) {
	if words := syntax.Words(english.Tokenize(syntax.Clean(line))); len(words) > 0 && len(words) <= maxWords {
		fmt.Println(syntax.Escape(strings.Join(words, " ")))
	}
}

type edge struct{ parent, child string }

func edges(t *syntax.Tree) (all []edge) {
	for _, child := range t.Children {
		all = append(append(all, edge{t.Label, child.Label}), edges(child)...)
	}
	return all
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

// sift prints the automatic trees that look like the trusted ones. Where the teacher is unsure it leaves a bracket
// out, which puts a node under a parent that it hardly ever has. Such trees are dropped.
func sift(automatic string, trusted []string) {
	counts := map[edge]int{}
	for entry, err := range treebank.Read(trusted...) {
		if err != nil {
			log.Fatal(err)
		}
		for _, e := range edges(entry.Tree) {
			counts[e]++
		}
	}
	for entry, err := range treebank.Read(automatic) {
		if err != nil {
			log.Fatal(err)
		}
		mendVerbs(entry.Tree, false)
		if !slices.ContainsFunc(edges(entry.Tree), func(e edge) bool { return counts[e] < minCount }) {
			fmt.Println(entry.Tree)
		}
	}
}
