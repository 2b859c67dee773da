package vocabulary

import (
	"slices"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"github.com/phrasemill/phrasemill/internal/model/conditions"
)

// Input returns the ids of a model's input, in their frame. Unless its text spells a special or
// reserved token, they are what the tokenizers library gives for in.String().
//
// Unknown has an entry for each symbol or reserved token that the vocabulary lacks, each time it
// occurs.
func (v *Vocabulary) Input(in conditions.Input) (ids []int64, unknown []string) {
	prefix, suffix := v.codec.Frame()
	e := encoding{v: v, ids: append(make([]int64, 0, 48), prefix...)}
	// An added token may take the white space on either side with it.
	text, stripped := "", false
	flush := func() {
		if stripped {
			text = strings.TrimLeftFunc(text, unicode.IsSpace)
		}
		e.text(text)
	}
	for i, piece := range in {
		if i > 0 {
			text += " "
		}
		if !piece.Reserved {
			text += piece.Text
			continue
		}
		token, known := v.added[piece.Text]
		if token.LStrip || !known {
			text = strings.TrimRightFunc(text, unicode.IsSpace)
		}
		flush()
		text, stripped = "", token.RStrip
		if known {
			e.ids = append(e.ids, token.ID)
			continue
		}
		e.unknown = append(e.unknown, piece.Text)
		if v.unknown >= 0 {
			e.ids = append(e.ids, v.unknown)
		}
	}
	flush()
	return append(e.ids, suffix...), e.unknown
}

// Output returns the labels of a target: its ids in their frame, which closes with the end token.
// Unknown is as for Input.
func (v *Vocabulary) Output(text string) (ids []int64, unknown []string) {
	return v.Input(conditions.Input{{Text: text}})
}

// Frame returns the ids that Input and Output put before and after a text. Do not change them.
func (v *Vocabulary) Frame() (prefix, suffix []int64) { return v.codec.Frame() }

// Word returns the ids of a word or phrase after a space, and with none before it, as after a bracket or in Chinese.
// Bare is nil if the vocabulary cannot spell that.
func (v *Vocabulary) Word(word string) (spaced, bare []int64, unknown []string) {
	e := encoding{v: v}
	e.text(word)
	if v.HasWords() {
		return e.ids, nil, e.unknown
	}
	spaced = v.codec.Append(nil, " "+word)
	// Tokenizers put a space before a text, so the word is spelled after a mark that seldom shares a token.
	ids := v.codec.Append(nil, "("+word)
	for i := range ids {
		if " "+v.spell(ids[i:]) == v.spell(spaced) {
			bare = ids[i:]
		}
	}
	return spaced, bare, e.unknown
}

func (v *Vocabulary) spell(ids []int64) (text string) {
	for _, id := range ids {
		text += v.Piece(id)
	}
	return text
}

// encoding collects the ids of an input, and the symbols in it that the vocabulary lacks.
type encoding struct {
	v       *Vocabulary
	ids     []int64
	unknown []string
}

func (e *encoding) text(text string) {
	if e.v.HasWords() {
		ids, unknown := e.v.Words(strings.Fields(text))
		e.ids = append(e.ids, ids...)
		e.unknown = append(e.unknown, unknown...)
		return
	}
	codec, before := e.v.codec, len(e.ids)
	e.ids = codec.Append(e.ids, text)
	if !slices.Contains(e.ids[before:], codec.Unknown) {
		return
	}
	lacks := func(part string) bool { return slices.Contains(codec.Append(nil, part), codec.Unknown) }
	for word := range strings.FieldsSeq(text) {
		if !lacks(word) {
			continue
		}
		found := len(e.unknown)
		for symbols := uniseg.NewGraphemes(word); symbols.Next(); {
			if lacks(symbols.Str()) {
				e.unknown = append(e.unknown, symbols.Str())
			}
		}
		// WordPiece gives up on a very long word, and may know a symbol only at a word's start.
		if len(e.unknown) == found {
			e.unknown = append(e.unknown, word)
		}
	}
}
