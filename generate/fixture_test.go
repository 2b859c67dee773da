package generate_test

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/generate"
	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/internal/model/modeldir"
	"github.com/phrasemill/phrasemill/internal/model/seq2seq"
	"github.com/phrasemill/phrasemill/internal/model/vocabulary"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
	"github.com/phrasemill/phrasemill/pipeline"
	"github.com/phrasemill/phrasemill/shard"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture is a build of the example corpus, whose test rows bring exemplars, and a vocabulary for it.
type fixture struct {
	dir        string
	build      *shard.Build
	test       []shard.Row
	vocabulary *vocabulary.Vocabulary
	end        int64
}

func prepare(t *testing.T) *fixture {
	t.Helper()
	neuraltest.Runtime(t)
	config := pipeline.DefaultConfig()
	config.Train, config.Test = []string{"../examples/pairs.tsv"}, []string{"../examples/test.tsv"}
	config.Output, config.Keywords = t.TempDir(), []string{conditions.TFIDF}
	_, err := pipeline.Prepare(t.Context(), config)
	check(t, err)
	f := &fixture{dir: config.Output, end: vocabulary.LearntEnd}
	f.build, err = shard.Open(f.dir)
	check(t, err)
	t.Cleanup(func() { check(t, f.build.Close()) })
	var texts []string
	for row, err := range f.build.Rows(shard.Test) {
		check(t, err)
		f.test, texts = append(f.test, row), append(texts, row.Source, row.Target, row.Exemplar)
	}
	f.vocabulary, err = vocabulary.Learn(slices.Values(slices.Repeat(texts, 3)), 500)
	check(t, err)
	return f
}

// write makes a tiny model with random weights. Its outputs mean nothing, but their scores change with
// each token of the input.
func (f *fixture) write(t *testing.T, recipe modeldir.Recipe) string {
	t.Helper()
	a, err := seq2seq.Parse(fmt.Appendf(nil, `{"model_type": "t5", "vocab_size": %d, "eos_token_id": %d, "tie_word_embeddings": false,
		"d_model": 16, "d_kv": 8, "d_ff": 16, "num_heads": 2, "num_layers": 1}`, f.vocabulary.Size(), f.end))
	check(t, err)
	recipe.Task = cmp.Or(recipe.Task, modeldir.Paraphrase)
	m := &modeldir.Model{Architecture: a, Vocabulary: f.vocabulary, Weights: a.Random(1), Recipe: recipe}
	set, err := conditions.Parse(recipe.Conditions)
	check(t, err)
	reserved, err := vocabulary.Reserved(set, f.build.Rows(shard.Train))
	check(t, err)
	check(t, m.Reserve(reserved, 1))
	dir := filepath.Join(t.TempDir(), "model")
	check(t, m.Write(dir))
	return dir
}

func (f *fixture) open(t *testing.T, recipe modeldir.Recipe, opts generate.Options) *generate.Model {
	t.Helper()
	model, err := generate.Open(t.Context(), f.write(t, recipe), opts)
	check(t, err)
	t.Cleanup(func() { check(t, model.Close()) })
	return model
}

// ask returns the results of requests that must succeed.
func ask(t *testing.T, model *generate.Model, requests ...generate.Request) []generate.Result {
	t.Helper()
	for i := range requests {
		requests[i].MaxTokens = cmp.Or(requests[i].MaxTokens, 8)
	}
	results, err := model.Generate(t.Context(), requests)
	check(t, err)
	for _, result := range results {
		check(t, result.Err)
	}
	return results
}

// distinct counts the different values that the paraphrases have.
func distinct(r generate.Result, of func(generate.Paraphrase) []string) int {
	values := map[string]bool{}
	for _, p := range r.Paraphrases {
		values[strings.Join(of(p), " ")] = true
	}
	return len(values)
}

func text(p generate.Paraphrase) []string { return []string{p.Text} }

func score(r generate.Result) float64 { return r.Paraphrases[0].Score }
