package train_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/phrasemill/phrasemill/generate"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/model/modeldir"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
	"github.com/phrasemill/phrasemill/pipeline"
	"github.com/phrasemill/phrasemill/synonyms"
	"github.com/phrasemill/phrasemill/train"
)

var swaps = [][2]string{{"car", "motor vehicle"}, {"sofa", "couch"}, {"rug", "carpet"}, {"shop", "store"}, {"hat", "cap"}, {"boat", "ship"}}

func write(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// setupKEPN prepares pairs in which a noun becomes its synonym. The thesaurus's file is gone by the
// time it returns.
func setupKEPN(t *testing.T) train.Config {
	neuraltest.Runtime(t)
	var thesaurus string
	var pairs [2]string
	for i, swap := range swaps {
		thesaurus += swap[0] + "\t" + swap[1] + "\tunseen\n"
		for j, who := range []string{"We", "They", "You"} {
			for k, verb := range []string{"like", "want", "sold"} {
				split := 0
				if j == i%3 && k == i/3 {
					split = 1
				}
				pairs[split] += fmt.Sprintf("%s %s the %s.\t%[1]s %[2]s the %[4]s.\n", who, verb, swap[0], swap[1])
			}
		}
	}
	p, path := pipeline.DefaultConfig(), write(t, "thesaurus.tsv", thesaurus)
	p.Train, p.Dev = []string{write(t, "train.tsv", pairs[0]+"We want it.\tWe like it.\n")}, []string{write(t, "dev.tsv", pairs[1])}
	p.Output, p.Thesaurus = t.TempDir(), must(synonyms.Open(path))
	if must(pipeline.Prepare(t.Context(), p)); os.Remove(path) != nil {
		t.Fatal("the thesaurus is still there")
	}
	c := train.DefaultConfig()
	c.Build, c.Output, c.Model, c.BatchSize, c.Threads, c.BLEURows = p.Output, t.TempDir(), train.KEPN, 8, 1, 0
	return c
}

func TestKEPNLearnsToUseItsSynonyms(t *testing.T) {
	c := setupKEPN(t)
	c.Steps, c.BLEURows, c.Dropout = 120, 6, 0
	var phases []string
	c.OnStep = func(s train.Step) { phases = append(phases, fmt.Sprint(s.Phase, s.Step)) }
	kept := run(t, c).Kept
	if *kept.DevBLEU < 99 || *kept.DevLabellingF1 < 99 || !slices.Equal(phases[:4], []string{"labelling1", "labelling6", "joint7", "joint10"}) {
		t.Errorf("BLEU %.1f and F1 %.1f after %q", *kept.DevBLEU, *kept.DevLabellingF1, phases)
	}
	for _, int8 := range []bool{false, true} {
		model := must(generate.Open(t.Context(), c.Output, generate.Options{Int8: int8}))
		requests := []generate.Request{
			{Source: "We like the car.", Attention: true}, {Source: "We want it.", Attention: true},
			{Source: "They sold the sofa, the rug and the zither.", Attention: true}, {Source: "We like the car.", Exemplar: "Is it?"},
		}
		results := must(model.Generate(t.Context(), requests))
		for i, want := range results[:3] {
			if alone := must(model.Generate(t.Context(), requests[i:i+1]))[0]; want.Err != nil || alone.Paraphrases[0].Text != want.Paraphrases[0].Text {
				t.Fatalf("in a batch %+v, alone %+v", want, alone)
			}
		}
		for _, keyword := range []string{"Couch", "store."} {
			forced := must(model.Generate(t.Context(), []generate.Request{{Source: "We like the car.", Keywords: []string{keyword}, ForceKeywords: true}}))[0]
			if forced.Err != nil || !strings.Contains(forced.Paraphrases[0].Text, keyword) {
				t.Errorf("forcing %q gives %+v", keyword, forced)
			}
		}
		_ = model.Close()

		got := results[0].Paraphrases[0]
		want := &generate.Attention{
			Source: strings.Fields("We like the car ."), Labels: []bool{false, false, false, true, false}, Synonyms: []string{"motor vehicle"}, Positions: []int{3},
			Output: strings.Fields("we like the motor vehicle ."), Weights: slices.Repeat([][]float32{{1}}, 6),
		}
		if got.Text != "We like the motor vehicle." || !reflect.DeepEqual(got.Attention, want) {
			t.Errorf("got %q with %+v", got.Text, got.Attention)
		}
		if none := results[1].Paraphrases[0]; math.IsNaN(none.Score) || len(none.Attention.Synonyms)+len(none.Attention.Weights[0]) != 0 {
			t.Errorf("with no synonyms: %+v", none)
		}
		two := results[2].Paraphrases[0].Attention
		if w := two.Weights[0]; !slices.Equal(two.Synonyms, []string{"couch", "carpet"}) || math.Abs(float64(w[0]+w[1]-1)) > 1e-5 || results[2].Unknown != nil {
			t.Errorf("got %+v, and unknown %q", two, results[2].Unknown)
		}
		if err := results[3].Err; err == nil || !strings.Contains(err.Error(), "not trained for an exemplar") {
			t.Errorf("with an exemplar: %v", err)
		}
	}
}

// Each made-up name is in one pair alone, and a vocabulary of 20 words has none of them.
func TestKEPNCopiesWordsThatItDoesNotKnow(t *testing.T) {
	neuraltest.Runtime(t)
	var pairs string
	for i := range 300 {
		a, b := fmt.Sprintf("zor%cb%c", 'a'+i%26, 'a'+i/26), fmt.Sprintf("mip%cd%c", 'a'+i/26, 'a'+i%26)
		pairs += fmt.Sprintf("Does %s buy %s?\tIs %[2]s bought by %[1]s?\n", a, b)
	}
	p := pipeline.DefaultConfig()
	p.Train, p.Output = []string{write(t, "train.tsv", pairs)}, t.TempDir()
	must(pipeline.Prepare(t.Context(), p))
	for _, plain := range []bool{false, true} {
		c := train.DefaultConfig()
		c.Build, c.Output, c.Model, c.Steps, c.BatchSize, c.Threads, c.Dropout = p.Output, t.TempDir(), train.KEPN, 100, 8, 1, 0
		c.KEPN = train.KEPNConfig{Words: 20, NoSynonyms: plain}
		run(t, c)
		model := must(generate.Open(t.Context(), c.Output, generate.Options{}))
		results := must(model.Generate(t.Context(), []generate.Request{
			{Source: "Does Quentin buy zithers?"},
			{Source: "Does Quentin buy zithers?", Temperature: 5, N: 32},
			{Source: "Does Quentin buy zithers?", Keywords: []string{"zithers"}, ForceKeywords: true},
		}))
		_ = model.Close()
		if got := results[0].Paraphrases[0].Text; got != "Is zithers bought by Quentin?" {
			t.Errorf("got %q", got)
		}
		if forced := results[2]; forced.Err != nil || !strings.Contains(forced.Paraphrases[0].Text, "zithers") {
			t.Errorf("forcing a copied word gives %+v", forced)
		}
		for _, drawn := range results[1].Paraphrases {
			if strings.Contains(drawn.Text, "<") {
				t.Errorf("drew %q", drawn.Text)
			}
		}
	}
}

// The first release trained this model for 300 steps. Its model has no pointer, and had learnt to write <unk>.
func TestAKEPNOfTheFirstReleaseGeneratesAndResumes(t *testing.T) {
	neuraltest.Runtime(t)
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/format-1-kepn")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	paraphrase := func() string {
		model := must(generate.Open(t.Context(), "model", generate.Options{}))
		defer func() { _ = model.Close() }()
		return must(model.Generate(t.Context(), []generate.Request{{Source: "We like the zither."}}))[0].Paraphrases[0].Text
	}
	if got := paraphrase(); got != "We like the zither." {
		t.Errorf("got %q", got)
	}
	var log strings.Builder
	c := train.DefaultConfig()
	c.Build, c.Output, c.Model, c.Steps, c.BatchSize, c.Threads, c.Log = "build", "model", train.KEPN, 310, 8, 1, &log
	c.LearningRate, c.Dropout, c.KEPN.Vectors = 0.02, 0, "vectors.txt"
	if run(t, c); !strings.Contains(log.String(), "resuming after step 300") || paraphrase() != "We like the zither." {
		t.Errorf("got %q after\n%s", paraphrase(), &log)
	}
	c.Steps, c.Seed = 2, c.Seed+1
	if run(t, c); must(modeldir.Open("model")).Architecture.CopySlots == 0 {
		t.Error("a new run in its folder cannot copy")
	}
}

