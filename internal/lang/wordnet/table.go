// Package wordnet holds WordNet in a table that is read in place, and gives English words their
// lemmas and inflected forms.
package wordnet

import (
	_ "embed" // for the table
	"encoding/binary"
	"iter"
	"sync"

	"github.com/phrasemill/phrasemill/syntax"
)

//go:generate go run ./maketable /usr/share/wordnet wordnet30.bin

//go:embed wordnet30.bin
var embedded string

// Embedded returns WordNet 3.0. Its terms are in the file LICENSE of this package.
var Embedded = sync.OnceValue(func() *Table { return &Table{data: embedded} })

// A Table is safe for concurrent use. Nothing in it is decoded before it is asked for:
//
//	magic    8 bytes, the last of them the format's version
//	buckets  (bucketCount + 1) offsets; the words of bucket i lie between offsets i and i+1
//	synsets  each a number of members, then for each: its text, its count, its usage
//	words    each a text, then a text that holds its records
//
// An offset has 3 bytes, low byte first. A number is a uvarint, and a text is a number of bytes
// followed by them. A record starts with a byte for its kind and word class. A sense then has the
// offset of its synset and its count, and an exception has a text. A synset of one word lists no
// members, and phrases are members only.
type Table struct{ data string }

const (
	magic       = "WNTABLE\x01"
	bucketCount = 1 << 16
	offsetSize  = 3
	classMask   = 0x0f

	kindSense     = 0x00
	kindNameSense = 0x10
	kindBase      = 0x20 // the word is an irregular form of the text
	kindForm      = 0x30 // the text is an irregular form of the word
)

// Sense is one meaning of a word.
type Sense struct {
	Synset uint32 // equal for words that share the meaning; not an offset of WordNet's own files
	Class  syntax.Class
	Count  int  // its uses in WordNet's tagged texts
	Name   bool // the word is a proper name in this meaning
}

// Usage tells what sets a member of a synset apart from plain words.
type Usage uint8

// The usages.
const (
	Plain     Usage = iota
	Marked          // slang, archaic, a trade name, or an adjective that must follow its noun
	Offensive       // a slur or an obscenity
)

// Member is a word or phrase of a synset.
type Member struct {
	Text  string // with WordNet's capitals, and spaces between words
	Count int    // its uses in this meaning in WordNet's tagged texts
	Usage Usage
}

// Encoded returns the table as it is stored.
func (t *Table) Encoded() string { return t.data }

// Decode is the inverse of Encoded. It checks only the format's version: the caller vouches for the rest.
func Decode(data string) (*Table, bool) {
	return &Table{data: data}, len(data) >= len(magic)+(bucketCount+1)*offsetSize && data[:len(magic)] == magic
}

// Senses returns the meanings of a lower-cased lemma, by word class and then commonest first.
func (t *Table) Senses(lemma string) iter.Seq[Sense] {
	return func(yield func(Sense) bool) {
		for _, records := t.find(lemma); records != ""; {
			if kind, sense, _ := records.record(); kind <= kindNameSense && !yield(sense) {
				return
			}
		}
	}
}

// Members returns the words of a synset in WordNet's order, or none if it has only one.
func (t *Table) Members(synset uint32) []Member {
	c := cursor(t.data[synset:])
	members := make([]Member, c.number())
	for i := range members {
		members[i] = Member{Text: c.text(), Count: c.number(), Usage: Usage(c.number())}
	}
	return members
}

// Exceptions returns the base forms that the exception list of a word class gives for a
// lower-cased word, in the order of the list. A form on several lines has the bases of all.
func (t *Table) Exceptions(word string, class syntax.Class) []string {
	return t.texts(word, kindBase, class)
}

func (t *Table) texts(word string, wanted byte, class syntax.Class) []string {
	var texts []string
	for _, records := t.find(word); records != ""; {
		if kind, sense, text := records.record(); kind == wanted && sense.Class == class {
			texts = append(texts, text)
		}
	}
	return texts
}

// find returns the table's own copy of a word, and its records.
func (t *Table) find(word string) (string, cursor) {
	ends := cursor(t.data[len(magic)+offsetSize*bucket(word):])
	start := ends.offset()
	for c := cursor(t.data[start:ends.offset()]); c != ""; {
		key := c.text()
		records := c.text()
		if key == word {
			return key, cursor(records)
		}
	}
	return "", ""
}

// bucket is FNV-1a, folded.
func bucket(word string) int {
	h := uint32(2166136261)
	for i := range len(word) {
		h = (h ^ uint32(word[i])) * 16777619
	}
	return int((h ^ h>>16) % bucketCount)
}

// A cursor is the unread rest of a part of the table.
type cursor string

func (c *cursor) take(n int) string {
	s := string((*c)[:n])
	*c = (*c)[n:]
	return s
}

func (c *cursor) offset() uint32 {
	s := c.take(offsetSize)
	return uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16
}

func (c *cursor) number() int {
	n, size := binary.Uvarint([]byte((*c)[:min(len(*c), binary.MaxVarintLen32)]))
	c.take(size)
	return int(n)
}

func (c *cursor) text() string { return c.take(c.number()) }

// record reads a sense, or an exception's word class and text.
func (c *cursor) record() (kind byte, sense Sense, text string) {
	head := c.take(1)[0]
	kind = head &^ classMask
	class := syntax.Class(head & classMask)
	if kind > kindNameSense {
		return kind, Sense{Class: class}, c.text()
	}
	return kind, Sense{Synset: c.offset(), Class: class, Count: c.number(), Name: kind == kindNameSense}, ""
}
