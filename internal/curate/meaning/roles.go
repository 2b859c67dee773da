package meaning

import (
	"strings"

	"github.com/phrasemill/phrasemill/syntax"
)

// role is a set of the parts that a noun plays in a sentence.
type role uint8

const (
	agent role = 1 << iota
	patient
	origin
	goal
)

var (
	prepositionRoles = map[string]role{"from": origin, "to": goal, "into": goal, "onto": goal, "towards": goal}
	subjectPronouns  = map[string]string{"me": "i", "him": "he", "her": "she", "us": "we", "them": "they"}
)

// swappedRoles reports whether the one who acts and the one who is acted on have changed places.
func swappedRoles(a, b map[string]role) bool {
	return changes(a, b, agent, patient) && changes(a, b, patient, agent)
}

// reversedDirection reports whether an origin has become a goal, or a goal an origin.
func reversedDirection(a, b map[string]role) bool {
	return changes(a, b, origin, goal) || changes(a, b, goal, origin)
}

// changes reports whether a noun has only the first of two roles in a, and only the second in b.
func changes(a, b map[string]role, was, becomes role) bool {
	for noun, roles := range a {
		if roles&(was|becomes) == was && b[noun]&(was|becomes) == becomes {
			return true
		}
	}
	return false
}

// roleFinder reads roles off a Penn tree.
type roleFinder struct {
	tokens map[*syntax.Tree]syntax.Token // by their leaves
	roles  map[string]role
}

// rolesOf returns the roles of a sentence's nouns, by their lemmas. A passive gives the same as its active.
func rolesOf(s syntax.Sentence) map[string]role {
	if s.Tree == nil {
		return nil
	}
	f := roleFinder{tokens: map[*syntax.Tree]syntax.Token{}, roles: map[string]role{}}
	for i, leaf := range s.Tree.Leaves() {
		f.tokens[leaf] = s.Tokens[i]
	}
	f.visit(s.Tree, nil, false)
	return f.roles
}

// visit takes the subject of the clause that the node is in, and whether its last auxiliary was "be".
func (f roleFinder) visit(node, subject *syntax.Tree, afterBe bool) {
	if node.Label != "VP" {
		subject, afterBe = nil, false
	}
	var verb syntax.Token
	var preposition role
	for _, child := range node.Children {
		token := f.tokens[child]
		switch {
		case strings.HasPrefix(token.Tag, "VB") && token.Stop && token.Lemma == "be":
			afterBe = true
		case strings.HasPrefix(token.Tag, "VB") && node.Label == "VP":
			verb = token
		case node.Label == "PP" && child.Word != "":
			preposition = prepositionRoles[token.Lemma]
		case child.Label == "NP" && node.Label == "PP":
			f.assign(child, preposition)
		case child.Label == "NP" && strings.HasPrefix(node.Label, "S"):
			subject = child
		case verb.Text == "" || reciprocal[verb.Lemma]:
			// What follows needs a verb whose subject and object differ in their parts.
		case child.Label == "NP" && !afterBe:
			f.assign(subject, agent)
			f.assign(child, patient)
		case afterBe && f.isByPhrase(child):
			f.assign(subject, patient)
			f.assign(child.Children[len(child.Children)-1], agent)
		}
		if token.Tag == "VBG" && !token.Stop {
			afterBe = false
		}
		f.visit(child, subject, afterBe)
	}
}

func (f roleFinder) isByPhrase(node *syntax.Tree) bool {
	return node.Label == "PP" && len(node.Children) > 0 && f.tokens[node.Children[0]].Lemma == "by"
}

// assign gives a role to the head of a noun phrase: the last noun of its first part.
func (f roleFinder) assign(phrase *syntax.Tree, r role) {
	if phrase == nil || len(phrase.Children) == 0 {
		return
	}
	head := ""
	for _, child := range phrase.Children {
		token := f.tokens[child]
		if strings.HasPrefix(token.Tag, "NN") || token.Tag == "PRP" || token.Tag == "CD" {
			head = token.Lemma
		}
	}
	if head == "" {
		f.assign(phrase.Children[0], r)
		return
	}
	if pronoun, ok := subjectPronouns[head]; ok {
		head = pronoun
	}
	f.roles[head] |= r
}
