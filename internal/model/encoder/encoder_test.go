package encoder

import (
	"bytes"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
)

func open(t *testing.T, config Config) *Encoder {
	t.Helper()
	e, err := Open(t.Context(), config)
	neuraltest.Check(t, err)
	t.Cleanup(func() { neuraltest.Check(t, e.Close()) })
	return e
}

func embed(t *testing.T, e interface {
	Embed(context.Context, []string) ([][]float32, error)
}, texts ...string) [][]float32 {
	t.Helper()
	vectors, err := e.Embed(t.Context(), texts)
	neuraltest.Check(t, err)
	return vectors
}

func states(t *testing.T, e *Encoder, texts ...string) [][]float32 {
	t.Helper()
	sequences := make([][]int64, len(texts))
	for i, text := range texts {
		sequences[i], _ = e.Tokenize(text)
	}
	all, err := e.States(t.Context(), sequences)
	neuraltest.Check(t, err)
	return all
}

func close32(a, b float32) bool { return math.Abs(float64(a-b)) < 2e-5 }

func TestResultsEqualThoseOfTransformers(t *testing.T) {
	for _, c := range neuraltest.Cases[struct {
		Config
		Texts []string
		Want  [][]float32
	}](t, "testdata/cases.json") {
		t.Run(c.Model, func(t *testing.T) {
			c.Model = neuraltest.Model(t, c.Model)
			e := open(t, c.Config)
			var got [][]float32
			if c.Sentences {
				got = embed(t, e, c.Texts...)
				checkBatchesDoNotMatter(t, e)
			} else {
				got = states(t, e, c.Texts...)
			}
			for i := range c.Texts {
				if !slices.EqualFunc(got[i], c.Want[i], close32) {
					t.Errorf("%.40q:\n got %v\nwant %v", c.Texts[i], got[i], c.Want[i])
				}
			}
		})
	}
}

// checkBatchesDoNotMatter tests what the Memo rests on, and so the equality of shards. It takes a
// real model, since the runtime picks its kernels by size.
func checkBatchesDoNotMatter(t *testing.T, e *Encoder) {
	texts := append(strings.Fields(`owl mill ferry brick knot bread night door leaf dog key boat autumn room fee paper mat cat
		chisels accordions overheats`), "owls hunt at night", "dogs bark at cats", "the boat leaves at dawn")
	together := embed(t, e, texts...)
	memo := e.NewMemo()
	for i, text := range texts {
		if !slices.Equal(embed(t, e, text)[0], together[i]) {
			t.Errorf("%q alone differs from it in a batch", text)
		}
		if !slices.EqualFunc(embed(t, memo, texts[i/2:i+1]...), together[i/2:i+1], slices.Equal) {
			t.Errorf("the memo differs at %q", text)
		}
	}
}

func TestMemoRunsATextOnceAndIsBounded(t *testing.T) {
	memo := open(t, Config{Model: "testdata/bert", Sentences: true}).NewMemo()
	memo.room = 2
	first, second := embed(t, memo, "a", "b", "a", "c"), embed(t, memo, "c", "b")
	if &first[0][0] != &first[2][0] || &first[1][0] != &second[1][0] {
		t.Error("a text was run twice")
	}
	if len(memo.vectors) != 2 || !slices.Equal(first[3], second[0]) {
		t.Errorf("a full memo holds %d vectors, and gives %v for %v", len(memo.vectors), second[0], first[3])
	}
}

// variant returns a copy of the tiny BERT with some files changed. A change to nil removes one.
func variant(t *testing.T, changes map[string]func([]byte) []byte) string {
	dir := t.TempDir()
	err := os.CopyFS(dir, os.DirFS("testdata/bert"))
	for name, change := range changes {
		path := filepath.Join(dir, name)
		data, _ := os.ReadFile(path) // a new file starts empty
		if data = change(data); data == nil {
			err = errors.Join(err, os.Remove(path))
		} else {
			err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644))
		}
	}
	neuraltest.Check(t, err)
	return dir
}

func replace(old, with string) func([]byte) []byte {
	return func(data []byte) []byte { return bytes.Replace(data, []byte(old), []byte(with), 1) }
}

