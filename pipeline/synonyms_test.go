package pipeline

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/cluster/remote"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/internal/model/rerank"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/synonyms"
)

func miningJob(t *testing.T, rows ...string) *job {
	j := newJob(t, rows)
	j.Parser, j.Synonyms = nil, []string{"corpus"}
	return j
}

func synonymsByRow(j *job, split string) (all []string) {
	for _, row := range j.rows(split) {
		all = append(all, strings.Join(row.Synonyms, "|"))
	}
	return all
}

func TestMinedSynonymsComeFromOtherClustersAlone(t *testing.T) {
	j := miningJob(t,
		// Three clusters turn "fix" into "mend", so each has two others.
		"How do I fix a tire?\tHow do I mend a tire?",
		"Can she fix the roof?\tCan she mend the roof?",
		"He fixed the clock.\tHe mended the clock.",
		// Two turn "big" into "vast", so each has one other.
		"It is a big lake.\tIt is a vast lake.",
		"They have a big farm.\tThey have a vast farm.",
		// One turns "shop" into "store", however often.
		"Where is the shop now?\tWhere is the store now?",
		"Where is the store now?\tWhere was the shop then?",
		"Where was the shop then?\tWhere was the store then?",
	)
	j.Dev = []string{writeFile(t, "dev.tsv", "source\ttarget",
		"We fixed a big shop.\tWe repaired a huge market.", "You fixed a big shop.\tYou repaired a huge market.",
		"I fixed a big shop.\tI repaired a huge market.")}
	j.prepare()
	if got, want := synonymsByRow(j, shard.Train), []string{"mend", "mend", "mended", "", "", "", "", ""}; !slices.Equal(got, want) {
		t.Errorf("the training rows have %q, want %q", got, want)
	}
	if got := synonymsByRow(j, shard.Dev); got[0] != "mended|vast" {
		t.Errorf("the development rows have %q", got)
	}

	thesaurus, err := language.ThesaurusOf(j.open())
	must(t, err)
	stored, err := synonyms.Encode(thesaurus)
	must(t, err)
	thesaurus, err = synonyms.Decode(stored)
	must(t, err)
	analyser, err := language.English.Analyser(nil)
	must(t, err)
	s, err := analyser.Analyse(t.Context(), "We fixed a big shop.")
	must(t, err)
	if got := synonyms.Find(thesaurus, s[0].Tokens, 15).Synonyms; !slices.Equal(got, []string{"mended", "vast"}) {
		t.Errorf("the stored lexicon gives %q", got)
	}
}

func TestMinedSynonymsAreNotCoarseAndLeavePhrasesAlone(t *testing.T) {
	j := miningJob(t, "They give money.\tThey donate money.", "We give blood.\tWe donate blood.",
		"It is the worst car.\tIt is the crappiest car.", "That was the worst day.\tThat was the crappiest day.")
	j.Synonyms = []string{"thesaurus", "corpus"}
	j.Dev = []string{writeFile(t, "dev.tsv", "source\ttarget", "I give it.\tSo I do.", "I give up.\tI quit.", "It is the worst one.\tNone is worse.")}
	j.prepare()
	if got := synonymsByRow(j, shard.Dev); !strings.Contains(got[0], "donate") || got[1] != "" || got[2] == "" || strings.Contains(got[2], "crap") {
		t.Errorf("got %q", got)
	}
}

func TestAPairsOwnTargetCannotReachItsSynonyms(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	nouns := strings.Fields("house river stone bread road garden window")
	noun := func() string { return nouns[rng.IntN(len(nouns))] }
	var sources, rows []string
	pair := func(i int) string { return fmt.Sprintf("%s\tWe saw the %s on day %d.", sources[i], noun(), i) }
	for i := range 60 {
		sources = append(sources, fmt.Sprintf("I saw the %s on day %d.", noun(), i))
		rows = append(rows, pair(i))
	}
	j := miningJob(t, rows...)
	j.Synonyms = []string{"thesaurus", "corpus"}
	j.prepare()
	before, othersChanged := synonymsByRow(j, shard.Train), false
	for i := range 8 {
		changed := slices.Clone(rows)
		changed[i] = pair(i)
		j.setRows(changed)
		j.prepare()
		after := synonymsByRow(j, shard.Train)
		if after[i] != before[i] {
			t.Errorf("%q has %s, and %q has %s", rows[i], before[i], changed[i], after[i])
		}
		othersChanged = othersChanged || !slices.Equal(before, after)
	}
	if !othersChanged {
		t.Error("the targets reach no row's synonyms")
	}
}

func TestContextChoosesTheSenseAndIsCached(t *testing.T) {
	rows := []string{"She sat on the bank of the river.\tShe sat by the water.", "The bank raised its interest rates.\tLoans now cost more."}
	j := miningJob(t, rows...)
	var err error
	j.Thesaurus, err = synonyms.Open(writeFile(t, "words.tsv", "bank\tcompany, shore"))
	must(t, err)
	j.Synonyms, j.SynonymModel = []string{"context"}, neuraltest.Model(t, rerank.EnglishModel)
	j.prepare()
	if got := synonymsByRow(j, shard.Train); !strings.HasPrefix(got[0], "shore") || got[1] != "company" {
		t.Errorf("got %q", got)
	}
	j.MaxSynonyms = 1
	for _, stage := range j.prepare().Stages {
		if stage.Name == "context" && (stage.Cached != 1 || stage.Computed != 0) {
			t.Errorf("the second run did %+v", stage)
		}
	}
	j.Output, j.Parser, j.Thesaurus, j.Synonyms = t.TempDir(), j.parser, nil, []string{"thesaurus", "corpus", "context"}
	j.setRows(randomRows(1, 30))
	j.sameAsLocal(j.submit(remote.Sizes{ChunkRows: 7, TaskRows: 1}, nil))
}

func TestSynonymSettingsThatContradictAreRefused(t *testing.T) {
	for want, change := range map[string]func(*job){
		"it takes thesaurus, corpus, context": func(j *job) { j.Synonyms = []string{"wordnet"} },
		"needs thesaurus among":               func(j *job) { j.Thesaurus = synonyms.WordNet() },
		"needs context among":                 func(j *job) { j.SynonymModel = "folder" },
	} {
		j := miningJob(t, "It is big.\tIt is vast.")
		change(j)
		if _, err := Prepare(t.Context(), j.Config); fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
