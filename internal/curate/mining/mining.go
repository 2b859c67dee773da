// Package mining finds the words that replace one another in a corpus's pairs. It counts clusters and not pairs, so that
// a question that was asked a thousand times weighs as one, and so that a row's own cluster can be taken off exactly.
package mining

import (
	"cmp"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/curate/clusters"
	"github.com/phrasemill/phrasemill/internal/lang/thesaurus"
	"github.com/phrasemill/phrasemill/internal/lang/wordnet"
	"github.com/phrasemill/phrasemill/syntax"
)

// event is that a pair has a word, or, with a substitute, that this replaced the word.
type event struct {
	word       thesaurus.Word
	substitute string
}

// Observation is what one pair shows.
type Observation struct {
	source, target string
	events         []event
}

// Observe aligns a pair. A substitution counts in both directions.
func Observe(source, target syntax.Sentence) Observation {
	o := Observation{source: source.Text, target: target.Text}
	for _, tokens := range [...][]syntax.Token{source.Tokens, target.Tokens} {
		for i := range tokens {
			if isMinable(&tokens[i]) {
				o.events = append(o.events, event{word: thesaurus.WordOf(&tokens[i])})
			}
		}
	}
	for _, match := range align(source.Tokens, target.Tokens) {
		a, b := &source.Tokens[match[0]], &target.Tokens[match[1]]
		o.addSubstitution(a, b)
		o.addSubstitution(b, a)
	}
	return o
}

func (o *Observation) addSubstitution(word, substitute *syntax.Token) {
	// WordNet lacks many coarse words, and then cannot give their lemmas.
	forms := append(wordnet.Embedded().Bases(strings.ToLower(substitute.Text), substitute.Tag), substitute.Lemma)
	if !slices.ContainsFunc(forms, thesaurus.IsCoarse) {
		o.events = append(o.events, event{thesaurus.WordOf(word), thesaurus.WordOf(substitute).Text})
	}
}

// Miner collects the observations of the training pairs. The order in which they come makes no difference.
type Miner struct {
	forest   clusters.Forest
	numbers  map[event]uint32
	observed map[*clusters.Cluster][]uint32 // the numbers of events, under the cluster that their pair was then in
}

// NewMiner returns a Miner that has seen nothing.
func NewMiner() *Miner {
	return &Miner{clusters.Forest{}, map[event]uint32{}, map[*clusters.Cluster][]uint32{}}
}

// Add counts a pair.
func (m *Miner) Add(o Observation) {
	cluster := m.forest.Join(o.source, o.target)
	observed := m.observed[cluster]
	for _, e := range o.events {
		number, known := m.numbers[e]
		if !known {
			// A word may be a part of a much larger string.
			e.word.Text, e.substitute = strings.Clone(e.word.Text), strings.Clone(e.substitute)
			number = uint32(len(m.numbers))
			m.numbers[e] = number
		}
		observed = append(observed, number)
	}
	m.observed[cluster] = observed
}

// Mined is a lexicon that knows what each cluster gave to it. It is safe for concurrent use.
type Mined struct {
	// Lexicon has the counts of all clusters, for sentences that are in none.
	Lexicon thesaurus.Lexicon

	forest    clusters.Forest
	numbers   map[event]uint32
	byCluster map[*clusters.Cluster][]uint32 // sorted, without repeats
}

// Finish returns the lexicon of all that was added.
func (m *Miner) Finish() *Mined {
	byCluster := map[*clusters.Cluster][]uint32{}
	for cluster, observed := range m.observed {
		byCluster[cluster.Root()] = append(byCluster[cluster.Root()], observed...)
	}
	counts := make([]int, len(m.numbers))
	for cluster, observed := range byCluster {
		slices.Sort(observed)
		byCluster[cluster] = slices.Clone(slices.Compact(observed))
		for _, number := range byCluster[cluster] {
			counts[number]++
		}
	}

	entries := map[thesaurus.Word]thesaurus.Entry{}
	for e, number := range m.numbers {
		if e.substitute != "" && counts[number] >= thesaurus.MinClusters {
			substitute := thesaurus.Substitute{Text: e.substitute, Clusters: counts[number]}
			entries[e.word] = thesaurus.Entry{
				Clusters:    counts[m.numbers[event{word: e.word}]],
				Substitutes: append(entries[e.word].Substitutes, substitute),
			}
		}
	}
	for _, entry := range entries {
		slices.SortFunc(entry.Substitutes, func(a, b thesaurus.Substitute) int {
			return cmp.Or(b.Clusters-a.Clusters, strings.Compare(a.Text, b.Text))
		})
	}
	return &Mined{thesaurus.Lexicon{Entries: entries}, m.forest, m.numbers, byCluster}
}

// For returns the lexicon that a row may see: the one that would have been mined without the row's cluster.
func (m *Mined) For(source, target string) thesaurus.Lexicon {
	own := m.forest.Of(source, target)
	hidden := func(word thesaurus.Word, substitute string) (n int) {
		number := m.numbers[event{word, substitute}]
		for _, cluster := range own {
			if _, has := slices.BinarySearch(m.byCluster[cluster], number); has {
				n++
			}
		}
		return n
	}
	return thesaurus.Lexicon{Entries: m.Lexicon.Entries, Hidden: hidden}
}
