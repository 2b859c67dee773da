package pipeline

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/synonyms"
	"github.com/phrasemill/phrasemill/syntax"
)

var chineseRows = []string{"她喜欢音乐。\t她爱听歌曲。", "怎么学习英语？\t如何学好外语？", "他们购买了面包。\t他们买了一些点心。"}

func openBuild(t *testing.T, config Config) (*shard.Build, []shard.Row) {
	t.Helper()
	_, err := Prepare(t.Context(), config)
	must(t, err)
	build, err := shard.Open(config.Output)
	must(t, err)
	t.Cleanup(func() { _ = build.Close() })
	var rows []shard.Row
	for row, err := range build.Rows(shard.Train) {
		must(t, err)
		rows = append(rows, row)
	}
	return build, rows
}

func TestNewSentencesAreAnalysedAsTheirBuildWas(t *testing.T) {
	cilin, err := synonyms.Open(writeFile(t, "cilin.txt", "Gb01A01= 喜欢 喜爱 爱好 欣赏", "Hg01A01= 学习 读书"))
	must(t, err)
	for lang, j := range map[language.Language]*job{language.English: newJob(t, randomRows(1, 5)), language.Chinese: newJob(t, chineseRows)} {
		if j.Parser, j.MaxSynonyms = nil, 2; lang == language.Chinese {
			j.Thesaurus = cilin
		}
		build, rows := openBuild(t, j.Config)
		settings := language.SettingsOf(build.Manifest)
		thesaurus, err := language.ThesaurusOf(build)
		must(t, err)
		analyser, err := settings.Language.Analyser(nil)
		must(t, err)
		if f := build.Manifest.Fingerprints; settings.Language != lang || f.Thesaurus != thesaurus.Fingerprint() || f.Parser != analyser.Fingerprint() {
			t.Errorf("%s: the build has %+v and %+v", lang, settings, f)
		}
		for _, row := range rows {
			s, err := analyser.Analyse(t.Context(), row.Source, row.Target)
			must(t, err)
			found := synonyms.Find(thesaurus, s[0].Tokens, settings.MaxSynonyms)
			if !slices.Equal(found.Synonyms, row.Synonyms) || !slices.Equal(found.Labels, row.SynonymLabels) || syntax.POS(s[1].Tokens) != row.POS {
				t.Errorf("got %+v and %+v for the row %+v", s, found, row)
			}
		}
		if len(rows[0].Synonyms) != 2 {
			t.Errorf("%s: the first row has the synonyms %q", lang, rows[0].Synonyms)
		}
	}
}

type ownThesaurus struct{}

func (ownThesaurus) Synonyms(syntax.Token) []string { return nil }
func (ownThesaurus) Fingerprint() string            { return "own" }

func TestABuildSaysWhyItHasNoThesaurusToGive(t *testing.T) {
	j := newJob(t, chineseRows)
	j.Thesaurus = ownThesaurus{}
	build, _ := openBuild(t, j.Config)
	if _, err := language.ThesaurusOf(build); !errors.Is(err, language.ErrNotStored) {
		t.Errorf("with a program's own: %v", err)
	}
	build.Manifest.Fingerprints.Thesaurus = "" // The first release's Chinese builds may have none.
	if _, err := language.ThesaurusOf(build); !errors.Is(err, language.ErrNoThesaurus) {
		t.Errorf("with none: %v", err)
	}
}

func TestABuildOfTheFirstReleaseGivesTheThesaurusThatItHad(t *testing.T) {
	build, err := shard.Open("../cmd/phrasemill/testdata/format-1/build")
	must(t, err)
	defer func() { _ = build.Close() }()
	thesaurus, err := language.ThesaurusOf(build)
	must(t, err)
	if got, want := thesaurus.Fingerprint(), build.Manifest.Fingerprints.Thesaurus; got != want || got == synonyms.WordNet().Fingerprint() {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestASegmentedFileKeepsEvenItsLongWords(t *testing.T) {
	const doubtful = "机器翻译技术 发展"
	rows := []string{doubtful + "\t技术 在 进步"}
	for _, word := range strings.Fields("音乐 电影 小说 历史 数学 旅行") {
		rows = append(rows, "我 喜欢 "+word+"\t我 爱 "+word)
	}
	j := newJob(t, rows)
	j.Parser, j.Train = nil, append(j.Train, writeFile(t, "raw.tsv", "source\ttarget", doubtful+"\t技术进步很快"))
	_, got := openBuild(t, j.Config)
	if kept, cut := got[0].SourceTokens, got[len(rows)].SourceTokens; len(kept) != 2 || len(cut) <= 2 {
		t.Errorf("the segmented file gives %q, and the other %q", kept, cut)
	}
}

func TestChineseHasTreesFromAParser(t *testing.T) {
	j := newJob(t, chineseRows)
	_, rows := openBuild(t, j.Config)
	if row := rows[0]; row.SourceTree == "" || row.LCTTruncated == "" || row.Exemplar == "" {
		t.Errorf("got %+v", row)
	}
	for _, options := range []index.Options{{Parser: j.parser}, {}} {
		x, err := index.Open(j.Output, options)
		must(t, err)
		answer, err := x.Query(t.Context(), index.Query{Sentence: rows[0].Target})
		if options.Parser != nil && answer.Key != rows[0].LCTTruncated {
			t.Errorf("with the parser: %+v, %v", answer, err)
		} else if options.Parser == nil && !errors.Is(err, index.ErrQuery) {
			t.Errorf("without it: %+v, %v", answer, err)
		}
		must(t, x.Close())
	}
}

func TestRowsOfAnotherLanguageGetAWarning(t *testing.T) {
	for english, want := range map[int]bool{10: true, 100: false} {
		warnings := newJob(t, slices.Concat(randomRows(1, english), chineseRows)).prepare().Manifest.Warnings
		if strings.Contains(strings.Join(warnings, ""), "3 of the") != want {
			t.Errorf("among %d English rows: got %q", english, warnings)
		}
	}
}
