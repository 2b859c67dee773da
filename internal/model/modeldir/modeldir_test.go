package modeldir

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/internal/model/seq2seq"
	"github.com/phrasemill/phrasemill/internal/model/vocabulary"
	"github.com/phrasemill/phrasemill/internal/nn/safetensors"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tiny returns a model in which the weights, the tokenizer and the config all depend on size.
func tiny(t *testing.T, size int) *Model {
	t.Helper()
	v, err := vocabulary.Learn(slices.Values([]string{"the cat reads the book", "the cat reads a book"}), size)
	must(t, err)
	a, err := seq2seq.Parse(fmt.Appendf(nil, `{"model_type": "t5", "vocab_size": %d, "d_model": 4, "d_kv": 2, "d_ff": 4,
		"num_heads": 2, "num_layers": 1, "decoder_start_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}`, v.Size()))
	must(t, err)
	m := &Model{Architecture: a, Vocabulary: v, Weights: a.Random(uint64(size)), Recipe: Recipe{Task: Paraphrase, Conditions: "tfidf"}}
	must(t, m.Reserve([]string{conditions.Sep, conditions.None}, 1))
	return m
}

func saved(t *testing.T, m *Model) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "model")
	must(t, m.Write(dir))
	return dir
}

func same(a, b *Model) bool {
	return reflect.DeepEqual(a.Weights, b.Weights) && bytes.Equal(a.Architecture.Config(), b.Architecture.Config()) &&
		reflect.DeepEqual(a.Vocabulary.Files(), b.Vocabulary.Files())
}

func edit(t *testing.T, dir, name string, change func([]byte) []byte) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, name), change(data), 0o666))
}

func swap(old, with string) func([]byte) []byte {
	return func(data []byte) []byte { return bytes.Replace(data, []byte(old), []byte(with), 1) }
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want bad input with %q", err, want)
	}
}

func TestAModelReadsBack(t *testing.T) {
	m := tiny(t, 270)
	dir := saved(t, m)
	got, err := Open(dir)
	must(t, err)
	if !same(got, m) || !reflect.DeepEqual(got.Recipe, m.Recipe) {
		t.Errorf("the model changed; its recipe is %+v", got.Recipe)
	}
	base, err := Pretrained(t.Context(), dir, nil)
	must(t, err)
	must(t, base.Reserve([]string{conditions.Sep, conditions.None}, 2))
	if !same(base, m) {
		t.Error("reserving its tokens again changed a model")
	}
}

// Never regenerate the folder: if this fails, the change needs a migration.
func TestFormat1Opens(t *testing.T) {
	m, err := Open("testdata/format-1")
	must(t, err)
	ids, _ := m.Vocabulary.Input(conditions.Input{{Text: "the cat"}, {Text: conditions.Sep, Reserved: true}})
	if m.Recipe.Conditions != "tfidf" || m.Architecture.Vocabulary != 272 || !slices.Equal(ids, []int64{262, 224, 266, 270, 2}) {
		t.Errorf("the recipe is %+v, and the ids are %v", m.Recipe, ids)
	}
}

func TestDamageIsExplained(t *testing.T) {
	m := tiny(t, 270)
	for _, c := range []struct {
		file   string
		change func([]byte) []byte // nil removes the file
		want   string
	}{
		{weightsName, func(b []byte) []byte { return b[:1000] }, "model.safetensors has 1000 bytes where"},
		{weightsName, func(b []byte) []byte { b[len(b)-3] ^= 1; return b }, "model.safetensors does not have the hash"},
		{weightsName, nil, "model.safetensors is missing"},
		{configName, swap(`"d_ff": 4`, `"d_ff": 5`), "config.json does not have the hash"},
		{vocabulary.FileName, swap("[SEP]", "[PES]"), "tokenizer.json does not have the hash"},
		{recipeName, func(b []byte) []byte { return b[:50] }, "is damaged: recipe.json"},
		{recipeName, func([]byte) []byte { return []byte("null") }, "no format_version"},
		{recipeName, func([]byte) []byte { return []byte(`{"format_version": 2, "task": 7}`) }, "has format 2, and this phrasemill reads up to format 1"},
		{recipeName, swap(`"tfidf"`, `"rhyme"`), `cannot use "rhyme"`},
		{recipeName, swap(`"paraphrase"`, `"sing"`), `the task "sing"`},
		{recipeName, swap(`"config.json"`, `"other.json"`), "does not list config.json"},
		{recipeName, nil, "phrasemill import"},
	} {
		dir := saved(t, m)
		if c.change == nil {
			must(t, os.Remove(filepath.Join(dir, c.file)))
		} else {
			edit(t, dir, c.file, c.change)
		}
		_, err := Open(dir)
		refused(t, err, c.want)
	}
	for dir, want := range map[string]string{"nowhere": "there is no model folder", "model.go": "is a file", t.TempDir(): "is not a model folder"} {
		_, err := Open(dir)
		refused(t, err, want)
	}
}

