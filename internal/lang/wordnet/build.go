package wordnet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/syntax"
)

// Build makes a table from a folder of WordNet's database files: data.*, index.*, *.exc and,
// if it is there, cntlist.rev.
func Build(dir string) (*Table, error) {
	db, err := readSynsets(dir)
	if err != nil {
		return nil, err
	}
	b := builder{db: db, records: map[string][]byte{}, places: map[*synset]int{}}
	b.data = append([]byte(magic), make([]byte, offsetSize*(bucketCount+1))...)
	for _, part := range parts {
		err := eachLine(dir, "index."+part.name, func(line string) error { return b.addSenses(part.class, line) })
		if err != nil {
			return nil, err
		}
		err = eachLine(dir, part.name+".exc", func(line string) error { return b.addException(part.class, line) })
		if err != nil {
			return nil, err
		}
	}
	b.writeWords()
	if len(b.data) >= 1<<(8*offsetSize) {
		return nil, fmt.Errorf("%s: the database is too large: its table would pass 16 MiB, five times WordNet 3.0's",
			dir)
	}
	return &Table{data: string(b.data)}, nil
}

type builder struct {
	db      map[address]*synset
	data    []byte
	records map[string][]byte
	places  map[*synset]int
}

func appendOffset(b []byte, n int) []byte { return append(b, byte(n), byte(n>>8), byte(n>>16)) }

func appendText(b []byte, text string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}

func (b *builder) addSenses(class syntax.Class, line string) error {
	lemma, synsets, err := readIndexLine(b.db, class, line)
	if err != nil || strings.Contains(lemma, "_") {
		return err
	}
	for _, s := range synsets {
		kind, count := byte(kindNameSense), 0
		for _, m := range s.Members {
			if !strings.EqualFold(m.Text, lemma) {
				continue
			}
			count = max(count, m.Count)
			// An acronym such as DNA is no name, unless it stands for one thing, as USA does.
			if m.Text == lemma || (m.Text == strings.ToUpper(lemma) && !s.instance) {
				kind = kindSense
			}
		}
		record := appendOffset(append(b.records[lemma], kind|byte(class)), b.place(s))
		b.records[lemma] = binary.AppendUvarint(record, uint64(count))
	}
	return nil
}

// place writes a synset when it is first used, and returns its offset.
func (b *builder) place(s *synset) int {
	if at, ok := b.places[s]; ok {
		return at
	}
	b.places[s] = len(b.data)
	members := s.Members
	if len(members) == 1 {
		members = nil
	}
	b.data = binary.AppendUvarint(b.data, uint64(len(members)))
	for _, m := range members {
		b.data = append(binary.AppendUvarint(appendText(b.data, m.Text), uint64(m.Count)), byte(m.Usage))
	}
	return b.places[s]
}

func (b *builder) addException(class syntax.Class, line string) error {
	fields := strings.Fields(line)
	if len(fields) < 2 {
		return errors.New("an exception needs a form and its base")
	}
	form := fields[0]
	for _, base := range fields[1:] {
		b.records[form] = appendText(append(b.records[form], kindBase|byte(class)), base)
		b.records[base] = appendText(append(b.records[base], kindForm|byte(class)), form)
	}
	return nil
}

func (b *builder) writeWords() {
	buckets := make([][]string, bucketCount+1)
	for _, word := range slices.Sorted(maps.Keys(b.records)) {
		buckets[bucket(word)] = append(buckets[bucket(word)], word)
	}
	for i, words := range buckets {
		copy(b.data[len(magic)+offsetSize*i:], appendOffset(nil, len(b.data)))
		for _, word := range words {
			b.data = appendText(appendText(b.data, word), string(b.records[word]))
		}
	}
}
