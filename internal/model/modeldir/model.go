// Package modeldir reads and writes model folders, and reads the checkpoints that training starts
// from. A folder serves phrasemill, transformers and a stock ONNX Runtime alike:
//
//	recipe.json              how the model was made, and the size and hash of each other file
//	config.json              the architecture
//	generation_config.json   token ids and search settings, for transformers
//	model.safetensors        the weights
//	tokenizer.json           with the reserved tokens
//	tokenizer_config.json
//	encoder.onnx             graphs whose weights are spans of model.safetensors
//	decoder.onnx
//	thesaurus.bin            only for a model that reads synonyms
package modeldir

import (
	"errors"
	"fmt"
	"slices"

	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/internal/model/seq2seq"
	"github.com/phrasemill/phrasemill/internal/model/vocabulary"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/synonyms"
)

const (
	recipeName     = "recipe.json"
	configName     = "config.json"
	generationName = "generation_config.json"
	weightsName    = "model.safetensors"
	encoderName    = "encoder.onnx"
	decoderName    = "decoder.onnx"
	thesaurusName  = "thesaurus.bin"
)

// Model is a model in memory.
type Model struct {
	Architecture *seq2seq.Architecture
	Vocabulary   *vocabulary.Vocabulary
	Weights      seq2seq.Weights
	Recipe       Recipe
	// Thesaurus is what synonyms.Decode reads. It is nil unless the architecture reads synonyms.
	Thesaurus []byte
}

// Reserve adds reserved tokens to the vocabulary, with fresh embeddings. A token that the model has
// already keeps its id and its embedding.
func (m *Model) Reserve(tokens []string, seed uint64) error {
	extended, added, err := m.Vocabulary.Extend(tokens)
	if err != nil {
		return fmt.Errorf("adding the reserved tokens: %w", err)
	}
	m.Vocabulary = extended
	for _, token := range m.Lacks(tokens) {
		if id, _ := extended.ID(token); !slices.Contains(added, id) {
			added = append(added, id)
		}
	}
	m.Architecture.Grow(m.Weights, added, seed)
	return nil
}

// Lacks returns those of the reserved tokens that are not in the vocabulary, or have no embedding.
func (m *Model) Lacks(tokens []string) []string {
	missing := m.Vocabulary.Missing(tokens)
	return slices.DeleteFunc(slices.Clone(tokens), func(token string) bool {
		id, _ := m.Vocabulary.ID(token)
		return id < int64(m.Architecture.Vocabulary) && !slices.Contains(missing, token)
	})
}

// KeepThesaurus gives a model that reads synonyms the thesaurus of its build, so that a new sentence
// gets the synonyms that it would have had there.
func (m *Model) KeepThesaurus(build *shard.Build) error {
	if !m.Architecture.Synonyms {
		return nil
	}
	settings := language.SettingsOf(build.Manifest)
	m.Recipe.MaxSynonyms, m.Recipe.SynonymModel = settings.MaxSynonyms, settings.SynonymModel
	thesaurus, err := language.ThesaurusOf(build)
	if err != nil {
		return err
	}
	m.Thesaurus, err = synonyms.Encode(thesaurus)
	return err
}

// checkTokenizerFits returns an error if a tokenizer cannot be that of the architecture.
func checkTokenizerFits(v *vocabulary.Vocabulary, a *seq2seq.Architecture) error {
	prefix, suffix := v.Frame()
	if end := suffix[len(suffix)-1]; end != a.End {
		return fmt.Errorf("the tokenizer ends a text with the id %d, and %s with %d", end, configName, a.End)
	}
	if v.HasWords() != (a.Type == seq2seq.KEPN) {
		return errors.New("a vocabulary of whole words goes with KEPN, and with no other architecture")
	}
	slots := 0
	if v.HasSlots() && v.Size() == a.Vocabulary {
		slots = vocabulary.CopySlots
	}
	if slots != a.CopySlots {
		return fmt.Errorf("the tokenizer and %s have other slots for copied words", configName)
	}
	// A special token may lie beyond the embeddings, as <mask> does in bart-large-cnn.
	control := v.Banned(v.Size())
	for id := int64(a.Vocabulary); id < int64(v.Size()); id++ {
		if _, ok := slices.BinarySearch(control, id); !ok || slices.Contains(prefix, id) || id == v.Unknown() {
			const message = "the tokenizer has %d tokens, and the model has embeddings for only %d"
			return fmt.Errorf(message, v.Size(), a.Vocabulary)
		}
	}
	return nil
}
