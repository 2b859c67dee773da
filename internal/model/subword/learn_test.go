package subword

import (
	"strconv"
	"strings"
	"testing"
)

func TestCountingForgetsRareWordsAndKeepsCommonOnes(t *testing.T) {
	const limit, texts = 100, 5000
	counts := countWords(func(yield func(string) bool) {
		for i := range texts {
			yield("the " + strconv.Itoa(i))
		}
	}, limit)
	if len(counts) > limit || counts["Ġthe"] != texts {
		t.Errorf("%d words are left, and the commonest has the count %d", len(counts), counts["Ġthe"])
	}
}

func TestALongWordIsCountedInParts(t *testing.T) {
	counts := countWords(func(yield func(string) bool) { yield(strings.Repeat("a", 10*maxWordLetters-1)) }, maxWords)
	if got := counts[strings.Repeat("a", maxWordLetters)]; got != 9 || len(counts) != 2 {
		t.Errorf("got %v", counts)
	}
}
