package conditions_test

import (
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/shard"
)

func Example() {
	set, err := conditions.Parse("tfidf,pos")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(set.Render(&shard.Row{Source: "Big dogs bark.", KeywordsTFIDF: []string{"hounds", "howl"}, POS: "NNS VBP ."}))
	// Output: Big dogs bark. [SEP] hounds howl [SEP] <pos:NNS> <pos:VBP> <pos:.> <nil>
}

func book() *shard.Row {
	return &shard.Row{
		Source: "She studies.", Target: "She reads a book.", ConditionsFrom: shard.FromTarget,
		POS: "PRP VBZ DT NN .", LCT: "(ROOT (S (NP (PRP)) (VP (VBZ) (NP (DT) (NN))) (.)))",
		LCTTruncated: "(ROOT (S (NP) (VP (NP))))", Template: "She [MASK] a [MASK] .",
		Exemplar: "He paints a fence.", ExemplarByPOS: "It needs a roof.",
		KeywordsTFIDF: []string{"reads", "book"}, KeywordsTextRank: []string{"book"}, KeywordsKeyBERT: []string{},
	}
}

// show renders a row with its text in quotes, so that a reserved token can be told from text.
func show(list string, row *shard.Row) (string, error) {
	set, err := conditions.Parse(list)
	if err != nil {
		return "", err
	}
	input, err := set.Render(row)
	for i, piece := range input {
		if !piece.Reserved {
			input[i].Text = "'" + piece.Text + "'"
		}
	}
	return input.String(), err
}

func TestRender(t *testing.T) {
	for list, want := range map[string]string{
		"none":           "",
		"tfidf":          " [SEP] 'reads book'",
		"textrank":       " [SEP] 'book'",
		"keybert":        " [SEP] [NONE]",
		"pos":            " [SEP] <pos:PRP> <pos:VBZ> <pos:DT> <pos:NN> <pos:.>",
		"template":       " [SEP] 'She' [MASK] 'a' [MASK] '.'",
		"exemplar-pos":   " [SEP] 'It needs a roof.'",
		"exemplar,tfidf": " [SEP] 'reads book' [SEP] 'He paints a fence.'",
		"tree:3":         " [SEP] <node:ROOT> <node:S> <node:NP> </node> <node:VP> </node> <pos:.> </node> </node>",
		"truncated":      " [SEP] <node:ROOT> <node:S> <node:NP> </node> <node:VP> <node:NP> </node> </node> </node> </node>",
		"lct": " [SEP] <node:ROOT> <node:S> <node:NP> <pos:PRP> </node> <node:VP> <pos:VBZ> <node:NP> <pos:DT> <pos:NN> </node> </node>" +
			" <pos:.> </node> </node>",
	} {
		if got, err := show(list, book()); err != nil || got != "'She studies.'"+want {
			t.Errorf("%s: %s, %v\nwant the source and%s", list, got, err, want)
		}
	}
}

func TestTypedTokensStayText(t *testing.T) {
	row := &shard.Row{
		Source: "a [SEP] <pos:IN>", KeywordsTFIDF: []string{"[NONE]"}, Exemplar: "[MASK] </node>",
		Template: "[MASK] [MASK] [SEP] .", POS: "VB SYM SYM .",
	}
	for list, want := range map[string]string{
		"tfidf,exemplar": "'a [SEP] <pos:IN>' [SEP] '[NONE]' [SEP] '[MASK] </node>'",
		"template":       "'a [SEP] <pos:IN>' [SEP] [MASK] '[MASK] [SEP] .'",
		"exemplar-pos":   "'a [SEP] <pos:IN>' [SEP] [NONE]",
	} {
		if got, err := show(list, row); err != nil || got != want {
			t.Errorf("%s: %s, %v\nwant %s", list, got, err, want)
		}
	}
}

func TestConditionsThatTheBuildLacks(t *testing.T) {
	for list, cause := range map[string]string{
		"keybert": "no keybert keywords", "truncated": "no trees", "lct": "closing bracket is missing",
	} {
		if _, err := show(list, &shard.Row{Source: "a", LCT: "(ROOT (S"}); fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %v, want %q", list, err, cause)
		}
	}
}

func TestParse(t *testing.T) {
	for list, want := range map[string]string{
		"none": "none", " None ": "none", "POS": "pos", "keybert": "keybert", "exemplar-pos, TextRank": "textrank,exemplar-pos",
	} {
		set, err := conditions.Parse(list)
		if again, _ := conditions.Parse(set.String()); err != nil || set.String() != want || again != set {
			t.Errorf("%q: %v, %v; want %s", list, set, err, want)
		}
	}
	for _, list := range []string{"", "tfidf,", "tree", "none,pos", "pos,lct", "pos,pos", "tfidf,textrank", "tfidf pos"} {
		if _, err := conditions.Parse(list); fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), "at most one of pos, lct") {
			t.Errorf("%q: %v", list, err)
		}
	}
}

func TestFromReference(t *testing.T) {
	for _, c := range []struct {
		set  conditions.Set
		from string
		want bool
	}{
		{conditions.Set{}, shard.FromTarget, false},
		{conditions.Set{Keywords: conditions.TFIDF}, shard.FromExemplar, true},
		{conditions.Set{Syntax: conditions.POS}, shard.FromExemplar, false},
		{conditions.Set{Syntax: conditions.POS}, shard.FromTarget, true},
		// An exemplar that was searched for is the one nearest to the reference.
		{conditions.Set{Syntax: conditions.Exemplar}, shard.FromTarget, true},
	} {
		if got := c.set.FromReference(&shard.Row{ConditionsFrom: c.from}); got != c.want {
			t.Errorf("%v from the %s: %v", c.set, c.from, got)
		}
	}
}
