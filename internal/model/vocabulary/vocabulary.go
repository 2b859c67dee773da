// Package vocabulary joins a subword tokenizer and the reserved tokens of the conditions. It makes a
// model's inputs and labels, and reads its outputs. A user's text stays text whatever it spells.
package vocabulary

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/internal/model/subword"
)

// Vocabulary never changes, and is safe for concurrent use.
type Vocabulary struct {
	codec *subword.Codec
	added map[string]subword.AddedToken
	// unknown is the id that stands for a reserved token that was never added, or -1.
	unknown int64
	file    []byte
}

// Parse reads the content of a tokenizer.json, and keeps it.
func Parse(tokenizerJSON []byte) (*Vocabulary, error) {
	codec, err := subword.ParseCodec(tokenizerJSON, conditions.IsReserved)
	if err != nil {
		return nil, err
	}
	if _, suffix := codec.Frame(); len(suffix) == 0 {
		return nil, errors.New("the tokenizer puts no end token after a text, so a model could not learn to stop")
	}
	v := &Vocabulary{codec: codec, added: map[string]subword.AddedToken{}, unknown: codec.Unknown, file: tokenizerJSON}
	for _, token := range codec.Added {
		v.added[token.Content] = token
	}
	// Byte-level BPE needs no unknown token for text, and so does not name the one it has.
	if token, ok := v.added[unknownToken]; ok && v.unknown < 0 {
		v.unknown = token.ID
	}
	return v, nil
}

// unknownToken is the spelling in BART and in a learnt vocabulary.
const unknownToken = "<unk>"

// ID returns the id of a token, by its spelling in tokenizer.json.
func (v *Vocabulary) ID(token string) (id int64, ok bool) { return v.codec.ID(token) }

// Size returns one more than the highest id.
func (v *Vocabulary) Size() int { return v.codec.Size() }

// Token returns the spelling of an id, or "" if it has none.
func (v *Vocabulary) Token(id int64) string { return v.codec.Token(id) }

// Unknown returns the id of the unknown token, or -1 if there is none.
func (v *Vocabulary) Unknown() int64 { return v.unknown }

// Missing returns those of the reserved tokens that the vocabulary lacks.
func (v *Vocabulary) Missing(tokens []string) []string {
	return slices.DeleteFunc(slices.Clone(tokens), func(token string) bool {
		_, ok := v.added[token]
		return ok
	})
}

// Extend returns a vocabulary that has the reserved tokens too, and the ids that are new in it. A token
// that the tokenizer has already keeps its id.
func (v *Vocabulary) Extend(tokens []string) (extended *Vocabulary, added []int64, err error) {
	list := slices.Clone(v.codec.Added)
	for _, token := range v.Missing(tokens) {
		if slices.ContainsFunc(list, func(t subword.AddedToken) bool { return t.Content == token }) {
			continue
		}
		id, ok := v.codec.ID(token)
		if !ok {
			id = int64(v.Size() + len(added))
			added = append(added, id)
		}
		// The space before a reserved token would be a token itself in byte-level BPE. The space after
		// it belongs to the next word.
		list = append(list, subword.AddedToken{ID: id, Content: token, LStrip: true, Special: true})
	}
	if len(list) == len(v.codec.Added) {
		return v, nil, nil
	}
	extended, err = Parse(v.rewritten(list))
	return extended, added, err
}

// rewritten returns the tokenizer.json with these added tokens. It drops the settings for padding and
// truncation, which a trainer may have left there and other programs would apply.
func (v *Vocabulary) rewritten(added []subword.AddedToken) []byte {
	var file map[string]json.RawMessage
	if err := json.Unmarshal(v.file, &file); err != nil {
		panic(err) // Parse has read it as an object.
	}
	file["added_tokens"] = marshal(append([]subword.AddedToken{}, added...))
	file["padding"], file["truncation"] = nil, nil
	return marshal(file)
}

// marshal writes JSON in which < and > stay legible. It takes only values that have a JSON form.
func marshal(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return out.Bytes()
}

// The names of a tokenizer's files.
const (
	FileName   = "tokenizer.json"
	ConfigName = "tokenizer_config.json"
)

// Files returns, by name, the files from which AutoTokenizer of transformers loads the vocabulary.
func (v *Vocabulary) Files() map[string][]byte {
	prefix, suffix := v.Frame()
	config := object{
		// The class of a model family would put its own steps in place of those in tokenizer.json.
		"tokenizer_class":              "PreTrainedTokenizerFast",
		"model_input_names":            []string{"input_ids", "attention_mask"},
		"clean_up_tokenization_spaces": false,
	}
	roles := map[string]int64{"eos_token": suffix[len(suffix)-1], "unk_token": v.unknown}
	if len(prefix) > 0 {
		roles["bos_token"] = prefix[0]
	}
	for _, spelling := range []string{"[PAD]", "<pad>"} {
		if id, ok := v.ID(spelling); ok {
			roles["pad_token"] = id
		}
	}
	for role, id := range roles {
		if token := v.Token(id); token != "" {
			config[role] = token
		}
	}
	return map[string][]byte{FileName: v.rewritten(v.codec.Added), ConfigName: marshal(config)}
}
