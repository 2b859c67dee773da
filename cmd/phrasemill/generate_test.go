package main

import (
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/generate"
	"github.com/phrasemill/phrasemill/internal/progress"
)

func TestUnknownSymbolsAreReported(t *testing.T) {
	var log strings.Builder
	notes := generationNotes{log: progress.New(&log)}
	for _, unknown := range [][]string{{"{", "}", "{"}, nil, {"<"}} {
		notes.reply(generate.Result{Unknown: unknown}, "\t")
	}
	notes.warn()
	if want := `4 in 2 of the inputs, such as ["{" "}" "<"]`; !strings.Contains(log.String(), want) {
		t.Errorf("got %q, want %s in it", log.String(), want)
	}
}

func TestNearestHasTheHighestSentenceBLEU(t *testing.T) {
	candidates := []generate.Paraphrase{{Text: "why"}, {Text: "where do owls nest ?", Score: -1}, {Text: "where do owls nest ?", Score: -2}, {Text: "owls sleep"}}
	if got, err := nearest(t.Context(), candidates, "where do owls sleep ?"); err != nil || len(got) != 1 || got[0].Score != -1 {
		t.Errorf("got %+v, %v", got, err)
	}
}
