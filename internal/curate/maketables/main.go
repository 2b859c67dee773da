// Command maketables makes the two embedded tables of package thesaurus, in a few minutes. Run it from the repository's
// root, with a folder of WordNet 3.0's database files and the Chinese Open Wordnet's wn-data-cmn.tab:
//
//	go run ./internal/curate/maketables /usr/share/wordnet wn-data-cmn.tab
//
// docs/synonyms.md has the method.
package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"math"
	"os"
	"slices"

	"github.com/phrasemill/phrasemill/internal/lang/thesaurus"
)

const (
	// A candidate is offered from leastFit on, and is kept as a spare from leastSpare on.
	leastFit, leastSpare = 0.3, 0.1
	maxCandidates        = 12
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: maketables WORDNET-FOLDER CHINESE-WORDNET-FILE")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, wordNetFolder, chineseFile string) error {
	english, err := englishTable(ctx, wordNetFolder)
	if err != nil {
		return err
	}
	chinese, err := chineseTable(ctx, chineseFile)
	if err != nil {
		return err
	}
	const folder = "internal/lang/thesaurus/"
	return errors.Join(english.write(folder+"english.tsv.gz"), chinese.write(folder+"chinese.tsv.gz"))
}

// table holds the candidates under each key.
type table map[string][]thesaurus.Candidate

// weighed returns a candidate with the fit of a logistic regression's score.
func weighed(text string, score float64) thesaurus.Candidate {
	fit := 1 / (1 + math.Exp(-score))
	return thesaurus.Candidate{Text: text, Fit: fit, Spare: fit < leastFit}
}

// best returns the candidates that are worth keeping, best first.
func best(list []thesaurus.Candidate) []thesaurus.Candidate {
	list = slices.DeleteFunc(list, func(c thesaurus.Candidate) bool { return c.Fit < leastSpare })
	thesaurus.Sort(list)
	return list[:min(len(list), maxCandidates)]
}

func (t table) write(path string) error {
	var text []byte
	for _, key := range slices.Sorted(maps.Keys(t)) {
		text = append(text, key...)
		for _, c := range t[key] {
			text = fmt.Appendf(text, "\t%s=%.0f", c.Text, 100*c.Fit)
			if c.Spare {
				text = append(text, thesaurus.SpareMark...)
			}
		}
		text = append(text, '\n')
	}
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	_, err := writer.Write(text)
	return errors.Join(err, writer.Close(), os.WriteFile(path, zipped.Bytes(), 0o644))
}
