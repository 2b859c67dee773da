package modeldir

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/phrasemill/phrasemill/internal/model/subword"
	"github.com/phrasemill/phrasemill/internal/model/vocabulary"
)

// addedTokensName is where older versions of transformers list the tokens that were added for fine-tuning.
const addedTokensName = "added_tokens.json"

// tokenizerForms are the sets of files in which a checkpoint may keep its tokenizer, the best first.
var tokenizerForms = []struct {
	names []string
	// bare says that the files only list pieces, so that the checkpoint's settings are needed too.
	bare  bool
	parse func(files [][]byte, s vocabulary.Settings) (*vocabulary.Vocabulary, error)
}{
	{
		names: []string{vocabulary.FileName},
		parse: func(f [][]byte, _ vocabulary.Settings) (*vocabulary.Vocabulary, error) {
			return vocabulary.Parse(f[0])
		},
	},
	{
		names: []string{"vocab.json", "merges.txt"},
		parse: func(f [][]byte, _ vocabulary.Settings) (*vocabulary.Vocabulary, error) {
			return vocabulary.FromMerges(f[0], f[1])
		},
	},
	{
		names: []string{"prophetnet.tokenizer"},
		parse: func(f [][]byte, _ vocabulary.Settings) (*vocabulary.Vocabulary, error) {
			return vocabulary.FromWordPieces(f[0], vocabulary.Settings{ModelType: "prophetnet"})
		},
	},
	{
		names: []string{"spiece.model"}, bare: true,
		parse: func(f [][]byte, s vocabulary.Settings) (*vocabulary.Vocabulary, error) {
			return vocabulary.FromSentencePiece(f[0], s)
		},
	},
	{
		names: []string{"vocab.txt"}, bare: true,
		parse: func(f [][]byte, s vocabulary.Settings) (*vocabulary.Vocabulary, error) {
			return vocabulary.FromWordPieces(f[0], s)
		},
	},
}

func (c checkpoint) vocabulary() (*vocabulary.Vocabulary, error) {
	var absent error
	for _, form := range tokenizerForms {
		files := make([][]byte, len(form.names))
		var err error
		for i := 0; i < len(files) && err == nil; i++ {
			files[i], err = c.read(form.names[i])
		}
		if errors.Is(err, fs.ErrNotExist) {
			absent = cmp.Or(absent, err)
			continue
		}
		var settings vocabulary.Settings
		if err == nil && form.bare {
			settings, err = c.tokenizerSettings()
		}
		if err != nil {
			return nil, err
		}
		v, err := form.parse(files, settings)
		if err != nil {
			return nil, unusable(c.name, fmt.Errorf("%s: %w", form.names[0], err))
		}
		return v, nil
	}
	const advice = "Nor is there spiece.model, vocab.txt, or vocab.json with merges.txt. " +
		"Save the tokenizer beside the model with AutoTokenizer and save_pretrained of transformers"
	return nil, advise(absent, advice)
}

// tokenizerSettings reads the files that describe a bare tokenizer. A checkpoint may lack any of them.
func (c checkpoint) tokenizerSettings() (s vocabulary.Settings, err error) {
	// The tokenizer's own file comes last, so that its class wins, as it does in transformers.
	for _, name := range []string{configName, vocabulary.ConfigName} {
		if err := c.readOptional(name, &s); err != nil {
			return s, err
		}
	}
	if s.Added != nil {
		return s, nil
	}
	var ids map[string]int64
	err = c.readOptional(addedTokensName, &ids)
	s.Added = map[int64]subword.AddedToken{}
	for token, id := range ids {
		s.Added[id] = subword.AddedToken{Content: token, Normalized: true}
	}
	return s, err
}

// readOptional reads a JSON file into value, if the checkpoint has that file.
func (c checkpoint) readOptional(name string, value any) error {
	data, err := c.read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := json.Unmarshal(data, value); err != nil {
		return unusable(c.name, fmt.Errorf("%s: %w", name, err))
	}
	return nil
}
