package main

import (
	"testing"

	"github.com/phrasemill/phrasemill/generate"
)

func TestNearestHasTheHighestSentenceBLEU(t *testing.T) {
	candidates := []generate.Paraphrase{{Text: "why"}, {Text: "where do owls nest ?", Score: -1}, {Text: "where do owls nest ?", Score: -2}, {Text: "owls sleep"}}
	if got, err := nearest(t.Context(), candidates, "where do owls sleep ?"); err != nil || len(got) != 1 || got[0].Score != -1 {
		t.Errorf("got %+v, %v", got, err)
	}
}
