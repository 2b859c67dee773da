package vocabulary

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// OfWords returns a vocabulary of at most size tokens that are whole words: the commonest of those
// counted, which must be in lower case. A word that was seen once is left out where a corpus has
// others, so that a model also learns what to do with an unknown one. Slots come after them, if they are asked for.
func OfWords(counts map[string]int, size int, withSlots bool) (*Vocabulary, error) {
	words := slices.Collect(maps.Keys(counts))
	words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(bartSpecials, word) })
	slices.SortFunc(words, func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	if once := slices.IndexFunc(words, func(word string) bool { return counts[word] < 2 }); once > 0 {
		words = words[:once]
	}
	words = slices.Concat(bartSpecials, words)
	words = words[:min(len(words), max(size, len(bartSpecials)))]
	for slot := 0; withSlots && slot < CopySlots; slot++ {
		words = append(words, slotToken(slot))
	}
	ids := numbered(words)
	return tokenizerFile{ids: ids, steps: object{
		"normalizer":    nil,
		"pre_tokenizer": object{"type": "WhitespaceSplit"},
		"decoder":       nil,
		"model":         object{"type": "WordLevel", "vocab": ids, "unk_token": unknownToken},
	}}.parse(bartSpecials, "", "</s>")
}

// HasWords reports whether each token is a whole word. Without slots a model then has no way to spell an
// unknown word, so it may write the unknown token, and Decode shows it.
func (v *Vocabulary) HasWords() bool { return v.codec.WholeWords }

// Words returns an id for each word, in any case and with no frame, and the words that are unknown.
// The vocabulary must have words.
func (v *Vocabulary) Words(words []string) (ids []int64, unknown []string) {
	for _, word := range words {
		id, ok := v.codec.ID(strings.ToLower(word))
		if !ok || !v.codec.IsText(id) || id == v.unknown {
			id, unknown = v.unknown, append(unknown, word)
		}
		ids = append(ids, id)
	}
	return ids, unknown
}
