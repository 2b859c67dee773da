package meaning

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
	"github.com/phrasemill/phrasemill/syntax"
)

// example is a line of a file in testdata.
type example struct {
	Pair
	kind string
}

func analyse(t *testing.T, lang language.Language, source, target string) Pair {
	t.Helper()
	analyser, err := lang.Analyser(nil)
	neuraltest.Check(t, err)
	sentences, err := analyser.Analyse(t.Context(), source, target)
	neuraltest.Check(t, err)
	return Pair{sentences[0], sentences[1]}
}

// examples returns each English pair twice: as written, and in lower case with spaces between its tokens.
func examples(t *testing.T, lang language.Language, path string) []example {
	t.Helper()
	data, err := os.ReadFile(path)
	neuraltest.Check(t, err)
	tokenised := func(s syntax.Sentence) string { return strings.ToLower(strings.Join(syntax.Words(s.Tokens), " ")) }
	var all []example
	for line := range strings.Lines(string(data)) {
		if line[0] == '#' {
			continue
		}
		fields := strings.Split(line, "\t")
		pair := analyse(t, lang, fields[1], fields[2])
		all = append(all, example{pair, fields[0]})
		if lang == language.English {
			all = append(all, example{analyse(t, lang, tokenised(pair.Source), tokenised(pair.Target)), fields[0]})
		}
	}
	return all
}

func open(t *testing.T, config Config) *Scorer {
	t.Helper()
	s, err := Open(t.Context(), config)
	neuraltest.Check(t, err)
	t.Cleanup(func() { neuraltest.Check(t, s.Close()) })
	return s
}

func score(t *testing.T, s *Scorer, pairs ...Pair) []float32 {
	t.Helper()
	scores, err := s.Score(t.Context(), pairs)
	neuraltest.Check(t, err)
	return scores
}

func TestScores(t *testing.T) {
	for lang, path := range map[language.Language]string{
		language.English: "testdata/english.tsv",
		language.Chinese: "testdata/chinese.tsv",
	} {
		t.Run(string(lang), func(t *testing.T) {
			s := open(t, Config{Language: lang})
			all := examples(t, lang, path)
			var pairs []Pair
			for _, e := range all {
				pairs = append(pairs, e.Pair)
			}
			scores := score(t, s, pairs...)
			for i, e := range all {
				passes := scores[i] >= DefaultThreshold
				if passes != strings.HasPrefix(e.kind, "same") || !(scores[i] >= 0 && scores[i] <= 1) {
					t.Errorf("%s: %q and %q have the score %.2f (rule %q)", e.kind, e.Source.Text, e.Target.Text,
						scores[i], brokenRule(sideOf(e.Source), sideOf(e.Target)))
				}
			}
			checkScoresStandAlone(t, s, pairs, scores)
		})
	}
}

// checkScoresStandAlone scores some of the pairs again: alone, reversed and all at once. The cache of scores
// and the equality of shards rest on this. It takes real models, since the runtime picks its kernels by size.
func checkScoresStandAlone(t *testing.T, s *Scorer, pairs []Pair, scores []float32) {
	var group sync.WaitGroup
	for i := 0; i < len(pairs); i += 1 + len(pairs)/60 {
		group.Go(func() {
			alone, err := s.Score(t.Context(), []Pair{{Source: pairs[i].Target, Target: pairs[i].Source}})
			if err != nil || alone[0] != scores[i] {
				t.Errorf("%q has %v in a batch, and alone and reversed %v, %v", pairs[i].Source.Text, scores[i], alone, err)
			}
		})
	}
	group.Wait()
}

// tinyConfig names the tiny random models, of which the classifier gets the labels of inference.
func tinyConfig(t *testing.T, labels string) Config {
	dir := t.TempDir()
	neuraltest.Check(t, os.CopyFS(dir, os.DirFS(neuraltest.Model(t, "roberta"))))
	settings, err := os.ReadFile(dir + "/config.json")
	neuraltest.Check(t, err)
	labelled := strings.Replace(string(settings), "{", `{"id2label": `+labels+",", 1)
	neuraltest.Check(t, os.WriteFile(dir+"/config.json", []byte(labelled), 0o644))
	return Config{EmbeddingModel: neuraltest.Model(t, "bert"), EntailmentModel: dir}
}

const inferenceLabels = `{"0": "ENTAILMENT", "1": "CONTRADICTION"}`

func TestOddPairs(t *testing.T) {
	s := open(t, tinyConfig(t, inferenceLabels))
	pairs := []Pair{
		{},
		{Source: analyse(t, language.English, "Owls hunt.", "-").Source},
		analyse(t, language.English, "$ € -", "</s> 0 km 99:99"),
		analyse(t, language.English, strings.Repeat("owls hunt ", 120), strings.Repeat("dogs bark at ", 80)),
		analyse(t, language.English, strings.Repeat("9", 400)+" million", "nan infinity"),
	}
	scores := score(t, s, pairs...)
	if slices.ContainsFunc(scores, func(x float32) bool { return !(x >= 0 && x <= 1) }) {
		t.Errorf("got the scores %v", scores)
	}
	if none := score(t, s); len(none) != 0 {
		t.Errorf("no pairs have the scores %v", none)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Score(ctx, pairs); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gives %v", err)
	}
}

func TestFingerprintFollowsModelsAndLanguage(t *testing.T) {
	fingerprint := func(config Config) string { return open(t, config).Fingerprint() }
	plain := fingerprint(tinyConfig(t, inferenceLabels))
	if fingerprint(tinyConfig(t, inferenceLabels)) != plain {
		t.Error("a copy has another fingerprint")
	}
	otherEmbedder := tinyConfig(t, inferenceLabels)
	otherEmbedder.EmbeddingModel = otherEmbedder.EntailmentModel
	for _, config := range []Config{
		otherEmbedder,
		tinyConfig(t, `{"1": "entailment", "0": "contradiction"}`),
		{Language: language.Chinese, EmbeddingModel: neuraltest.Model(t, "bert")},
	} {
		if fingerprint(config) == plain {
			t.Errorf("%+v kept the fingerprint", config)
		}
	}
}

func TestUnusableSettings(t *testing.T) {
	neuraltest.Runtime(t)
	bert := neuraltest.Model(t, "bert")
	for want, config := range map[string]Config{
		"unknown language":                  {Language: "fr"},
		"unknown device":                    {Device: "tpu"},
		"Chinese is scored without":         {Language: language.Chinese, EntailmentModel: bert},
		"must be of the type roberta":       {EmbeddingModel: bert, EntailmentModel: bert},
		"with entailment and contradiction": tinyConfig(t, `{"0": "sad", "1": "glad"}`),
	} {
		_, err := Open(t.Context(), config)
		if fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
