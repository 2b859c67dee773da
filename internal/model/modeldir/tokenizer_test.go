package modeldir

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestVocabTxtIsReadWithItsSettings(t *testing.T) {
	const settings = "tokenizer_config.json"
	for name, c := range map[string]struct {
		files map[string]string
		want  []int64
	}{
		"alone":      {nil, []int64{2, 4, 6, 7, 1, 3}},
		"cased":      {map[string]string{settings: `{"do_lower_case": false}`}, []int64{2, 5, 6, 7, 1, 3}},
		"prophetnet": {map[string]string{configName: `{"model_type": "prophetnet"}`}, []int64{4, 6, 7, 1, 3}},
		"the class wins": {map[string]string{
			configName: `{"model_type": "prophetnet"}`, settings: `{"tokenizer_class": "BertTokenizerFast"}`,
		}, []int64{2, 4, 6, 7, 1, 3}},
		"added by id": {map[string]string{settings: `{"added_tokens_decoder": {"8": {"content": "purr"}}}`},
			[]int64{2, 4, 6, 7, 8, 3}},
		"added by name": {map[string]string{addedTokensName: `{"purr": 8}`}, []int64{2, 4, 6, 7, 8, 3}},
	} {
		dir := t.TempDir()
		files := map[string]string{"vocab.txt": "[PAD]\n[UNK]\n[CLS]\n[SEP]\nthe\nThe\ncat\n##s\n"}
		maps.Copy(files, c.files)
		for file, content := range files {
			must(t, os.WriteFile(filepath.Join(dir, file), []byte(content), 0o666))
		}
		v, err := Tokenizer(t.Context(), dir, nil)
		must(t, err)
		if got, _ := v.Output("The cats purr"); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
