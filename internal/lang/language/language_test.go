package language

import (
	"context"
	"testing"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/parse/english"
)

func TestGuess(t *testing.T) {
	for text, want := range map[string]Language{
		"车站在哪里？": Chinese, "Photoshop Lightroom怎么用": Chinese, "這是什麼": Chinese,
		"What does 你好 mean?": English, "駅はどこですか": English, "12 + 30": English, "": English,
	} {
		if got := Guess(text); got != want {
			t.Errorf("%q is taken for %s", text, got)
		}
	}
}

type renamed struct{ parse.Parser }

func (renamed) Fingerprint() string { return "another" }

func TestChineseIsNeverParsedAsEnglish(t *testing.T) {
	embedded, err := english.NewParser()
	if err != nil {
		t.Fatal(err)
	}
	if a, err := Chinese.Analyser(embedded); err != nil || a.HasTrees() {
		t.Errorf("the embedded parser is used: %v", err)
	}
	a, err := Chinese.Analyser(renamed{embedded})
	if err != nil {
		t.Fatal(err)
	}
	if err := a.CheckParser(context.Background()); fault.Status(err) != fault.StatusInput {
		t.Errorf("another English parser: %v", err)
	}
}
