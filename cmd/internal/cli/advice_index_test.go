package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/synonyms"
)

func TestErrorsOfBuildsNameFlagsOnlyOnTheCommandLine(t *testing.T) {
	dir := t.TempDir()
	_, empty := shard.Open(dir)
	_, missing := shard.Open(filepath.Join(dir, "out"))
	_, file := shard.Open("advice_index.go")
	_, english := language.Chinese.Thesaurus(synonyms.WordNet())
	_, foreign := language.ThesaurusOf(&shard.Build{Manifest: &shard.Manifest{Fingerprints: shard.Fingerprints{Thesaurus: "own"}}})
	for err, want := range map[error]string{
		empty:   "make one with 'phrasemill prepare INPUT -o " + dir + "'",
		missing: "make one with 'phrasemill prepare INPUT -o " + filepath.Join(dir, "out") + "'",
		file:    "give the folder that 'phrasemill prepare -o' wrote",
		english: "and --thesaurus is the English WordNet",
		foreign: "with the thesaurus as a file for --thesaurus",
	} {
		if strings.Contains(err.Error(), " -") || !strings.Contains(Message(err), want) {
			t.Errorf("a program reads %q, and a user %q; want no flag, and %q", err, Message(err), want)
		}
	}
}
