package server

import (
	"context"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/augment"
	"github.com/phrasemill/phrasemill/internal/fault"
)

// shouter is an augmenter whose one paraphrase is the row's label and text in capitals.
type shouter struct{}

func (shouter) Rows(_ context.Context, rows []augment.Row, s augment.Settings) (results []augment.Result, _ augment.Summary, _ error) {
	if s.N > 20 {
		return nil, augment.Summary{}, fault.Inputf("%s is too large", fault.Setting("augment.Settings.N"))
	}
	for _, row := range rows {
		results = append(results, augment.Result{Asked: s.N, Paraphrases: []augment.Paraphrase{{Text: strings.ToUpper(row.Label + row.Text)}}})
	}
	return results, augment.Summary{Rows: len(rows), Missing: map[string]int{}}, nil
}

func TestAugment(t *testing.T) {
	s := start(t, Config{Augmenter: shouter{}})
	tooMany := `{"rows":[` + strings.Repeat(`{"text":"a"},`, maxAugmentRows) + `{"text":"a"}]}`
	for body, want := range map[string]struct {
		status int
		text   string
	}{
		`{"rows":[{"text":"hi","label":"x"}],"n":2}`: {200, `{"results":[{"asked":2,"paraphrases":[{"text":"XHI"`},
		`{"rows":[{"text":"hi"}],"n":21}`:            {400, `"n is too large"`},
		`{"rows":["hi"]}`:                            {400, "takes an object"},
		`{"rows":[{"sentence":"hi"}]}`:               {400, "unknown field"},
		`{}`:                                         {400, "give"},
		tooMany:                                      {413, "limit of 200"},
	} {
		if a := s.post("/v1/augment", body).want(t, want.status); !strings.Contains(a.body, want.text) {
			t.Errorf("%.50s gives %s", body, a.body)
		}
	}
	start(t, Config{Model: newEcho()}).post("/v1/augment", `{"rows":[{"text":"hi"}]}`).want(t, 404)
}
