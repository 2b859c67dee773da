package thesaurus

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/phrasemill/phrasemill/syntax"
)

// cilinLine matches a line of the extended Tongyici Cilin: a code of five levels, a mark, and words.
// The mark is "=" for synonyms, "#" for related words and "@" for a word on its own. Some copies also
// have lines that name the upper levels, with shorter codes and no mark.
var cilinLine = regexp.MustCompile(`^[\s\x{feff}]*(?:([A-Z][a-z]\d\d[A-Z]\d\d)([=#@])(.*)|` +
	`[A-Z](?:[a-z](?:\d\d[A-Z]?)?)? +\p{Han}.*)$`)

type cilin struct {
	groups []group
	byWord map[string][]int // the groups of each word, in lower case
	known  sync.Map         // sense to []string; it holds only the groups' words, which bounds it
}

type group struct {
	code  string
	words []string // the commoner ones come first
}

// sense is a word in one word class.
type sense struct {
	word  string
	class syntax.Class
}

func (c *cilin) add(line string) error {
	parts := cilinLine.FindStringSubmatch(line)
	if parts == nil {
		return errors.New(`a line of Cilin holds a code such as Aa01A01, then "=", "#" or "@", ` +
			`then words between spaces`)
	}
	g := group{code: parts[1]}
	for word := range strings.FieldsSeq(syntax.Clean(parts[3])) {
		if g.place(word) < 0 {
			g.words = append(g.words, word)
		}
	}
	if parts[2] != "=" || len(g.words) < 2 {
		return nil
	}
	for _, word := range g.words {
		key := strings.ToLower(word)
		c.byWord[key] = append(c.byWord[key], len(c.groups))
	}
	c.groups = append(c.groups, g)
	return nil
}

func (g *group) place(word string) int {
	return slices.IndexFunc(g.words, func(w string) bool { return strings.EqualFold(w, word) })
}

// class returns the word class that most words of the group's top level have.
func (g *group) class() syntax.Class {
	switch top := g.code[0]; {
	case top <= 'D':
		return syntax.Noun
	case top == 'E':
		return syntax.Adjective
	case top <= 'J':
		return syntax.Verb
	}
	return syntax.Adverb
}

func (c *cilin) Synonyms(token syntax.Token) []string {
	key := sense{strings.ToLower(token.Text), token.Class}
	if c.byWord[key.word] == nil {
		return nil
	}
	if found, ok := c.known.Load(key); ok {
		return found.([]string)
	}
	found := c.rank(key)
	c.known.Store(sense{strings.Clone(key.word), key.class}, found)
	return found
}

// rank merges a word's groups. Cilin counts no senses, but a word stands near the head of the group
// that has its main one. So a synonym's cost is its place in its group times the word's own place
// there, with a factor against a group of another word class, and one against a lone character for a
// longer word, which is mostly literary.
func (c *cilin) rank(s sense) []string {
	const otherClass, loneCharacter = 4, 4
	var ranked []string
	costs := map[string]int{}
	for _, i := range c.byWord[s.word] {
		g := &c.groups[i]
		own := g.place(s.word)
		weight := own + 1
		if g.class() != s.class {
			weight *= otherClass
		}
		for place, word := range g.words {
			cost := weight * (place + 1)
			if utf8.RuneCountInString(word) == 1 && utf8.RuneCountInString(s.word) > 1 {
				cost *= loneCharacter
			}
			if place != own && costs[word] == 0 {
				ranked = append(ranked, word)
			}
			costs[word] = min(cost, cmp.Or(costs[word], cost))
		}
	}
	slices.SortStableFunc(ranked, func(a, b string) int { return costs[a] - costs[b] })
	return ranked
}

func (c *cilin) Fingerprint() string { return fingerprint(c.stored()) }

func (c *cilin) stored() (string, string) {
	var content strings.Builder
	for _, g := range c.groups {
		content.WriteString(g.code + "= " + strings.Join(g.words, " ") + "\n")
	}
	return kindCilin, content.String()
}