func TestKEPNResumesInEitherPhaseAndBetweenThem(t *testing.T) {
	whole := setupKEPN(t)
	whole.Steps, whole.KEPN.LabellingSteps, whole.LogEvery = 6, 3, 1
	run(t, whole)
	stopped := elsewhere(t, whole)
	for _, step := range []int{2, 3, 4} {
		interrupt(t, stopped, step)
	}
	if run(t, stopped); weights(stopped) != weights(whole) || read(stopped.Output, "log.jsonl") != read(whole.Output, "log.jsonl") {
		t.Error("the runs differ")
	}

	further := elsewhere(t, whole)
	further.Model, further.Steps, further.KEPN.LabellingSteps = whole.Output, 1, -1
	if run(t, further); must(modeldir.Open(further.Output)).Thesaurus == nil {
		t.Error("a model that was trained further has no thesaurus")
	}
}

func TestKEPNsAblationsHaveTheirOwnWeightsAndOneVocabulary(t *testing.T) {
	c := setupKEPN(t)
	c.Steps, c.BLEURows = 2, 1
	var tokenizers []string
	for parts, want := range map[train.KEPNConfig]string{
		{}:                  "labeller position_attention synonym_attention",
		{NoPositions: true}: "labeller synonym_attention",
		{NoLabelling: true}: "position_attention synonym_attention",
		{NoSynonyms: true}:  "",
	} {
		c.KEPN = parts
		run(t, c)
		found := map[string]bool{}
		for name := range must(modeldir.Open(c.Output)).Weights {
			found[strings.Split(name, ".")[0]] = true
		}
		got := slices.DeleteFunc([]string{"labeller", "position_attention", "synonym_attention"}, func(part string) bool { return !found[part] })
		if strings.Join(got, " ") != want || strings.Contains(read(c.Output, "log.jsonl"), "labelling") != found["labeller"] {
			t.Errorf("%+v has %q", parts, got)
		}
		tokenizers = append(tokenizers, read(c.Output, "tokenizer.json"))
	}
	if len(slices.Compact(tokenizers)) != 1 {
		t.Error("the vocabularies differ")
	}
}

