package vocabulary

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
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
		if (!v.codec.IsText(id) || strings.HasPrefix(v.Token(id), "[unused")) && !slices.Contains(suffix, id) {
			banned = append(banned, id)
		}
	}
	return banned
}

// Continues reports whether a token adds to the word before it, as "s" does after "cat". A token that
// starts with part of a character counts as one that does.
func (v *Vocabulary) Continues(id int64) bool {
	// A decoder treats the first token in a way of its own, so a repeat of the token is looked at.
	once, twice := v.codec.Decode([]int64{id}), v.codec.Decode([]int64{id, id})
	rest, _ := strings.CutPrefix(twice, once)
	r, size := utf8.DecodeRuneInString(rest)
	return size > 0 && (r == utf8.RuneError || unicode.In(r, unicode.L, unicode.N, unicode.M))
}
