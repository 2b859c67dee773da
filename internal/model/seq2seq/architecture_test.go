package seq2seq

import (
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
	"github.com/phrasemill/phrasemill/internal/nn/safetensors"
)

func fields(t *testing.T, config []byte) (byName map[string]json.RawMessage) {
	t.Helper()
	check(t, json.Unmarshal(config, &byName))
	return byName
}

// parseWith reads a tiny model's config.json with one field changed.
func parseWith(t *testing.T, name, field, value string) (*Architecture, error) {
	t.Helper()
	config := fields(t, read(t, filepath.Join("testdata", name, "config.json")))
	config[field] = json.RawMessage(value)
	data, err := json.Marshal(config)
	check(t, err)
	return Parse(data)
}

func stored(t *testing.T, w Weights) *safetensors.File {
	t.Helper()
	var file bytes.Buffer
	check(t, safetensors.Write(&file, w, nil))
	return tensors(t, file.Bytes())
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

func TestUnsupportedConfigsAreRefusedWithTheReason(t *testing.T) {
	for _, c := range [][4]string{
		{"t5", "model_type", `"gpt2"`, "bart, kepn, marian, mt5, pegasus, prophetnet, t5"},
		{"t5", "feed_forward_proj", `"gated-silu"`, `feed_forward_proj is "gated-silu"`},
		{"t5", "num_layers", "1000000", "1000000 layers"},
		{"t5", "relative_attention_max_distance", "1000000000000", "buckets of relative positions"},
		{"t5", "dropout_rate", "1", "rates of dropout"},
		{"t5", "layer_norm_epsilon", "-1", "layer_norm_epsilon is -1"},
		{"t5", "eos_token_id", "24", "among its 24 tokens"},
		{"bart", "eos_token_id", "[1, 2]", "eos_token_id"},
		{"bart", "vocab_size", "-3", "-3 tokens"},
		{"bart", "decoder_attention_heads", "0", "0 attention heads"},
		{"bart", "encoder_attention_heads", "5", "width of 12 cannot be shared"},
		{"bart", "activation_function", `"swish"`, `activation_function is "swish"`},
		{"bart", "attention_dropout", "-0.1", "rates of dropout"},
		{"bart", "tie_word_embeddings", "false", "tie_word_embeddings is false"},
		{"transformer", "share_encoder_decoder_embeddings", "false", "share_encoder_decoder_embeddings is false"},
		{"transformer", "max_position_embeddings", "1000000000000", "1000000000000 positions"},
		{"prophetnet", "ngram", "0", "0 predicting streams"},
		{"prophetnet", "num_buckets", "1", "buckets of relative positions"},
		{"prophetnet", "max_position_embeddings", "2", "max_position_embeddings is 2"},
		{"prophetnet", "add_cross_attention", "false", "add_cross_attention is false"},
		{"prophetnet", "pad_token_id", "1", "pad_token_id is 1"},
	} {
		_, err := parseWith(t, c[0], c[1], c[2])
		wantError(t, err, c[3])
	}
	_, err := Parse([]byte(`{"model_type": "marian", "d_model": 131072, "max_position_embeddings": 131072}`))
	wantError(t, err, "at most 64 are supported at its width")
}

// Whatever a field holds, a model is refused or else has all its graphs.
func TestNoDamagedFieldPanics(t *testing.T) {
	forEachTiny(t, func(t *testing.T, m tiny) {
		checkpoint := stored(t, m.weights)
		for field := range fields(t, m.Config()) {
			for _, value := range []string{"null", "0", "-1", "9223372036854775807", `"x"`} {
				a, err := parseWith(t, filepath.Base(m.folder), field, value)
				if err != nil {
					continue
				}
				if _, err = a.Load(checkpoint); err == nil && (a.Longest < 1 || len(a.Inference(nil).Past) == 0) {
					t.Errorf("with %s of %s it loads but cannot generate", field, value)
				}
			}
		}
	})
}

func TestLoadFindsWeightsUnderTheirOtherNames(t *testing.T) {
	for _, c := range [][3]string{
		{"t5", "shared.weight", "lm_head.weight"},
		{"t5", "shared.weight", "encoder.embed_tokens.weight"},
		{"bart", "model.", ""},
		{"bart", "model.shared.", "model.decoder.embed_tokens."},
		{"prophetnet", "prophetnet.word_", "prophetnet.encoder.word_"},
	} {
		m, renamed := openTiny(t, c[0]), Weights{}
		for name, tensor := range m.weights {
			renamed[strings.Replace(name, c[1], c[2], 1)] = tensor
		}
		if got, err := m.Load(stored(t, renamed)); err != nil || !reflect.DeepEqual(got, m.weights) {
			t.Errorf("%s with %q as %q gives other weights: %v", c[0], c[1], c[2], err)
		}
	}
}

func TestLoadRefusesWrongWeights(t *testing.T) {
	const bias = "model.encoder.layernorm_embedding.bias"
	filled := func(x float32, length int) onnx.Tensor {
		return onnx.Tensor{Shape: []int64{int64(length)}, Data: slices.Repeat([]float32{x}, length)}
	}
	m := openTiny(t, "bart")
	for part, damage := range map[string]func(Weights){
		"no tensor " + bias:                   func(w Weights) { delete(w, bias) },
		"[5], but its config.json needs [12]": func(w Weights) { w[bias] = filled(0, 5) },
		"not finite":                          func(w Weights) { w[bias] = filled(float32(math.Inf(1)), 12) },
		"final_logits_bias has the shape":     func(w Weights) { w["final_logits_bias"] = filled(1, 24) },
	} {
		w := maps.Clone(m.weights)
		damage(w)
		_, err := m.Load(stored(t, w))
		wantError(t, err, part)
	}
}

func TestAGrownModelLoadsAgainWithItsOldTokensUnchanged(t *testing.T) {
	forEachTiny(t, func(t *testing.T, m tiny) {
		before := openTiny(t, filepath.Base(m.folder))
		m.Grow(m.weights, []int64{24, 26}, 1)
		a, err := Parse(m.Config())
		check(t, err)
		w, err := a.Load(stored(t, m.weights))
		check(t, err)
		if size := fields(t, m.Config())["decoder_vocab_size"]; a.Vocabulary != 27 || size != nil && string(size) != "27" {
			t.Errorf("the vocabulary has %d tokens and the decoder's %s, want 27", a.Vocabulary, size)
		}
		for name, old := range before.weights {
			if !slices.Equal(w[name].Floats()[:len(old.Floats())], old.Floats()) {
				t.Errorf("%s has changed", name)
			}
		}
		rows := slices.Collect(slices.Chunk(w[a.embedding].Floats(), 12))
		if off := distance(rows[24], rows[26]); off < 0.1 {
			t.Errorf("two new tokens differ by only %.2g", off)
		}
	})
}

// The published checkpoints leave out fields that have their family's defaults.
func TestDefaultsOfMT5AndPegasus(t *testing.T) {
	for kind, want := range map[string]struct {
		ids    TokenIDs
		weight string
		shape  []int64
	}{
		"mt5":     {TokenIDs{Vocabulary: 250112, End: 1}, "decoder.block.7.layer.2.DenseReluDense.wi_1.weight", []int64{1024, 512}},
		"pegasus": {TokenIDs{Vocabulary: 50265, End: 1}, "model.decoder.layer_norm.bias", []int64{1024}},
	} {
		a, err := Parse([]byte(`{"model_type": "` + kind + `"}`))
		check(t, err)
		has := slices.ContainsFunc(a.parameters(), func(p *onnx.Value) bool {
			return p.Name == want.weight && slices.Equal(p.Shape, want.shape)
		})
		if a.TokenIDs != want.ids || !has {
			t.Errorf("%s has the ids %+v, and that it has %s is %v", kind, a.TokenIDs, want.weight, has)
		}
	}
}

func TestProphetNetCanLeaveOutTheLossOfLaterTokens(t *testing.T) {
	m := openTiny(t, "prophetnet")
	a, err := parseWith(t, "prophetnet", "disable_ngram_loss", "true")
	check(t, err)
	logits, err := tensors(t, read(t, filepath.Join(m.folder, "expected.safetensors"))).Tensor("logits")
	check(t, err)
	labels, want := slices.Concat(m.Labels...), 0.0
	for i, label := range labels {
		want -= float64(logSoftmax(logits.Floats()[i*m.Vocabulary:][:m.Vocabulary])[label]) / float64(len(labels))
	}
	if got := passes(t, a, Objective{})(m.weights, m.batch(), 0).loss; !(math.Abs(got-want) < tolerance) {
		t.Errorf("the loss is %v, want %v", got, want)
	}
}

// With sound weights the loss starts near that of guessing, and the gradient reaches the first layer.
func TestThePlainTransformerStartsWell(t *testing.T) {
	const vocabulary = 1000
	a, err := Transformer(vocabulary, 0, 2, 1)
	check(t, err)
	got := passes(t, a, Objective{})(a.Random(1), openTiny(t, "transformer").batch(), 0)
	if excess := got.loss - math.Log(vocabulary); !(math.Abs(excess) < 1.5) {
		t.Errorf("the first loss is %.2f above that of guessing", excess)
	}
	first, last := norm(got.gradients["model.encoder.layers.0.fc1.weight"].Floats()), norm(got.gradients["model.decoder.layers.2.fc1.weight"].Floats())
	if !(first > last/10 && first < last*10) {
		t.Errorf("the first layer's gradient has the length %.2g, and the last one's %.2g", first, last)
	}
}
