// Package thesaurus holds the sources of synonyms: the embedded tables, users' files, and lexicons that were mined from
// pairs. Each gives a word's candidates with how well they fit, so that sources can be merged and reranked.
package thesaurus

import (
	"cmp"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/wordnet"
	"github.com/phrasemill/phrasemill/syntax"
)

// Thesaurus is synonyms.Thesaurus.
type Thesaurus interface {
	Synonyms(token syntax.Token) []string
	Fingerprint() string
}

// Candidate is a word or phrase that may stand for a token.
type Candidate struct {
	Text string
	// Fit estimates the share of readers who would accept it. It lies between 0 and 1.
	Fit float64
	// Spare says that it is too doubtful to offer, unless the sentence speaks for it. Spares come last in a list.
	Spare bool
}

// weighing is a thesaurus that knows how well its candidates fit. The caller must not change them.
type weighing interface {
	candidates(tokens []syntax.Token, at int) []Candidate
}

// Open is synonyms.Open.
func Open(path string) (Thesaurus, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fault.Inputf("opening the thesaurus: %w", err)
	}
	if info.IsDir() {
		return openWordNet(path)
	}
	return openFile(path)
}

// Candidates returns those of each token, best first. The thesaurus may be nil. The caller must not change the lists.
func Candidates(t Thesaurus, tokens []syntax.Token) [][]Candidate {
	lists := make([][]Candidate, len(tokens))
	for i := range tokens {
		if t != nil && IsContent(&tokens[i]) {
			lists[i] = candidatesAt(t, tokens, i)
		}
	}
	return lists
}

func candidatesAt(t Thesaurus, tokens []syntax.Token, at int) []Candidate {
	if w, ok := t.(weighing); ok {
		return w.candidates(tokens, at)
	}
	return ByRank(t.Synonyms(tokens[at]))
}

// outOfContext is the method Synonyms of a thesaurus that weighs its candidates.
func outOfContext(w weighing, token syntax.Token) []string {
	return Offered(w.candidates([]syntax.Token{token}, 0))
}

// IsContent reports whether a token may have synonyms.
func IsContent(token *syntax.Token) bool {
	switch token.Class {
	case syntax.Noun, syntax.Verb, syntax.Adjective, syntax.Adverb:
		return !token.Stop
	}
	return false
}

// ByRank weighs synonyms of which only the order is known, about as the English table weighs its own.
func ByRank(synonyms []string) []Candidate {
	list := make([]Candidate, len(synonyms))
	for i, text := range synonyms {
		list[i] = Candidate{Text: text, Fit: 0.5 / math.Sqrt(float64(i+1))}
	}
	return list
}

// Sort puts the best candidates first, and the spares last.
func Sort(list []Candidate) {
	slices.SortStableFunc(list, func(a, b Candidate) int {
		switch {
		case a.Spare == b.Spare:
			return cmp.Compare(b.Fit, a.Fit)
		case a.Spare:
			return 1
		}
		return -1
	})
}

func withoutSpares(list []Candidate) []Candidate {
	if first := slices.IndexFunc(list, func(c Candidate) bool { return c.Spare }); first >= 0 {
		return list[:first]
	}
	return list
}

// Offered returns the texts of the candidates that are no spares.
func Offered(list []Candidate) (texts []string) {
	for _, c := range withoutSpares(list) {
		texts = append(texts, c.Text)
	}
	return texts
}

func indexOf(list []Candidate, text string) int {
	return slices.IndexFunc(list, func(c Candidate) bool { return strings.EqualFold(c.Text, text) })
}

// inflectAll gives the candidates of a base word the inflection of a token, and drops repeats. A word
// that was found as it is written, such as "news" or "best", has candidates that fit as they are.
func inflectAll(table *wordnet.Table, bases []Candidate, word string, token syntax.Token) []Candidate {
	tag := token.Tag
	if strings.EqualFold(token.Text, word) && table.Inflect(word, tag) != word {
		tag = ""
	}
	var forms []Candidate
	for _, c := range bases {
		c.Text = table.Inflect(c.Text, tag)
		if !strings.EqualFold(c.Text, token.Text) && indexOf(forms, c.Text) < 0 {
			forms = append(forms, c)
		}
	}
	return forms
}
