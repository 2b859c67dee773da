package thesaurus

import (
	"bytes"
	"compress/gzip"
	_ "embed" // for the tables
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/phrasemill/phrasemill/internal/lang/wordnet"
	"github.com/phrasemill/phrasemill/syntax"
)

// The program in internal/curate/maketables makes these. The English one is under the terms of
// ../wordnet/LICENSE, and the Chinese one under those of LICENSE here.
var (
	//go:embed english.tsv.gz
	englishTable []byte
	//go:embed chinese.tsv.gz
	chineseTable []byte
)

// English and Chinese return the embedded thesauri.
var (
	English = sync.OnceValue(func() Thesaurus { return newRanked(kindEnglish, unzipped(englishTable)) })
	Chinese = sync.OnceValue(func() Thesaurus { return newRanked(kindChinese, unzipped(chineseTable)) })
)

func unzipped(embedded []byte) string {
	var text strings.Builder
	reader, err := gzip.NewReader(bytes.NewReader(embedded))
	if err == nil {
		_, err = io.Copy(&text, reader)
	}
	if err != nil {
		panic(err)
	}
	return text.String()
}

// ClassNames spell the word classes in tables.
var ClassNames = map[syntax.Class]string{
	syntax.Noun: "noun", syntax.Verb: "verb", syntax.Adjective: "adj", syntax.Adverb: "adv",
}

// These mark up a ranked table.
const (
	// SpareMark ends a candidate that is a spare.
	SpareMark = "?"
	// WordMark stands before the word of a phrase that an entry is for.
	WordMark = "*"
)

// ranked is a table whose candidates were weighed beforehand. A line has a key, and then each candidate after a tab,
// with its fit in percent:
//
//	verb buy	purchase=62	get=41	bribe=9?
//	verb *give up
//	verb *figure out	work=35
//
// A word that stands in a listed phrase has only the phrase's candidates. Chinese keys have no word class, since the
// tagger does not know a word's class in its sentence.
type ranked struct {
	kind, content string
	entries       func() map[string]string
	fingerprint   func() string
	known         sync.Map // from keyInForm to []Candidate; it holds only the table's keys, which bounds it
}

type keyInForm struct{ key, text, lemma, tag string }

func newRanked(kind, content string) *ranked {
	r := &ranked{kind: kind, content: content}
	r.fingerprint = sync.OnceValue(func() string { return fingerprint(kind, content) })
	r.entries = sync.OnceValue(func() map[string]string {
		entries := make(map[string]string, strings.Count(content, "\n"))
		for line := range strings.SplitSeq(content, "\n") {
			key, candidates, _ := strings.Cut(line, "\t")
			entries[key] = candidates
		}
		return entries
	})
	return r
}

func (r *ranked) Fingerprint() string { return r.fingerprint() }

func (r *ranked) stored() (kind, content string) { return r.kind, r.content }

func (r *ranked) Synonyms(token syntax.Token) []string { return outOfContext(r, token) }

func (r *ranked) candidates(tokens []syntax.Token, at int) []Candidate {
	token := tokens[at]
	key, word := r.keyOf(tokens, at)
	if r.entries()[key] == "" {
		return nil
	}
	form := keyInForm{key, strings.ToLower(token.Text), token.Lemma, token.Tag}
	if found, ok := r.known.Load(form); ok {
		return found.([]Candidate)
	}
	found := inflectAll(wordnet.Embedded(), parseCandidates(r.entries()[key]), word, token)
	// WordNet relates "best" to its own lemma.
	found = slices.DeleteFunc(found, func(c Candidate) bool { return c.Text == token.Lemma })
	r.known.Store(keyInForm{strings.Clone(key), strings.Clone(form.text), strings.Clone(form.lemma), strings.Clone(form.tag)}, found)
	return found
}

// keyOf returns the key of a token's entry, and the token's form in it.
func (r *ranked) keyOf(tokens []syntax.Token, at int) (key, word string) {
	token := &tokens[at]
	if r.kind == kindChinese {
		return token.Lemma, token.Lemma
	}
	word = WordOf(token).Text
	if key, word := phraseAt(r.entries(), tokens, at); key != "" {
		return key, word
	}
	key = ClassNames[token.Class] + " " + word
	if _, listed := r.entries()[key]; listed {
		return key, word
	}
	return ClassNames[token.Class] + " " + token.Lemma, token.Lemma
}

func (r *ranked) inPhrase(tokens []syntax.Token, at int) bool {
	key, _ := r.keyOf(tokens, at)
	return strings.Contains(key, " "+WordMark)
}

func parseCandidates(entry string) (list []Candidate) {
	for field := range strings.SplitSeq(entry, "\t") {
		field, spare := strings.CutSuffix(field, SpareMark)
		text, percent, _ := strings.Cut(field, "=")
		fit, _ := strconv.Atoi(percent) // The table has a checksum.
		list = append(list, Candidate{Text: text, Fit: float64(fit) / 100, Spare: spare})
	}
	return list
}
