// Package subword turns text into a model's token ids and back as Hugging Face's tokenizers library
// does, from the same tokenizer.json. It has WordPiece, byte-level BPE and unigram models, and refuses
// a file that asks for any step it lacks.
package subword

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Tokenizer is safe for concurrent use.
type Tokenizer struct {
	// The tokens in raw are looked for before normalisation, and those in normalized after it.
	raw, normalized addedTokens
	normalize       normalizer
	split           splitter
	model           model
	prefix, suffix  []int64
}

// model appends the ids of one word.
type model func(ids []int64, word string) []int64

type fileSpec struct {
	Added         []AddedToken    `json:"added_tokens"`
	Normalizer    *normalizerSpec `json:"normalizer"`
	PreTokenizer  *splitterSpec   `json:"pre_tokenizer"`
	PostProcessor *processorSpec  `json:"post_processor"`
	Decoder       *decoderSpec    `json:"decoder"`
	Model         modelSpec       `json:"model"`
}

// Parse reads the content of a tokenizer.json. Its settings for padding and truncation are left
// aside, as the transformers library leaves them.
func Parse(data []byte) (*Tokenizer, error) {
	var file fileSpec
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	return file.build()
}

func (file *fileSpec) build() (*Tokenizer, error) {
	t := &Tokenizer{}
	var errs [4]error
	t.normalize, errs[0] = file.Normalizer.build()
	t.split, errs[1] = file.PreTokenizer.build()
	t.model, errs[2] = file.Model.build()
	t.prefix, t.suffix, errs[3] = file.PostProcessor.build()
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	for _, token := range file.Added {
		switch {
		case file.Model.hidden[token.Content]:
		case token.SingleWord:
			return nil, unsupported("added token", "single_word")
		case token.Normalized:
			token.Content = t.normalize(token.Content)
			t.normalized.add(token)
		default:
			t.raw.add(token)
		}
	}
	return t, nil
}

func unsupported(step, kind string) error {
	return fmt.Errorf("the %s %q is not supported", step, kind)
}

// Encode returns the ids of a text, between the model's opening and closing tokens. If limit is
// above 0 the text's ids are cut so that all fit in it, and cut tells whether any were lost.
func (t *Tokenizer) Encode(text string, limit int) (ids []int64, cut bool) {
	ids = t.Append(append(make([]int64, 0, 8+len(text)/3), t.prefix...), text)
	if room := max(limit-len(t.suffix), len(t.prefix)); limit > 0 && len(ids) > room {
		ids, cut = ids[:room], true
	}
	return append(ids, t.suffix...), cut
}

// Append appends the ids of a text alone, without the frame.
func (t *Tokenizer) Append(ids []int64, text string) []int64 {
	return t.raw.encode(ids, strings.ToValidUTF8(text, "\uFFFD"), func(ids []int64, text string) []int64 {
		return t.normalized.encode(ids, t.normalize(text), func(ids []int64, text string) []int64 {
			t.split(text, func(word string) { ids = t.model(ids, word) })
			return ids
		})
	})
}

// Frame returns the ids that Encode puts before and after every text.
func (t *Tokenizer) Frame() (prefix, suffix []int64) { return t.prefix, t.suffix }

type modelSpec struct {
	Type         string          `json:"type"`
	Vocab        json.RawMessage `json:"vocab"`
	Merges       json.RawMessage `json:"merges"`
	UnknownToken string          `json:"unk_token"`
	UnknownID    *int64          `json:"unk_id"`
	Prefix       string          `json:"continuing_subword_prefix"`
	Suffix       string          `json:"end_of_word_suffix"`
	MaxChars     int             `json:"max_input_chars_per_word"`
	Dropout      float64         `json:"dropout"`
	ByteFallback bool            `json:"byte_fallback"`
	IgnoreMerges bool            `json:"ignore_merges"`

	// hidden holds the tokens that no text may give.
	hidden map[string]bool
	// pieces is the whole vocabulary, once the model is built.
	pieces map[string]int64
}

// build tells the kind by the fields where an older file does not name it.
func (s *modelSpec) build() (model, error) {
	switch {
	case s.ByteFallback:
		return nil, unsupported("model option", "byte_fallback")
	case s.Type == "BPE" || (s.Type == "" && s.Merges != nil):
		return newBPE(s)
	case s.Type == "Unigram" || (s.Type == "" && s.UnknownID != nil):
		return newUnigram(s)
	case s.Type == "WordPiece" || (s.Type == "" && s.MaxChars > 0):
		return newWordPiece(s)
	case s.Type == wordLevel:
		return newWordLevel(s)
	}
	return nil, unsupported("model", s.Type)
}

type processorSpec struct {
	Type string `json:"type"`
	// Each of these is a token and its id.
	Cls, Sep [2]any
	Single   []struct {
		SpecialToken *struct{ ID string }
	}
	SpecialTokens map[string]struct{ IDs []int64 } `json:"special_tokens"`
}

func (s *processorSpec) build() (prefix, suffix []int64, err error) {
	if s == nil {
		return nil, nil, nil
	}
	switch s.Type {
	case "ByteLevel":
		return nil, nil, nil
	case "BertProcessing", "RobertaProcessing":
		cls, clsOK := s.Cls[1].(float64)
		sep, sepOK := s.Sep[1].(float64)
		if !clsOK || !sepOK {
			return nil, nil, errors.New("the post-processor lacks the id of cls or sep")
		}
		return []int64{int64(cls)}, []int64{int64(sep)}, nil
	case "TemplateProcessing":
		side := &prefix
		for _, piece := range s.Single {
			if piece.SpecialToken == nil {
				side = &suffix
			} else {
				*side = append(*side, s.SpecialTokens[piece.SpecialToken.ID].IDs...)
			}
		}
		return prefix, suffix, nil
	}
	return nil, nil, unsupported("post-processor", s.Type)
}
