package generate_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/generate"
	"github.com/phrasemill/phrasemill/internal/lang/textstyle"
	"github.com/phrasemill/phrasemill/internal/model/modeldir"
)

func TestATreeStandsForAnExemplar(t *testing.T) {
	model := prepare(t).open(t, modeldir.Recipe{Conditions: "tree:5", Style: textstyle.Style{Lower: true}}, generate.Options{})
	under := func(exemplar string) float64 {
		return score(ask(t, model, generate.Request{Source: "why ?", Exemplar: exemplar, MaxTokens: 4})[0])
	}
	seen := map[float64]bool{}
	for _, same := range [][]string{
		{"she reads a book .", "(S (NP (PRP)) (VP (VBZ) (NP (DT) (NN))) (.))"},
		{
			"(ROOT (SBARQ (WHADVP (WRB)) (SQ (MD) (NP (PRP)) (VP (VB) (NP))) (.)))",
			"( (SBARQ (WHADVP-1 (WRB How)) (SQ (MD can) (NP-SBJ (PRP we)) (VP (VB read) (NP (NN law)))) (. ?)))",
			"how can i learn chess ?",
			// These are CoreNLP's.
			"(ROOT (SBARQ (WHADVP (WRB )) (SQ (MD ) (NP (FW )) (VP (VB ) (NP ))) (. )))",
			"(ROOT (SBARQ (WHADVP (WRB )) (SQ (MD ) (ADVP (FW )) (VP (VB ) (NP ))) (. )))",
			"(ROOT (SBARQ (WHADVP (WRB )) (SQ (MD ) (VP (FW ) (S ))) (. )))",
		},
		{"(ROOT (SQ (VBZ) (NP (EX)) (NP (NN)) (.)))", "(ROOT (SBARQ (SQ (VBZ ) (NP (EX )) (NP (NN ))) (. )))"},
	} {
		want := under(same[0])
		if seen[want] {
			t.Errorf("%s is read as another shape is", same[0])
		}
		seen[want] = true
		for _, exemplar := range same[1:] {
			if under(exemplar) != want {
				t.Errorf("%s is not read as %s", exemplar, same[0])
			}
		}
	}
	under("(see above)")
	for tree, want := range map[string]string{"(ROOT (S (NP)": "a closing bracket is missing", "(ROOT)": "is empty"} {
		got, err := model.Generate(t.Context(), []generate.Request{{Source: "why ?", Exemplar: tree}})
		if err != nil || !errors.Is(got[0].Err, generate.ErrRequest) || !strings.Contains(got[0].Err.Error(), want) {
			t.Errorf("%s: got %+v, %v", tree, got, err)
		}
	}
}
