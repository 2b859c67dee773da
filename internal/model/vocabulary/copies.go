package vocabulary

import (
	"fmt"
	"strings"

	"github.com/zeebo/xxh3"
)

// CopySlots is how many different unknown words of one source a model can copy.
const CopySlots = 64

// slotToken spells a slot. No word has a space, so none is taken for one.
func slotToken(slot int) string { return fmt.Sprintf("<copy %d>", slot) }

// HasSlots reports whether the last ids are slots, which stand for the unknown words of the source at hand.
func (v *Vocabulary) HasSlots() bool {
	return v.HasWords() && v.Token(int64(v.Size()-CopySlots)) == slotToken(0)
}

func (v *Vocabulary) isSlot(id int64) bool { return id >= int64(v.Size()-CopySlots) && v.HasSlots() }

// Copies holds the word that each slot stands for in one pair.
type Copies map[int64]string

// Copies gives a slot to each of a source's unknown words, while they last. A word's hash picks it, so that training uses
// all slots alike.
func (v *Vocabulary) Copies(source []string) Copies {
	if !v.HasSlots() {
		return nil
	}
	_, unknown := v.Words(source)
	first := int64(v.Size() - CopySlots)
	copies := Copies{}
	for _, word := range unknown {
		word = strings.Clone(strings.ToLower(word))
		for slot := int64(xxh3.HashString(word) % CopySlots); len(copies) < CopySlots; slot = (slot + 1) % CopySlots {
			if held, taken := copies[first+slot]; !taken || held == word {
				copies[first+slot] = word
				break
			}
		}
	}
	return copies
}

// WordsWith is Words, with their slots for the words that have one.
func (v *Vocabulary) WordsWith(copies Copies, words []string) (ids []int64, unknown []string) {
	ids, _ = v.Words(words)
	for i, word := range words {
		if ids[i] != v.unknown {
			continue
		}
		for slot, held := range copies {
			if held == strings.ToLower(word) {
				ids[i] = slot
			}
		}
		if ids[i] == v.unknown {
			unknown = append(unknown, word)
		}
	}
	return ids, unknown
}

// TokenWith is Token, with its word for a slot. A slot that has none is "".
func (v *Vocabulary) TokenWith(copies Copies, id int64) string {
	if v.isSlot(id) {
		return copies[id]
	}
	return v.Token(id)
}

// DecodeWith is Decode, with their words for the slots.
func (v *Vocabulary) DecodeWith(copies Copies, ids []int64) string {
	if !v.HasSlots() {
		return v.Decode(ids)
	}
	var words []string
	for _, id := range ids {
		if word := v.TokenWith(copies, id); word != "" {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}
