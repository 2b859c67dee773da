package modeldir

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/phrasemill/phrasemill/internal/model/vocabulary"
	"github.com/phrasemill/phrasemill/internal/nn/onnx"
	"github.com/phrasemill/phrasemill/internal/nn/safetensors"
	"github.com/phrasemill/phrasemill/internal/release"
)

// fileNames are the files of every model, the recipe last.
var fileNames = []string{
	configName, generationName, weightsName, vocabulary.FileName, vocabulary.ConfigName, encoderName, decoderName,
	recipeName,
}

// Write makes m the model of a folder, and leaves the folder's other files alone. However it ends, Open
// gives the model that was there before or the whole of the new one.
func (m *Model) Write(dir string) error {
	if err := Writable(dir); err != nil {
		return err
	}
	if err := replace(dir, m.writeFiles, func() {}); err != nil {
		return fmt.Errorf("writing the model %s: %w", dir, err)
	}
	return nil
}

func (m *Model) writeFiles(dir string) error {
	recipe := m.Recipe
	recipe.FormatVersion, recipe.Version = FormatVersion, release.Version()
	recipe.Conditions = cmp.Or(recipe.Conditions, "none")
	recipe.Files = nil
	if err := errors.Join(recipe.check(), checkTokenizerFits(m.Vocabulary, m.Architecture)); err != nil {
		return err
	}
	files, err := m.writeWeights(filepath.Join(dir, weightsName))
	if err != nil {
		return err
	}
	maps.Copy(files, m.Vocabulary.Files())
	files[configName], err = recipe.configWithPrompt(m.Architecture.Config())
	if err != nil {
		return err
	}
	listed := fileNames[:len(fileNames)-1]
	if m.Architecture.Synonyms {
		if m.Thesaurus == nil {
			return errors.New("it reads synonyms, and has no thesaurus")
		}
		files[thesaurusName] = m.Thesaurus
		listed = slices.Concat(listed, []string{thesaurusName})
	}
	files[generationName], err = indented(m.generationConfig())
	if err != nil {
		return err
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o666); err != nil {
			return err
		}
	}
	for _, name := range listed {
		file, err := os.Open(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		entry, err := identify(name, file)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		recipe.Files = append(recipe.Files, entry)
	}
	data, err := indented(recipe)
	if err != nil {
		return err
	}
	m.Recipe = recipe
	return os.WriteFile(filepath.Join(dir, recipeName), data, 0o666)
}

// writeWeights writes the weights, and returns the graphs that point into them, by their file names.
func (m *Model) writeWeights(path string) (_ map[string][]byte, err error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	// Transformers refuses a file whose metadata names no framework.
	if err := safetensors.Write(file, m.Weights, map[string]string{"format": "pt"}); err != nil {
		return nil, err
	}
	written, err := safetensors.OpenFile(file)
	if err != nil {
		return nil, err
	}
	layout := onnx.Layout{External: func(name string) (onnx.Location, error) {
		offset, length, ok := written.Span(name)
		if !ok {
			return onnx.Location{}, fmt.Errorf("the model lacks the weight %s", name)
		}
		return onnx.Location{File: weightsName, Offset: offset, Length: length}, nil
	}}
	graphs := m.Architecture.Inference(nil)
	encoder, err := graphs.Encoder(layout)
	if err != nil {
		return nil, err
	}
	decoder, err := graphs.Decoder(layout)
	if err != nil {
		return nil, err
	}
	return map[string][]byte{encoderName: encoder.Bytes, decoderName: decoder.Bytes}, nil
}

// generationConfig returns the settings with which transformers searches as phrasemill does by default. They
// replace a checkpoint's own, which suit the task that it had before.
func (m *Model) generationConfig() map[string]any {
	a := m.Architecture
	prefix, _ := m.Vocabulary.Frame()
	isPrefix := func(id int64) bool { return slices.Contains(prefix, id) }
	settings := map[string]any{
		"decoder_start_token_id": a.Start, "eos_token_id": a.End, "pad_token_id": a.Pad,
		"num_beams": 4, "length_penalty": 1.2, "max_new_tokens": min(a.Longest-1, 256),
		"suppress_tokens": slices.DeleteFunc(m.Vocabulary.Banned(a.Vocabulary), isPrefix),
	}
	if len(prefix) > 0 {
		// Transformers bans bad words before it forces a token, and suppresses tokens after.
		settings["forced_bos_token_id"], settings["bad_words_ids"] = prefix[0], [][]int64{prefix[:1]}
	}
	return settings
}

func indented(value any) ([]byte, error) {
	data, err := json.MarshalIndent(value, "", "  ")
	return append(data, '\n'), err
}
