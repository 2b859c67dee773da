package ranking_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/curate/ranking"
)

const source = "How can I learn to play chess in 3 weeks?"

func order(t *testing.T, candidates ...ranking.Candidate) []int {
	t.Helper()
	got, err := ranking.Order(t.Context(), "en", source, candidates)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestCopiesComeLastAndBorrowersBeforeThem(t *testing.T) {
	got := order(t,
		ranking.Candidate{Text: "how can i learn to play chess in 3 weeks", Score: 0},
		ranking.Candidate{Text: "How can I learn to play Spanish chess in 3 weeks?", Exemplar: "Why learn spanish?", Score: -0.1, Shape: 1},
		ranking.Candidate{Text: "Is chess a game?", Score: -5, Shape: 2})
	if !slices.Equal(got, []int{2, 1, 0}) {
		t.Errorf("got %v", got)
	}
}

func TestAKeywordIsNotBorrowed(t *testing.T) {
	got := order(t, ranking.Candidate{Text: "Is it so?", Score: -5},
		ranking.Candidate{Text: "How do I study chess in 3 weeks?", Exemplar: "Why study law?", Keywords: []string{"study"}, Shape: 1})
	if got[0] != 1 {
		t.Errorf("got %v", got)
	}
}

func TestAgreementAndMeaningDecide(t *testing.T) {
	var candidates []ranking.Candidate
	for i, text := range []string{
		"Who would ever play chess and learn for 3 weeks?",
		"What is the best way to learn chess in 5 weeks?",
		"What is the best way to learn chess in 3 weeks?",
	} {
		candidates = append(candidates, ranking.Candidate{Text: text, Shape: i})
	}
	if got := order(t, candidates...); got[0] != 2 {
		t.Errorf("got %v", got)
	}
}

func TestEachShapeGivesOneBeforeAnyGivesASecond(t *testing.T) {
	got := order(t,
		ranking.Candidate{Text: "What is the best way to learn chess in 3 weeks?"},
		ranking.Candidate{Text: "What is the best way to play chess in 3 weeks?", Score: -2},
		ranking.Candidate{Text: "what is the best way to learn chess in 3 weeks", Score: -3, Shape: 1},
		ranking.Candidate{Text: "Chess?", Score: -9, Shape: 1})
	if !slices.Equal(got, []int{0, 3, 1}) {
		t.Errorf("got %v", got)
	}
}

func TestOutputsThatCannotBeParsedAreStillRanked(t *testing.T) {
	if got := order(t, ranking.Candidate{Text: strings.Repeat("and a fox ", 200)}, ranking.Candidate{Text: "\u200b"}); len(got) != 2 {
		t.Errorf("got %v", got)
	}
}