func TestUnsuitableCheckpointsAreExplained(t *testing.T) {
	m := tiny(t, 270)
	for want, change := range map[string]func([]byte) []byte{
		`its type is "gpt2"`:              swap(`"t5"`, `"gpt2"`),
		"has embeddings for only 100":     swap(`"vocab_size": 272`, `"vocab_size": 100`),
		"with the id 2, and config.json ": swap(`"eos_token_id": 2`, `"eos_token_id": 1`),
		"its config.json needs":           swap(`"d_ff": 4`, `"d_ff": 5`),
	} {
		dir := saved(t, m)
		edit(t, dir, configName, change)
		_, err := Pretrained(t.Context(), dir, nil)
		refused(t, err, want)
	}
	for name, want := range map[string]string{weightsName: "can be converted", vocabulary.FileName: "Save the tokenizer"} {
		dir := saved(t, m)
		must(t, os.Remove(filepath.Join(dir, name)))
		_, err := Pretrained(t.Context(), dir, nil)
		refused(t, err, want)
	}
}

func TestShardedWeights(t *testing.T) {
	m := tiny(t, 270)
	dir := saved(t, m)
	must(t, os.Remove(filepath.Join(dir, weightsName)))
	shards := map[string]string{}
	for i, name := range slices.Sorted(maps.Keys(m.Weights)) {
		var part bytes.Buffer
		shards[name] = fmt.Sprintf("part-%d.safetensors", i)
		must(t, safetensors.Write(&part, seq2seq.Weights{name: m.Weights[name]}, nil))
		must(t, os.WriteFile(filepath.Join(dir, shards[name]), part.Bytes(), 0o666))
	}
	index, err := indented(map[string]any{"weight_map": shards})
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, weightsName+".index.json"), index, 0o666))
	got, err := Pretrained(t.Context(), dir, nil)
	must(t, err)
	if !same(got, m) {
		t.Error("the shards gave another model")
	}
}

func TestWriteSparesACheckpointOfAnotherProgram(t *testing.T) {
	m := tiny(t, 270)
	dir := saved(t, m)
	must(t, os.Remove(filepath.Join(dir, recipeName)))
	refused(t, m.Write(dir), "would overwrite its config.json")
}

// The folder is copied before each step of a write, which is what a kill there would leave.
func TestAKilledWriteLeavesTheOldModelOrTheNew(t *testing.T) {
	old, fresh, third := tiny(t, 262), tiny(t, 266), tiny(t, 270)
	dir := saved(t, old)
	must(t, os.WriteFile(filepath.Join(dir, "log.jsonl"), nil, 0o666))
	var remains []string
	must(t, replace(dir, fresh.writeFiles, func() {
		remains = append(remains, t.TempDir())
		must(t, os.CopyFS(remains[len(remains)-1], os.DirFS(dir)))
	}))
	if len(remains) <= len(fileNames) {
		t.Fatalf("only %d steps", len(remains))
	}
	for step, left := range append(remains, dir) {
		want := fresh
		if step == 0 {
			want = old
		}
		if got, err := Open(left); err != nil || !same(got, want) {
			t.Errorf("step %d left another model, or %v", step, err)
		}
		// This is all that transformers sees.
		if got, err := Pretrained(t.Context(), left, nil); exists(left, configName) && (err != nil || (!same(got, old) && !same(got, fresh))) {
			t.Errorf("step %d left a mixture: %v", step, err)
		}
		must(t, third.Write(left))
		got, err := Open(left)
		must(t, err)
		if entries, _ := os.ReadDir(left); !same(got, third) || len(entries) != len(fileNames)+1 {
			t.Errorf("after step %d the next write left another model, or the files %v", step, entries)
		}
	}
}

func TestAFailedWriteKeepsTheOldModel(t *testing.T) {
	old, full := tiny(t, 262), errors.New("no space left")
	dir := saved(t, old)
	err := replace(dir, func(draft string) error {
		if err := old.Write(dir); err == nil || !strings.Contains(err.Error(), "another process") {
			t.Errorf("a second writer got %v", err)
		}
		return errors.Join(tiny(t, 266).writeFiles(draft), full)
	}, func() {})
	if got, opening := Open(dir); !errors.Is(err, full) || opening != nil || !same(got, old) || exists(dir, unfinished) {
		t.Errorf("writing gave %v, and opening %v", err, opening)
	}
}

func TestOpenWhileTheModelIsReplaced(t *testing.T) {
	models := []*Model{tiny(t, 262), tiny(t, 266)}
	dir, done := saved(t, models[0]), make(chan error, 1)
	go func() {
		var err error
		for i := 1; i < 20 && err == nil; i++ {
			err = models[i%2].Write(dir)
		}
		done <- err
	}()
	for len(done) == 0 {
		if got, err := Open(dir); err != nil || (!same(got, models[0]) && !same(got, models[1])) {
			t.Errorf("got a mixture, or %v", err)
			break
		}
	}
	must(t, <-done)
}
