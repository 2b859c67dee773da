package thesaurus

import (
	_ "embed" // for the list
	"slices"
	"strings"
	"sync"
)

//go:embed coarse.txt
var coarseList string

var coarseWords = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for line := range strings.Lines(coarseList) {
		line, _, _ = strings.Cut(line, "#")
		for word := range strings.FieldsSeq(line) {
			words[strings.ReplaceAll(word, "_", " ")] = true
		}
	}
	return words
})

// IsCoarse reports whether a base form in lower case is, or holds, an obscenity, a slur or drug slang.
func IsCoarse(text string) bool {
	isListed := func(word string) bool { return coarseWords()[word] }
	return isListed(text) || slices.ContainsFunc(strings.Fields(strings.ReplaceAll(text, "-", " ")), isListed)
}
