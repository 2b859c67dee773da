package syntax_test

import (
	"fmt"
	"log"

	"github.com/phrasemill/phrasemill/syntax"
)

func Example() {
	tree, err := syntax.ParseTree("(ROOT (S (NP (PRP She)) (VP (VBZ reads) (NP (DT a) (NN book))) (. .)))")
	if err != nil {
		log.Fatal(err)
	}
	var tokens []syntax.Token
	for _, leaf := range tree.Leaves() {
		tokens = append(tokens, syntax.Token{Text: leaf.Word, Tag: leaf.Label})
	}
	fmt.Println(tree.POS())
	fmt.Println(tree.LCT())
	fmt.Println(tree.Truncated())
	fmt.Println(syntax.Template(tokens))
	// Output:
	// PRP VBZ DT NN .
	// (ROOT (S (NP (PRP)) (VP (VBZ) (NP (DT) (NN))) (.)))
	// (ROOT (S (NP) (VP (NP))))
	// She [MASK] a [MASK] .
}
