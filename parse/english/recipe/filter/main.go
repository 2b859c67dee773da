// Command sift prints the automatic trees of one treebank that look like those of others.
//
//	sift AUTOMATIC TRUSTED...
//
// Where the teacher is unsure it leaves a bracket out, which puts a node under a parent that it
// hardly ever has. Such trees are dropped.
package main

import (
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/lang/treebank"
	"github.com/phrasemill/phrasemill/syntax"
)

const minCount = 3

type edge struct {
	parent, child string
}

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
			governed = child.Label == "MD" || (t.Label == "SQ" && slices.Contains([]string{"do", "does", "did"}, strings.ToLower(child.Word)))
		}
	}
}

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: sift AUTOMATIC TRUSTED...")
	}
	counts := map[edge]int{}
	for entry, err := range treebank.Read(os.Args[2:]...) {
		if err != nil {
			log.Fatal(err)
		}
		for _, e := range edges(entry.Tree) {
			counts[e]++
		}
	}
	for entry, err := range treebank.Read(os.Args[1]) {
		if err != nil {
			log.Fatal(err)
		}
		mendVerbs(entry.Tree, false)
		if !slices.ContainsFunc(edges(entry.Tree), func(e edge) bool { return counts[e] < minCount }) {
			fmt.Println(entry.Tree)
		}
	}
}
