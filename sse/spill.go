package sse

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/phrasemill/phrasemill/internal/exemplar/spill"
)

// A cluster's worker keeps its dictionary's sentences in a file. That is no part of the API, so it is reached through
// an internal package.
func init() {
	spill.Attach = func(builder any, file *spill.File) {
		builder.(*Builder).d.spilled = &spilledSentences{file: file, byHash: map[xxh3.Uint128]uint32{}}
	}
}

// spilledSentences holds only a hash of each sentence in memory.
type spilledSentences struct {
	file   *spill.File
	byHash map[xxh3.Uint128]uint32
	record []byte // of the sentence being added
}

// add writes a sentence's two keys, the number of its words and those, in four bytes each, and then its text.
func (f *spilledSentences) add(s *sentence) {
	f.record = f.record[:0]
	for _, n := range [...]uint32{s.keys[0], s.keys[1], uint32(len(s.words))} {
		f.record = binary.LittleEndian.AppendUint32(f.record, n)
	}
	for _, word := range s.words {
		f.record = binary.LittleEndian.AppendUint32(f.record, word)
	}
	f.record = append(f.record, s.text...)
	f.byHash[xxh3.HashString128(s.text)] = uint32(f.file.Len())
	f.file.Append(f.record)
}

// find returns the number of a sentence.
func (d *Dictionary) find(text string) (id uint32, ok bool) {
	if d.spilled != nil {
		id, ok = d.spilled.byHash[xxh3.HashString128(text)]
	} else {
		id, ok = d.byText[text]
	}
	return id, ok
}

func field(record []byte, i int) uint32 { return binary.LittleEndian.Uint32(record[4*i:]) }

func (d *Dictionary) sentence(id uint32) *sentence {
	if d.spilled == nil {
		return &d.sentences[id]
	}
	record := d.spilled.file.At(int(id))
	s := &sentence{keys: [2]uint32{field(record, 0), field(record, 1)}, words: make([]uint32, field(record, 2))}
	for i := range s.words {
		s.words[i] = field(record, 3+i)
	}
	s.text = string(record[4*(3+len(s.words)):])
	return s
}