func TestChangedVectorsAreAnotherRun(t *testing.T) {
	c := setupKEPN(t)
	c.Steps, c.KEPN.Vectors = 4, write(t, "vectors.txt", "sofa 1 2 3 4\n")
	interrupt(t, c, 1)
	put(t, filepath.Dir(c.KEPN.Vectors), "vectors.txt", "sofa 4 3 2 1\n")
	if _, err := train.Run(t.Context(), c); fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), "vectors that it began from") {
		t.Errorf("got %v", err)
	}
}

func TestABaseThatCannotReadTheCorpusIsRefused(t *testing.T) {
	base := setupKEPN(t)
	base.Steps = 2
	run(t, base)
	c := setup(t)
	c.Model = base.Output
	if _, err := train.Run(t.Context(), c); fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), "of the training text") {
		t.Errorf("got %v", err)
	}
}

func TestKEPNStartsFromVectorsAndCutsSentences(t *testing.T) {
	c := setupKEPN(t)
	c.Steps, c.LearningRate, c.MaxTokens = 1, 1e-9, 4
	c.KEPN = train.KEPNConfig{Preset: "paper", MaxWords: 3, Vectors: write(t, "vectors.txt", "sofa 1 2 3 4 5 6 7 8 9 -10\n")}
	if s := run(t, c); s.TooLong > 0 {
		t.Errorf("%d rows were not cut", s.TooLong)
	}
	m := must(modeldir.Open(c.Output))
	id, _ := m.Vocabulary.ID("sofa")
	if v := m.Weights[m.Architecture.Embedding()].Floats()[id*10:][:10]; math.Abs(float64(v[9]/v[1]+5)) > 1e-4 || m.Architecture.Dropout != 0.3 || m.Architecture.CopySlots > 0 || !m.Recipe.HasPaperPreset() {
		t.Errorf("the embedding is %v, and the dropout %g", v, m.Architecture.Dropout)
	}

	for want, change := range map[string]func(*train.Config){
		"no other conditions":          func(c *train.Config) { c.Conditions = "pos" },
		"need train.Config.Model kepn": func(c *train.Config) { c.Model = train.Transformer },
		"must be small or paper":       func(c *train.Config) { c.KEPN.Preset = "huge" },
		"keeps its size":               func(c *train.Config) { c.Model = c.Output },
		"absent.txt":                   func(c *train.Config) { c.KEPN.Vectors = "absent.txt" },
	} {
		wrong := c
		change(&wrong)
		if _, err := train.Run(t.Context(), wrong); fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestKEPNSaysWhenTimeRanOutBeforeItsJointPhase(t *testing.T) {
	c := setupKEPN(t)
	c.Steps, c.KEPN.LabellingSteps, c.TimeLimit = 3, 1, time.Nanosecond
	for step, want := range []bool{true, false} {
		var log strings.Builder
		c.Log = &log
		if run(t, c); strings.Contains(log.String(), "not begun to learn to paraphrase") != want {
			t.Errorf("after step %d:\n%s", step+1, &log)
		}
	}
}

func TestTheModelsNameMayBeTheOutputsToo(t *testing.T) {
	c := setupKEPN(t)
	t.Chdir(t.TempDir())
	var log strings.Builder
	c.Model, c.Output, c.Steps, c.Log = "KEPN", "KEPN", 4, &log
	interrupt(t, c, 1)
	if run(t, c); !strings.Contains(log.String(), "resuming after step") {
		t.Errorf("the run began again:\n%s", &log)
	}
}
