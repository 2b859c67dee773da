package main

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/phrasemill/phrasemill/internal/builds/outdir"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/internal/model/modeldir"
	"github.com/phrasemill/phrasemill/internal/model/vocabulary"
	"github.com/phrasemill/phrasemill/internal/progress"
	"github.com/phrasemill/phrasemill/shard"
)

// vocabulary returns the tokenizer with the reserved tokens, and saves it if asked to. They come from
// the training rows whatever the split, so that all splits have the same ids.
func (f exportFlags) vocabulary(ctx context.Context, build *shard.Build, set conditions.Set, log *progress.Log) (*vocabulary.Vocabulary, error) {
	v, err := modeldir.Tokenizer(ctx, f.tokenizer, log)
	if err != nil {
		return nil, err
	}
	reserved, err := vocabulary.Reserved(set, build.Rows(shard.Train))
	if err != nil {
		return nil, err
	}
	if v, _, err = v.Extend(reserved); err != nil || f.saveTokenizer == "" {
		return v, err
	}
	return v, saveTokenizer(v, f.saveTokenizer)
}

func saveTokenizer(v *vocabulary.Vocabulary, dir string) error {
	if _, err := os.Stat(filepath.Join(dir, "config.json")); err == nil {
		return fault.Inputf("--save-tokenizer %s holds a model, whose own tokenizer would be lost: choose another folder", dir)
	}
	if err := outdir.Outside(dir); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fault.Inputf("--save-tokenizer: %w", err)
	}
	for name, data := range v.Files() {
		err := writeOutput(io.Discard, filepath.Join(dir, name), func(w io.Writer) error {
			_, err := w.Write(data)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
