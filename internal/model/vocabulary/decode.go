package vocabulary

import (
	"slices"
	"strings"
)

// Decode returns the text of a model's output, without special and reserved tokens. As in a build's
// rows, each run of white space is one space and none is at the ends.
func (v *Vocabulary) Decode(ids []int64) string {
	return strings.Join(strings.Fields(v.codec.Decode(ids)), " ")
}

// Banned returns the ids below size, in order, that have no place in an output: special and reserved
// tokens, the unknown token, and ids that the tokenizer does not use. The end of the frame is allowed.
func (v *Vocabulary) Banned(size int) []int64 {
	_, suffix := v.codec.Frame()
	var banned []int64
	for id := range int64(size) {
		// BERT's vocabulary, which ProphetNet shares, has spare entries such as [unused7].
		isSpare := strings.HasPrefix(v.Token(id), "[unused")
		if (!v.codec.IsText(id) || isSpare || (id == v.unknown && v.HasSlots())) && !slices.Contains(suffix, id) {
			banned = append(banned, id)
		}
	}
	return banned
}

// Piece returns the bytes that a token adds to a text, with any space before them. They may be part of a character.
// A slot's is a word that no text has.
func (v *Vocabulary) Piece(id int64) string {
	if v.isSlot(id) {
		return " " + string(rune(privateUse+id-int64(v.Size()-CopySlots)))
	}
	return v.codec.Piece(id)
}

const privateUse = 0xF0000
