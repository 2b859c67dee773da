package wordnet

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/phrasemill/phrasemill/syntax"
)

// Word is a lemma or a phrase in one word class. It is in lower case, with spaces between its words.
type Word struct {
	Text  string
	Class syntax.Class
}

// Synset is one meaning, with all that the database says of it. A Table keeps less.
type Synset struct {
	Members []Member
	Gloss   string
	// Related holds the synsets that it points to, by the symbols of wninput(5), such as "@" for hypernyms.
	Related map[string][]*Synset
}

// ReadSenses returns the senses of each word, commonest first, from a folder of WordNet's database files.
func ReadSenses(dir string) (map[Word][]*Synset, error) {
	db, err := readSynsets(dir)
	if err != nil {
		return nil, err
	}
	senses := map[Word][]*Synset{}
	for _, part := range parts {
		err := eachLine(dir, "index."+part.name, func(line string) error {
			lemma, synsets, err := readIndexLine(db, part.class, line)
			word := Word{strings.ReplaceAll(lemma, "_", " "), part.class}
			for _, s := range synsets {
				senses[word] = append(senses[word], &s.Synset)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return senses, nil
}

// readIndexLine reads a line of an index file, which ends in the lemma's synsets, commonest first.
func readIndexLine(db map[address]*synset, class syntax.Class, line string) (lemma string, _ []*synset, _ error) {
	fields := strings.Fields(line)
	if len(fields) < 7 {
		return "", nil, errors.New("too few fields for a line of an index")
	}
	n, err := strconv.Atoi(fields[2])
	if err != nil || n < 1 || n > len(fields)-6 {
		return "", nil, fmt.Errorf("%q is not the number of the line's synsets", fields[2])
	}
	var synsets []*synset
	for _, offset := range fields[len(fields)-n:] {
		s := db[address{class, offset}]
		if s == nil {
			return "", nil, fmt.Errorf("the data file has no synset %s", offset)
		}
		synsets = append(synsets, s)
	}
	return fields[0], synsets, nil
}
