package meaning

import (
	"slices"

	"github.com/phrasemill/phrasemill/syntax"
)

const reciprocalWords = "marry meet differ different similar equal compare"

var (
	// Articles and "do" come and go as a sentence is reworded.
	fillers    = setOf("a an the do")
	reciprocal = setOf(reciprocalWords)
	// The phrases on the two sides of these words may change places.
	symmetric = setOf(reciprocalWords + ` and or nor but & + / , ; : - -- ( ) vs vs. versus be between
		和 与 跟 及 又 或 或者 还是 是 的 、 ，`)
	locatives = setOf("in on at")
)

// otherOrder reports whether phrases have changed places in a way that changes the meaning.
func otherOrder(a, b side) bool {
	if !sameVoice(a.outline, b.outline) {
		return false
	}
	shared := sharedContent(a, b)
	return exchanged(a.outline, b.outline) || displaced(a.outline, b.outline, shared)
}

func sharedContent(a, b side) []string {
	onlyInA := func(word string) bool { return !slices.Contains(b.content, word) }
	return slices.DeleteFunc(slices.Clone(a.content), onlyInA)
}

// turnedRound reports whether the sides differ only as "x and y" does from "y and x". The model of inference
// often takes that for a contradiction.
func turnedRound(a, b side) bool {
	sorted := func(s side) []string { return slices.Sorted(slices.Values(s.reading.wording)) }
	if len(a.outline) != len(b.outline) || !slices.Equal(sorted(a), sorted(b)) {
		return false
	}
	start, end := 0, len(a.outline)
	for start < end && a.outline[start] == b.outline[start] {
		start++
	}
	for start < end && a.outline[end-1] == b.outline[end-1] {
		end--
	}
	changed := a.outline[start:end]
	joins := func(word string) bool { return word == "and" || word == "or" || reciprocal[word] }
	pivot := slices.IndexFunc(changed, joins)
	if pivot < 1 || pivot == len(changed)-1 {
		return false
	}
	x, y := changed[:pivot], changed[pivot+1:]
	// With a stop word in it, x or y could be a piece of a clause, and no whole phrase.
	shared := sharedContent(a, b)
	isStop := func(word string) bool { return !slices.Contains(shared, word) }
	return !slices.ContainsFunc(slices.Concat(x, y), isStop) &&
		slices.Equal(b.outline[start:end], slices.Concat(y, changed[pivot:pivot+1], x))
}

// outline returns the lemmas whose order matters, with an empty word before and after them.
func outline(tokens []syntax.Token) []string {
	words := []string{""}
	opener := "" // This is the last verb or stop word.
	for i, token := range tokens {
		word := token.Lemma
		switch {
		case fillers[word] || token.Class == syntax.Punctuation && !symmetric[word]:
			continue
		case reciprocal[lemmaAt(tokens, i-1)] && (token.Tag == "IN" || token.Tag == "TO"):
			continue
		case word == "be" && i+1 < len(tokens) && isIndefinite(tokens[i+1]):
			// "Paris is the capital" can be turned round, and "a square is a rectangle" cannot.
			word = "be a"
		case word == "into":
			word = "to"
		case word == opener && locatives[word]:
			// "In Rome in 1990" is a list, like "in Rome and 1990".
			word = "and"
		}
		if token.Stop || token.Class == syntax.Verb {
			opener = token.Lemma
		}
		words = append(words, word)
	}
	return append(words, "")
}

func isIndefinite(token syntax.Token) bool {
	return token.Lemma == "a" || token.Lemma == "an" || token.Tag == "NNS"
}

// sameVoice reports whether two outlines have as many passives with an agent. If they do not, their
// phrases should change places, and only the roles can tell.
func sameVoice(a, b []string) bool {
	passives := func(words []string) (count int) {
		for _, word := range words {
			if word == "by" || word == "被" {
				count++
			}
		}
		return count
	}
	return passives(a) == passives(b)
}

// link is two words in a row.
type link struct{ left, right string }

func links(words []string) map[link]int {
	counts := map[link]int{}
	for i := range words[1:] {
		counts[link{words[i], words[i+1]}]++
	}
	return counts
}

// exchanged reports whether two phrases of an outline have taken each other's places. If x and y do
// so in "p x ... q y", the links p-x and q-y turn into p-y and q-x, and likewise at the phrases' ends.
// A phrase that merely moves changes three links in a ring, which is another pattern.
func exchanged(a, b []string) bool {
	before := links(a)
	after := links(b)
	gained := func(l link) bool { return after[l] > before[l] }
	var lost []link
	for l, count := range before {
		if count <= after[l] || symmetric[l.left] || symmetric[l.right] {
			continue
		}
		for _, other := range lost {
			if gained(link{l.left, other.right}) && gained(link{other.left, l.right}) {
				return true
			}
		}
		lost = append(lost, l)
	}
	return false
}

// longestPhrase is the most words that displaced takes for one phrase.
const longestPhrase = 4

// displaced reports whether a phrase has given its place between two words to another phrase, though
// both outlines have both. That finds an exchange whose second place was reworded. A phrase is made of
// the given content words.
func displaced(a, b, content []string) bool {
	theirs := places(b, a, content)
	for place, phrases := range places(a, b, content) {
		for _, phrase := range phrases {
			disjoint := func(other []string) bool {
				return !slices.ContainsFunc(other, func(word string) bool { return slices.Contains(phrase, word) })
			}
			if slices.ContainsFunc(theirs[place], disjoint) {
				return true
			}
		}
	}
	return false
}

// places returns the phrases that the other outline has too, but not between the same two words. The
// key is those two words.
func places(words, other, content []string) map[link][][]string {
	found := map[link][][]string{}
	for start := 1; start < len(words); start++ {
		for end := start + 1; end < len(words) && end-start <= longestPhrase; end++ {
			phrase := words[start:end]
			if !slices.Contains(content, words[end-1]) || !holds(other, phrase) {
				break
			}
			place := link{words[start-1], words[end]}
			if !symmetric[place.left] && !symmetric[place.right] && !holds(other, words[start-1:end+1]) {
				found[place] = append(found[place], phrase)
			}
		}
	}
	return found
}

func holds(words, phrase []string) bool {
	for i := range len(words) - len(phrase) + 1 {
		if slices.Equal(words[i:i+len(phrase)], phrase) {
			return true
		}
	}
	return false
}
