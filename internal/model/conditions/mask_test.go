package conditions_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/shard"
)

func TestMaskedExemplars(t *testing.T) {
	for _, c := range []struct {
		lang                   language.Language
		source, exemplar, want string
	}{
		{"en", "how do i learn chess ?", "how can i learn algebra quickly ?", "how can i learn <pos:NN> <pos:RB> ?"},
		{"en", "Is CHESS hard?", "What's the Best chess book of 2016?", "What's the Best chess <pos:NN> of <pos:CD> ?"},
		{"en", "Why?", "", "[NONE]"},
		{"zh", "怎么学习英语？", "如何学习数学？", "如何学习 <pos:NN> ？"},
	} {
		set, err := conditions.Set{Syntax: conditions.ExemplarMasked}.WithMasker(c.lang, []string{"best"})
		if err != nil {
			t.Fatal(err)
		}
		got, err := set.Render(&shard.Row{Source: c.source, ExemplarByPOS: c.exemplar})
		if want := c.source + " [SEP] " + c.want; err != nil || got.String() != want {
			t.Errorf("got %q, %v\nwant %q", got, err, want)
		}
	}
}

func TestCommonWordsAreTheHundredCommonestInAnyCase(t *testing.T) {
	rows := func(yield func(shard.Row, error) bool) {
		for i := range 150 {
			yield(shard.Row{SourceTokens: []string{"Why", fmt.Sprintf("w%03d", i)}, TargetTokens: []string{"why", "w149"}}, nil)
		}
	}
	got, err := conditions.CommonWords(rows)
	if err != nil || len(got) != 100 || !slices.Equal(got[:3], []string{"why", "w149", "w000"}) || got[99] != "w097" {
		t.Errorf("got %v, %v", got, err)
	}
}
