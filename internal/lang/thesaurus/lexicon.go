package thesaurus

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/wordnet"
	"github.com/phrasemill/phrasemill/syntax"
)

// A substitute is offered if it replaced its word in MinClusters clusters, and in minShare of those that have the word.
const (
	MinClusters = 2
	minShare    = 0.01
)

// Word is a content word as a lexicon lists it.
type Word struct {
	Text  string
	Class syntax.Class
}

// WordOf returns a noun's or a verb's lemma, and any other word as it is written: "best" and "top" stand for one another,
// and "good" and "top" do not.
func WordOf(token *syntax.Token) Word {
	if token.Class == syntax.Noun || token.Class == syntax.Verb {
		return Word{token.Lemma, token.Class}
	}
	return Word{strings.ToLower(token.Text), token.Class}
}

// Entry counts the clusters of pairs that have a word, and those in which each substitute replaced it.
type Entry struct {
	Clusters    int
	Substitutes []Substitute // The commonest come first.
}

// Substitute is a word that replaced another in so many clusters.
type Substitute struct {
	Text     string
	Clusters int
}

// Lexicon is a thesaurus of the substitutions in a corpus's pairs.
type Lexicon struct {
	Entries map[Word]Entry
	// Hidden, if it is set, says how many clusters to take off a count. The empty substitute asks for the word's own.
	Hidden func(word Word, substitute string) int
}

// Synonyms returns the substitutes that are common enough to offer.
func (l Lexicon) Synonyms(token syntax.Token) []string { return outOfContext(l, token) }

func (l Lexicon) candidates(tokens []syntax.Token, at int) []Candidate {
	word := WordOf(&tokens[at])
	list := l.offered(word)
	if word.Class == syntax.Noun || word.Class == syntax.Verb {
		return inflectAll(wordnet.Embedded(), list, word.Text, tokens[at])
	}
	return list
}

// offered returns a word's candidates in their base forms. They depend on the counts that are not hidden, and on nothing
// else, even in their order.
func (l Lexicon) offered(word Word) (list []Candidate) {
	entry, ok := l.Entries[word]
	if !ok {
		return nil
	}
	visible := func(substitute string, clusters int) float64 {
		if l.Hidden != nil {
			clusters -= l.Hidden(word, substitute)
		}
		return float64(clusters)
	}
	uses := visible("", entry.Clusters)
	least := max(MinClusters, minShare*uses)
	for _, s := range entry.Substitutes {
		if float64(s.Clusters) < least {
			break
		}
		// The two added clusters make a share count for less where it rests on few.
		if n := visible(s.Text, s.Clusters); n >= least {
			list = append(list, Candidate{Text: s.Text, Fit: math.Sqrt(math.Sqrt(n/uses)) * n / (n + 2)})
		}
	}
	slices.SortFunc(list, func(a, b Candidate) int { return cmp.Or(cmp.Compare(b.Fit, a.Fit), cmp.Compare(a.Text, b.Text)) })
	return list
}

func (l Lexicon) sortedWords() []Word {
	return slices.SortedFunc(maps.Keys(l.Entries), func(a, b Word) int {
		return cmp.Or(cmp.Compare(a.Text, b.Text), l.Entries[b].Clusters-l.Entries[a].Clusters, cmp.Compare(a.Class, b.Class))
	})
}

// WriteList writes the lexicon as a user's list of synonyms. A comment before each line has its word class and counts.
func (l Lexicon) WriteList(w io.Writer) error {
	out := bufio.NewWriter(w)
	for _, word := range l.sortedWords() {
		entry, offered := l.Entries[word], Offered(l.offered(word))
		if offered == nil {
			continue
		}
		comment := fmt.Sprintf("# %s (%s) %d", word.Text, ClassNames[word.Class], entry.Clusters)
		for _, s := range entry.Substitutes[:len(offered)] {
			comment += fmt.Sprintf(", %s %d", s.Text, s.Clusters)
		}
		_, _ = fmt.Fprintf(out, "%s\n%s\t%s\n", comment, word.Text, strings.Join(offered, "\t")) // Flush has the error.
	}
	return out.Flush()
}

// Fingerprint names the lexicon's counts.
func (l Lexicon) Fingerprint() string { return fingerprint(l.stored()) }

// stored gives each substitute a line: the word, its class's number and its clusters, then the substitute and its.
func (l Lexicon) stored() (kind, content string) {
	var lines []byte
	for _, word := range l.sortedWords() {
		entry := l.Entries[word]
		for _, s := range entry.Substitutes {
			lines = fmt.Appendln(lines, word.Text, int(word.Class), entry.Clusters, s.Text, s.Clusters)
		}
	}
	return kindLexicon, string(lines)
}

func decodeLexicon(content string) (Thesaurus, error) {
	l := Lexicon{Entries: map[Word]Entry{}}
	for line := range strings.Lines(content) {
		var word Word
		var clusters int
		var s Substitute
		if _, err := fmt.Sscan(line, &word.Text, &word.Class, &clusters, &s.Text, &s.Clusters); err != nil {
			return nil, fault.Inputf("the stored lexicon is damaged: %w", err)
		}
		l.Entries[word] = Entry{clusters, append(l.Entries[word].Substitutes, s)}
	}
	return l, nil
}
