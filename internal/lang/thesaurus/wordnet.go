package thesaurus

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/wordnet"
	"github.com/phrasemill/phrasemill/syntax"
)

const (
	// A sense after the first counts if it has this many of the word's uses in WordNet's tagged
	// texts, and this share of them.
	minSenseUses    = 2
	minSensePercent = 20

	// Where a word has a sense this often in those texts, a synonym that never has it
	// there is a curiosity, as "cognize" is for "know".
	wellAttested = 50
)

// coarseNouns are slurs and obscenities that WordNet lists unmarked beside neutral words.
var coarseNouns = strings.Fields(`arse ass bastard bitch boob cretin cripple homo knocker midget negro piss retard
	slut squaw tit titty whore`)

// PlainWordNet returns WordNet 3.0 as a folder of it is read. The first release's builds have its synonyms.
func PlainWordNet() Thesaurus { return &wordNet{table: wordnet.Embedded()} }

func openWordNet(dir string) (Thesaurus, error) {
	// Princeton's release keeps the database in a folder of its own.
	if _, err := os.Stat(filepath.Join(dir, "dict", "data.noun")); err == nil {
		dir = filepath.Join(dir, "dict")
	}
	table, err := wordnet.Build(dir)
	if err != nil {
		return nil, fault.Inputf("reading %s as a folder of WordNet's database files: %w", dir, err)
	}
	return &wordNet{table: table}, nil
}

// wordNet chooses synonyms by the counts of their senses alone.
type wordNet struct {
	table *wordnet.Table
	known sync.Map // form to []string; it holds only the table's words, which bounds it
}

type form struct {
	lemma, tag string
	inflected  bool
}

func (w *wordNet) Fingerprint() string { return fingerprint(w.stored()) }

func (w *wordNet) stored() (kind, content string) { return kindWordNet, w.table.Encoded() }

func (w *wordNet) Synonyms(token syntax.Token) []string {
	key := form{token.Lemma, token.Tag, !strings.EqualFold(token.Text, token.Lemma)}
	if found, ok := w.known.Load(key); ok {
		return found.([]string)
	}
	if w.table.Uses(token.Lemma, token.Class) < 0 {
		return nil
	}
	found := Offered(inflectAll(w.table, ByRank(w.choose(token.Lemma, token.Class)), token.Lemma, token))
	w.known.Store(form{strings.Clone(key.lemma), strings.Clone(key.tag), key.inflected}, found)
	return found
}

// choose returns the base forms of a lemma's synonyms: by sense, commonest first. It takes those of
// the common senses, and their curiosities only if there is nothing else. Failing those, it takes the
// synonyms of one other sense: if it can, words that mainly have that sense, so that "good" gets
// "beneficial" and not "full".
func (w *wordNet) choose(lemma string, class syntax.Class) []string {
	var chosen, curious, typical, rest []string
	first, uses := true, w.table.Uses(lemma, class)
	for sense := range w.table.Senses(lemma) {
		if sense.Class != class {
			continue
		}
		common := first || (sense.Count >= minSenseUses && 100*sense.Count >= minSensePercent*uses)
		first = false
		if !common && len(chosen)+len(curious)+len(typical) > 0 {
			break
		}
		firstToHaveAny := len(rest) == 0
		for _, m := range w.listable(sense, lemma) {
			switch {
			case common && (m.Count > 0 || sense.Count < wellAttested):
				chosen = append(chosen, m.Text)
			case common:
				curious = append(curious, m.Text)
			case m.Count > 0 && 2*m.Count > w.table.Uses(m.Text, class):
				typical = append(typical, m.Text)
			case firstToHaveAny:
				rest = append(rest, m.Text)
			}
		}
	}
	for _, synonyms := range [][]string{chosen, curious, typical} {
		if len(synonyms) > 0 {
			return synonyms
		}
	}
	return rest
}

// listable returns the words that may stand for a lemma in one sense, by how often each has it.
func (w *wordNet) listable(sense wordnet.Sense, lemma string) []wordnet.Member {
	members := slices.DeleteFunc(w.table.Members(sense.Synset), func(m wordnet.Member) bool {
		isCoarse := sense.Class == syntax.Noun && slices.Contains(coarseNouns, m.Text)
		return sense.Name || m.Usage != wordnet.Plain || isCoarse || !IsWorthListing(m.Text, lemma)
	})
	slices.SortStableFunc(members, func(a, b wordnet.Member) int { return cmp.Compare(b.Count, a.Count) })
	return members
}

// IsWorthListing refuses names, symbols, phrases with a slot to fill, and the lemma respaced.
func IsWorthListing(member, lemma string) bool {
	isName := strings.ContainsFunc(member, unicode.IsUpper) && member != strings.ToUpper(member)
	isSymbol := len(member) < 2 || strings.ContainsAny(member, ".0123456789")
	hasSlot := strings.Contains(member, "one's") || strings.Contains(member, "oneself")
	return !isName && !isSymbol && !hasSlot && syntax.Fold(member) != syntax.Fold(lemma)
}
