package synonyms

import (
	"cmp"
	"crypto/sha256"
	"fmt"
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

// rulesVersion is part of every fingerprint. It must rise when the choice or the inflection of
// synonyms changes, or caches would keep the old ones.
const rulesVersion = 1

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

// WordNet returns the embedded WordNet 3.0.
func WordNet() Thesaurus { return embedded() }

var embedded = sync.OnceValue(func() *wordNet { return &wordNet{table: wordnet.Embedded()} })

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

func fingerprint(kind, content string) string {
	return fmt.Sprintf("%s/%d/%.16x", kind, rulesVersion, sha256.Sum256([]byte(content)))
}

func (w *wordNet) Synonyms(token syntax.Token) []string {
	key := form{token.Lemma, token.Tag, !strings.EqualFold(token.Text, token.Lemma)}
	if found, ok := w.known.Load(key); ok {
		return found.([]string)
	}
	if w.table.Uses(token.Lemma, token.Class) < 0 {
		return nil
	}
	found := inflectAll(w.table, w.choose(token.Lemma, token.Class), token.Lemma, token)
	w.known.Store(form{strings.Clone(key.lemma), strings.Clone(key.tag), key.inflected}, found)
	return found
}

// inflectAll gives the synonyms of a base word the inflection of a token, and drops repeats. A word
// that was found as it is written, such as "news", has synonyms that fit as they are.
func inflectAll(table *wordnet.Table, bases []string, word string, token syntax.Token) []string {
	tag := token.Tag
	if strings.EqualFold(token.Text, word) && table.Inflect(word, tag) != word {
		tag = ""
	}
	var forms []string
	for _, base := range bases {
		inflected := table.Inflect(base, tag)
		isIt := func(s string) bool { return strings.EqualFold(s, inflected) }
		if !isIt(token.Text) && !slices.ContainsFunc(forms, isIt) {
			forms = append(forms, inflected)
		}
	}
	return forms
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
		return sense.Name || m.Usage != wordnet.Plain || isCoarse || !isWorthListing(m.Text, lemma)
	})
	slices.SortStableFunc(members, func(a, b wordnet.Member) int { return cmp.Compare(b.Count, a.Count) })
	return members
}

// isWorthListing refuses names, symbols, phrases with a slot to fill, and the lemma respaced.
func isWorthListing(member, lemma string) bool {
	isName := strings.ContainsFunc(member, unicode.IsUpper) && member != strings.ToUpper(member)
	isSymbol := len(member) < 2 || strings.ContainsAny(member, ".0123456789")
	hasSlot := strings.Contains(member, "one's") || strings.Contains(member, "oneself")
	return !isName && !isSymbol && !hasSlot && syntax.Fold(member) != syntax.Fold(lemma)
}

// isAcronym reports whether the capitals of a token belong to the word, as those of TV do.
func isAcronym(token syntax.Token) bool {
	table := wordnet.Embedded()
	for sense := range table.Senses(token.Lemma) {
		if sense.Class == token.Class {
			inCapitals := func(m wordnet.Member) bool { return m.Text == strings.ToUpper(token.Lemma) }
			return slices.ContainsFunc(table.Members(sense.Synset), inCapitals)
		}
	}
	return true
}
