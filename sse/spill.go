package sse

import (
	"encoding/binary"

	"github.com/phrasemill/phrasemill/internal/exemplar/spill"
)

// NewSpillingBuilder is for phrasemill-cluster, and no part of the API. It is NewBuilder for a dictionary that
// keeps its sentences in a file, and only their keys and hashes in memory. The sentences must be distinct, the
// file must be sealed before Build, and Contains and Lookup find nothing.
func NewSpillingBuilder(rule Rule, file *spill.File) *Builder {
	return &Builder{d: &Dictionary{rule: rule, spilled: file}}
}

// A spilled sentence is its two keys, the number of its words and those, in four bytes each, and then its text.
func (s *sentence) appendTo(record []byte) []byte {
	for _, n := range [...]uint32{s.keys[0], s.keys[1], uint32(len(s.words))} {
		record = binary.LittleEndian.AppendUint32(record, n)
	}
	for _, word := range s.words {
		record = binary.LittleEndian.AppendUint32(record, word)
	}
	return append(record, s.text...)
}

func field(record []byte, i int) uint32 { return binary.LittleEndian.Uint32(record[4*i:]) }

func (d *Dictionary) sentence(id uint32) *sentence {
	if d.spilled == nil {
		return &d.sentences[id]
	}
	record := d.spilled.At(int(id))
	s := &sentence{keys: [2]uint32{field(record, 0), field(record, 1)}, words: make([]uint32, field(record, 2))}
	for i := range s.words {
		s.words[i] = field(record, 3+i)
	}
	s.text = string(record[4*(3+len(s.words)):])
	return s
}