func TestPoolingByTheFirstToken(t *testing.T) {
	for _, pooling := range []string{`{"pooling_mode":"cls"}`, `{"pooling_mode_cls_token":true,"pooling_mode_mean_tokens":false}`} {
		e := open(t, Config{Sentences: true, Model: variant(t, map[string]func([]byte) []byte{
			"modules.json":  replace("", `[{"path":"p","type":"sentence_transformers.models.Pooling"}]`),
			"p/config.json": replace("", pooling),
		})})
		want := states(t, e, "owls hunt")[0][:e.Width()]
		if Normalize(want); !slices.Equal(embed(t, e, "owls hunt")[0], want) {
			t.Errorf("%s does not give the first state", pooling)
		}
	}
}

func TestFingerprintFollowsContent(t *testing.T) {
	fingerprint := func(changes map[string]func([]byte) []byte) string {
		return open(t, Config{Model: variant(t, changes)}).Fingerprint()
	}
	plain := fingerprint(nil)
	if fingerprint(nil) != plain {
		t.Error("a copy has another fingerprint")
	}
	for name, change := range map[string]func([]byte) []byte{
		"config.json":       replace(`"gelu"`, `"relu"`),
		"tokenizer.json":    replace(`"lowercase":true`, `"lowercase":false`),
		"model.safetensors": func(data []byte) []byte { data[len(data)/2] ^= 1; return data },
	} {
		if fingerprint(map[string]func([]byte) []byte{name: change}) == plain {
			t.Errorf("a change of %s kept the fingerprint", name)
		}
	}
}

func TestUnusableModels(t *testing.T) {
	neuraltest.Runtime(t)
	remove := func([]byte) []byte { return nil }
	for _, c := range []struct {
		file   string
		change func([]byte) []byte
		want   string
	}{
		{"config.json", replace(`"bert"`, `"mpnet"`), `its type is "mpnet"`},
		{"config.json", replace(`"num_attention_heads": 3`, `"num_attention_heads": 0`), "do not fit together"},
		{"config.json", replace(`"hidden_size": 12`, `"hidden_size": 15`), "has the shape"},
		{"config.json", replace(`"num_hidden_layers": 2`, `"num_hidden_layers": 3`), "no tensor encoder.layer.2"},
		{"config.json", replace("{", ""), "config.json"},
		{"tokenizer.json", remove, "lacks tokenizer.json"},
		{"tokenizer.json", replace(`"a":`, `"a":9999`), "do not belong together"},
		{"modules.json", replace("", `[{"type":"sentence_transformers.models.Dense"}]`), "Dense is not supported"},
		{"model.safetensors", remove, "save_pretrained"},
		{"model.safetensors", func(data []byte) []byte { return data[:len(data)-1] }, "cut short"},
		{"model.safetensors", func(data []byte) []byte {
			return append(data[:len(data)-4000], bytes.Repeat([]byte{0xff}, 4000)...)
		}, "not finite"},
	} {
		e, err := Open(t.Context(), Config{Model: variant(t, map[string]func([]byte) []byte{c.file: c.change}), Sentences: true})
		if err == nil {
			_, err = e.Embed(t.Context(), []string{"a"})
			neuraltest.Check(t, e.Close())
		}
		if fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.file, err, c.want)
		}
	}
	for _, config := range []Config{{Layers: 3}, {Layers: -1}, {Runtime: ort.Options{Device: "tpu"}}} {
		config.Model = "testdata/bert"
		if _, err := Open(t.Context(), config); fault.Status(err) != fault.StatusInput {
			t.Errorf("%+v: got %v", config, err)
		}
	}
}

// Where the library has no CUDA, asking for it must not fall back to the CPU in silence.
func TestCUDAWorksOrSaysWhyNot(t *testing.T) {
	cpu := open(t, Config{Model: "testdata/bert"})
	e, err := Open(t.Context(), Config{Model: "testdata/bert", Runtime: ort.Options{Device: "cuda"}})
	if err != nil {
		if !strings.Contains(err.Error(), "cannot use CUDA") || !strings.Contains(err.Error(), "Device cpu") {
			t.Error(err)
		}
		return
	}
	if got, want := states(t, e, "owls")[0], states(t, cpu, "owls")[0]; !slices.EqualFunc(got, want, close32) {
		t.Errorf("got %v, want %v", got, want)
	}
	neuraltest.Check(t, e.Close())
}
