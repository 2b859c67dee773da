package sse_test

import (
	"fmt"
	"strings"

	"github.com/phrasemill/phrasemill/sse"
)

func dictionaryOf(keys map[string]string) *sse.Dictionary {
	b := sse.NewBuilder(sse.Rule{MaxOverlap: sse.DefaultMaxOverlap})
	for text, tags := range keys {
		b.Add(sse.Entry{Text: text, Tokens: strings.Fields(text), POS: tags})
	}
	return b.Build()
}

func Example() {
	d := dictionaryOf(map[string]string{
		"She reads a book .":        "PRP VBZ DT NN .",
		"She reads a letter .":      "PRP VBZ DT NN .",
		"He paints the old fence .": "PRP VBZ DT JJ NN .",
	})
	// The first sentence is the target itself, and the second shares too many of its words.
	target := "She reads a book ."
	rows := []sse.Row{{Key: "PRP VBZ DT NN .", Target: target, Tokens: strings.Fields(target)}}
	matches := d.Choose(sse.POS, rows)
	fmt.Printf("%.3f %s\n", matches[0].Distance(), matches[0].Text)

	// When the corpus grows, only the new sentences are searched.
	added := dictionaryOf(map[string]string{"It needs some paint .": "PRP VBZ DT NN ."})
	matches = added.Update(sse.POS, rows, matches)
	fmt.Printf("%.3f %s\n", matches[0].Distance(), matches[0].Text)
	// Output:
	// 0.167 He paints the old fence .
	// 0.000 It needs some paint .
}
