package decode

import (
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"github.com/phrasemill/phrasemill/internal/model/modeldir"
	"github.com/phrasemill/phrasemill/internal/model/seq2seq"
	"github.com/phrasemill/phrasemill/internal/nn/safetensors"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
)

const fixtures = "../seq2seq/testdata"

// recorded is what transformers generated.
type recorded struct {
	Inputs   [][]int64
	Searches []struct {
		Beam, MaxTokens int
		LengthPenalty   float64
		EarlyStopping   string
		Want            [][]Output
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type tiny struct {
	*seq2seq.Architecture
	weights seq2seq.Weights
	recorded
}

func forEachTiny(t *testing.T, test func(t *testing.T, m tiny)) {
	for _, name := range []string{"t5", "flan-t5", "mt5", "bart", "pegasus", "prophetnet", "transformer"} {
		t.Run(name, func(t *testing.T) { test(t, loadTiny(t, name)) })
	}
}

func loadTiny(t *testing.T, name string) (m tiny) {
	t.Helper()
	neuraltest.Runtime(t)
	config, err := os.ReadFile(filepath.Join(fixtures, name, "config.json"))
	check(t, err)
	m.Architecture, err = seq2seq.Parse(config)
	check(t, err)
	file, err := os.Open(filepath.Join(fixtures, name, "model.safetensors"))
	check(t, err)
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	check(t, err)
	tensors, err := safetensors.Open(file, info.Size())
	check(t, err)
	m.weights, err = m.Load(tensors)
	check(t, err)
	m.recorded = neuraltest.Cases[recorded](t, filepath.Join(fixtures, name, "cases.json"))[0]
	return m
}

func (m tiny) open(t *testing.T, o Options) *Decoder {
	t.Helper()
	d, err := Open(t.Context(), m.Architecture, m.weights, o)
	check(t, err)
	t.Cleanup(func() { check(t, d.Close()) })
	return d
}

func run(t *testing.T, d *Decoder, jobs ...Job) [][]Output {
	t.Helper()
	outputs, err := d.Run(t.Context(), jobs)
	check(t, err)
	return outputs
}

func (r recorded) hold(t *testing.T, d *Decoder) {
	t.Helper()
	var jobs []Job
	var want [][]Output
	for _, s := range r.Searches {
		if s.EarlyStopping != "false" {
			continue
		}
		if s.Beam == 1 {
			s.LengthPenalty = 0 // a greedy score is recorded as a plain sum
		}
		for i, source := range r.Inputs {
			jobs = append(jobs, Job{Source: source, Beam: s.Beam, N: s.Beam, LengthPenalty: s.LengthPenalty, MaxTokens: s.MaxTokens, AllowEmpty: true})
			want = append(want, s.Want[i])
		}
	}
	if !slices.ContainsFunc(jobs, func(j Job) bool { return j.Beam > 1 }) {
		t.Fatal("no beam search is recorded")
	}
	for i, got := range run(t, d, jobs...) {
		tolerance := 1e-4
		if jobs[i].Beam == 1 && len(d.kinds) > 1000 {
			// Over a real vocabulary, the recorded sum is itself 2e-4 from one in double precision.
			tolerance = 5e-4
		}
		same := slices.EqualFunc(got, want[i], func(got, want Output) bool {
			if !got.Truncated {
				got.Tokens = append(got.Tokens, d.end)
			}
			return slices.Equal(got.Tokens, want.Tokens) && math.Abs(got.Score-want.Score) < tolerance*max(1, -want.Score)
		})
		if !same {
			t.Errorf("%+v:\n got %v\nwant %v", jobs[i], got, want[i])
		}
	}
}

func TestTinyModelsSearchAsTransformersDoes(t *testing.T) {
	forEachTiny(t, func(t *testing.T, m tiny) { m.hold(t, m.open(t, Options{})) })
}

func TestRealModelsSearchAsTransformersDoes(t *testing.T) {
	for name, large := range map[string]bool{
		"google-t5/t5-small": false, "google/flan-t5-small": false, "facebook/bart-base": true, "facebook/bart-large-cnn": true,
	} {
		t.Run(path.Base(name), func(t *testing.T) {
			if large && os.Getenv("PHRASEMILL_LARGE_MODELS") == "" {
				t.Skip("it takes gigabytes; set PHRASEMILL_LARGE_MODELS=1 to run it")
			}
			neuraltest.Runtime(t)
			m, err := modeldir.Pretrained(t.Context(), name, nil)
			neuraltest.Check(t, err)
			d := tiny{Architecture: m.Architecture, weights: m.Weights}.open(t, Options{})
			neuraltest.Cases[recorded](t, filepath.Join(fixtures, path.Base(name)+".json"))[0].hold(t, d)
		})
	}
}
