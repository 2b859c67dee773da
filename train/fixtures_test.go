package train_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/phrasemill/phrasemill/internal/model/modeldir"
	"github.com/phrasemill/phrasemill/internal/model/seq2seq"
	"github.com/phrasemill/phrasemill/internal/model/vocabulary"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
	"github.com/phrasemill/phrasemill/internal/testutil/shardtest"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/train"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var animals = []string{"cats", "dogs", "owls", "bees", "rats", "hens", "eels", "cows"}

const (
	passive = "toys are sold by shops"
	cleft   = "it is shops that sell toys"
)

// chases returns rows in which only the exemplar tells which of two forms the target has. The keyword
// depends on the source alone.
func chases(t *testing.T) (rows []shard.Row) {
	row := shardtest.Rows(t, 1)[0]
	for i, a := range animals {
		for _, b := range animals {
			row.Source, row.KeywordsTFIDF = a+" chase "+b, []string{animals[(i+1)%len(animals)]}
			row.Exemplar, row.ExemplarByPOS, row.Target = passive, passive, b+" are chased by "+a
			rows = append(rows, row)
			row.Exemplar, row.ExemplarByPOS, row.Target = cleft, cleft, "it is "+a+" that chase "+b
			rows = append(rows, row)
		}
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	return rows
}

// tinyT5 writes a model with random weights, and a vocabulary of the rows' words.
func tinyT5(t *testing.T, rows []shard.Row, width int) string {
	var texts []string
	for _, row := range rows {
		texts = append(texts, row.Source, row.Target, row.Exemplar)
	}
	m := &modeldir.Model{Vocabulary: must(vocabulary.Learn(slices.Values(texts), 400))}
	m.Architecture = must(seq2seq.Parse(fmt.Appendf(nil, `{"model_type": "t5", "vocab_size": %d, "d_model": %d, "d_kv": %d, "d_ff": %d,
		"num_heads": 4, "num_layers": 1, "decoder_start_token_id": %d, "eos_token_id": %d, "pad_token_id": %d}`,
		m.Vocabulary.Size(), width, width/4, 2*width, vocabulary.LearntStart, vocabulary.LearntEnd, vocabulary.LearntPad)))
	m.Weights, m.Recipe = m.Architecture.Random(1), modeldir.Recipe{Task: modeldir.Paraphrase, Conditions: "none"}
	dir := filepath.Join(t.TempDir(), "base")
	if err := m.Write(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

// setup returns a short run on chases, whose last 8 rows are the development split.
func setup(t *testing.T) train.Config {
	neuraltest.Runtime(t)
	rows, c := chases(t), train.DefaultConfig()
	c.Build = shardtest.Build{Train: rows[:120], Dev: rows[120:], ShardRows: 50}.Publish(t, t.TempDir())
	c.Model, c.Output = tinyT5(t, rows, 32), filepath.Join(t.TempDir(), "model")
	c.Steps, c.BatchSize, c.LearningRate, c.Threads, c.BLEURows = 24, 16, 0.01, 1, 0
	return c
}

func run(t *testing.T, c train.Config) train.Summary {
	t.Helper()
	summary, err := train.Run(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

func read(dir string, name ...string) string {
	return string(must(os.ReadFile(filepath.Join(dir, filepath.Join(name...)))))
}

func weights(c train.Config) string { return read(c.Output, "model.safetensors") }

func elsewhere(t *testing.T, c train.Config) train.Config {
	c.Output = t.TempDir()
	return c
}
