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

func TestSplitNumber(t *testing.T) {
	const source = "It cost $1,200.50 in 2019, not 3,000,000."
	for list, want := range map[string]string{
		"1 200.50": "1,200.50", "cost $1 200.50 in": "1,200.50", "3 000 000": "3,000,000",
		"1,200.50 cost": "", "1 cost 200.50": "", "11 200.50": "", "2019 3": "", "": "",
	} {
		if got := splitNumber(source, strings.Fields(list)); got != want {
			t.Errorf("with the keywords %s: got %q, want %q", list, got, want)
		}
	}
}

func TestNearestHasTheHighestSentenceBLEU(t *testing.T) {
	candidates := []generate.Paraphrase{{Text: "why"}, {Text: "where do owls nest ?", Score: -1}, {Text: "where do owls nest ?", Score: -2}, {Text: "owls sleep"}}
	if got, err := nearest(t.Context(), candidates, "where do owls sleep ?"); err != nil || len(got) != 1 || got[0].Score != -1 {
		t.Errorf("got %+v, %v", got, err)
	}
}
