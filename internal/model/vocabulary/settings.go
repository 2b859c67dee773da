package vocabulary

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/model/subword"
)

// Settings are what a bare list of pieces does not say of its tokenizer. The fields have their names in config.json
// and tokenizer_config.json, so both files can be read into one value. Those that are nil have the usual defaults.
type Settings struct {
	// Class names the tokenizer in transformers. Without it, ModelType does.
	Class     string `json:"tokenizer_class"`
	ModelType string `json:"model_type"`

	// ExtraIDs counts T5's sentinels after the pieces, and Offset the tokens that Pegasus puts in after the first two.
	ExtraIDs *int `json:"extra_ids"`
	Offset   *int `json:"offset"`

	// These are BERT's.
	Lowercase    *bool `json:"do_lower_case"`
	StripAccents *bool `json:"strip_accents"`
	ChineseChars *bool `json:"tokenize_chinese_chars"`

	// Added holds, by id, the tokens that were added for fine-tuning, and perhaps the special ones.
	Added map[int64]subword.AddedToken `json:"added_tokens_decoder"`
}

// family returns the kind of tokenizer as a model_type spells it, such as "t5" for T5TokenizerFast, or "".
func (s Settings) family() string {
	class, _, _ := strings.Cut(strings.ToLower(s.Class), "tokenizer")
	// The generic classes say nothing of the family.
	if class == "" || class == "auto" || class == "pretrained" {
		return s.ModelType
	}
	return class
}

func valueOr[T any](setting *T, otherwise T) T {
	if setting == nil {
		return otherwise
	}
	return *setting
}

// addedTo returns the added tokens of a vocabulary with these ids, all of which are below size. A token that the
// vocabulary has keeps its id there, and is listed only if it is special.
func (s Settings) addedTo(ids map[string]int64, size int) ([]subword.AddedToken, error) {
	var added []subword.AddedToken
	for _, id := range slices.Sorted(maps.Keys(s.Added)) {
		token := s.Added[id]
		own, known := ids[token.Content]
		switch {
		case known && token.Special:
			added = append(added, subword.AddedToken{ID: own, Content: token.Content, Special: true})
		case known:
		case id < int64(size):
			return nil, fmt.Errorf("the added token %q has the id %d, which belongs to another", token.Content, id)
		default:
			token.ID = id
			added = append(added, token)
		}
	}
	return added, nil
}
