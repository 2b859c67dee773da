package subword

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/rivo/uniseg"
)

// charsMap is SentencePiece's table of replacements:
//
//	4 bytes   N, the size of the trie
//	N bytes   a double-array trie, as Darts-clone lays it out, from a string to an offset
//	the rest  the replacements, each ended by a zero byte
type charsMap struct {
	trie         []uint32
	replacements []byte
}

func newPrecompiled(data []byte) (normalizer, error) {
	damaged := errors.New("the Precompiled normalizer's table is damaged")
	if len(data) < 8 {
		return nil, damaged
	}
	size := int64(binary.LittleEndian.Uint32(data))
	if size < 4 || size > int64(len(data)-4) {
		return nil, damaged
	}
	m := &charsMap{trie: make([]uint32, size/4), replacements: data[4+size:]}
	_, err := binary.Decode(data[4:], binary.LittleEndian, m.trie)
	return m.normalize, err
}

// normalize follows the tokenizers library rather than SentencePiece: a grapheme cluster of under
// six bytes is replaced whole if any prefix of it is in the table, and others by character.
func (m *charsMap) normalize(text string) string {
	out := make([]byte, 0, len(text))
	for state := -1; text != ""; {
		var cluster string
		cluster, text, _, state = uniseg.FirstGraphemeClusterInString(text, state)
		if replacement, ok := m.lookup(cluster); ok && len(cluster) < 6 {
			out = append(out, replacement...)
			continue
		}
		for _, r := range cluster {
			if replacement, ok := m.lookup(string(r)); ok {
				out = append(out, replacement...)
			} else {
				out = append(out, string(r)...)
			}
		}
	}
	return string(bytes.ToValidUTF8(out, nil))
}

// lookup returns the replacement of the shortest prefix of key that has one.
func (m *charsMap) lookup(key string) ([]byte, bool) {
	const isValue, hasLeaf, longOffset = 1 << 31, 1 << 8, 1 << 9
	unit := func(at uint32) uint32 {
		if int64(at) >= int64(len(m.trie)) {
			return isValue
		}
		return m.trie[at]
	}
	offset := func(u uint32) uint32 { return u >> 10 << (u & longOffset >> 6) }

	at := offset(unit(0))
	for i := 0; i < len(key) && key[i] != 0; i++ {
		at ^= uint32(key[i])
		u := unit(at)
		if u&(isValue|0xff) != uint32(key[i]) {
			break
		}
		at ^= offset(u)
		if u&hasLeaf != 0 {
			start := min(int(unit(at)&^isValue), len(m.replacements))
			replacement, _, _ := bytes.Cut(m.replacements[start:], []byte{0})
			return replacement, true
		}
	}
	return nil, false
}
