package subword

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxID bounds the tables that a damaged file can ask for. The largest vocabularies have about 2^20
// tokens.
const maxID = 1 << 24

// Codec is the tokenizer of a model that writes text. Its control tokens are never read from a text,
// whatever it spells, and never written into one. It is safe for concurrent use.
type Codec struct {
	*Tokenizer
	// Added is in the order of the file.
	Added []AddedToken
	// Unknown is the id of what has no piece, or -1.
	Unknown int64
	// WholeWords says that a token is a word. The unknown token then counts as text.
	WholeWords bool

	// pieces and control are indexed by id. An id that is not used has an empty piece.
	pieces  []string
	control []bool
	ids     map[string]int64
	decode  decoder
	// bytes says that a token may be part of a character.
	bytes bool
}

// ParseCodec reads the content of a tokenizer.json. The control tokens are its special tokens, its
// unknown token, and those added tokens whose spelling reserved accepts.
func ParseCodec(data []byte, reserved func(token string) bool) (*Codec, error) {
	var file fileSpec
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	file.Model.hidden = map[string]bool{}
	for _, token := range file.Added {
		file.Model.hidden[token.Content] = token.Special || reserved(token.Content)
	}
	c := &Codec{Added: file.Added, Unknown: -1, WholeWords: file.Model.Type == wordLevel}
	var err error
	c.Tokenizer, err = file.build()
	if err != nil {
		return nil, err
	}
	c.decode, err = file.Decoder.build()
	if err != nil {
		return nil, err
	}
	c.bytes = file.Decoder != nil && file.Decoder.Type == "ByteLevel"
	c.ids = map[string]int64{}
	maps.Copy(c.ids, file.Model.pieces)
	for _, token := range file.Added {
		c.ids[token.Content] = token.ID
	}
	if file.Model.UnknownID != nil {
		c.Unknown = *file.Model.UnknownID
	} else if id, ok := c.ids[file.Model.UnknownToken]; ok {
		c.Unknown = id
	}
	return c, c.index(file.Model.hidden)
}

// index fills the tables by id, and checks that every id that Encode can give is in them.
func (c *Codec) index(hidden map[string]bool) error {
	var size int64
	for piece, id := range c.ids {
		if id < 0 || id >= maxID {
			return fmt.Errorf("the token %q has the id %d", piece, id)
		}
		size = max(size, id+1)
	}
	c.pieces = make([]string, size)
	c.control = make([]bool, size)
	for piece, id := range c.ids {
		if c.pieces[id] != "" {
			return fmt.Errorf("two tokens have the id %d", id)
		}
		c.pieces[id], c.control[id] = piece, hidden[piece]
	}
	own := slices.Concat(c.prefix, c.suffix)
	if c.Unknown != -1 {
		own = append(own, c.Unknown)
	}
	for _, id := range own {
		if id < 0 || id >= size {
			return fmt.Errorf("it uses the id %d, which is not in its vocabulary", id)
		}
		c.control[id] = !c.WholeWords || id != c.Unknown
	}
	return nil
}

// Size returns one more than the highest id.
func (c *Codec) Size() int { return len(c.pieces) }

// ID returns the id of a token, added or not.
func (c *Codec) ID(token string) (id int64, ok bool) {
	id, ok = c.ids[token]
	return id, ok
}

// Token returns the spelling of an id in the vocabulary, or "" if it has none.
func (c *Codec) Token(id int64) string {
	if id < 0 || id >= int64(len(c.pieces)) {
		return ""
	}
	return c.pieces[id]
}

// IsText reports whether an id is in the vocabulary and is not a control token.
func (c *Codec) IsText(id int64) bool { return c.Token(id) != "" && !c.control[id] }

// Decode returns the text of those ids of which IsText holds.
func (c *Codec) Decode(ids []int64) string {
	tokens := make([]string, 0, len(ids))
	for _, id := range ids {
		if c.IsText(id) {
			tokens = append(tokens, c.pieces[id])
		}
	}
	return c.decode(tokens)
}

// Piece returns the bytes that a token adds to a text that has begun.
func (c *Codec) Piece(id int64) string {
	if c.bytes && c.IsText(id) {
		return string(bytesOf([]string{c.pieces[id]}))
	}
	// A decoder treats the first token in a way of its own, so a repeat of the token is looked at.
	return strings.TrimPrefix(c.Decode([]int64{id, id}), c.Decode([]int64{id}))
}
