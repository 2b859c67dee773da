package augment

import (
	"math"
	"strings"
	"unicode"

	"github.com/phrasemill/phrasemill/internal/exemplar/nearest"
	"github.com/phrasemill/phrasemill/syntax"
)

// A classifier gains most from rows that keep a sentence's content words and shed its function words, which it would
// otherwise take for signs of the label. These weights were chosen on the training splits of Banking77 and SNIPS.
const (
	lostContentWord  = -0.7
	lostFunctionWord = 0.3
	addedWord        = -0.15
)

// wordUses counts the words of the new rows of each label.
type wordUses map[labelledWord]int

type labelledWord struct{ label, word string }

func (u wordUses) add(label, text string) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		u[labelledWord{label, word}]++
	}
}

// profile is what merit reads of a sentence.
type profile struct {
	// words holds its words in lower case, in order and each once.
	words []string
	// isContent has an entry for each of them.
	isContent map[string]bool
	shape     string
}

func profileOf(s syntax.Sentence) profile {
	p := profile{isContent: map[string]bool{}, shape: s.Tree.Truncated()}
	for _, token := range s.Tokens {
		if word := strings.ToLower(token.Text); token.Class != syntax.Punctuation && len(word) > 1 && !p.has(word) {
			p.words = append(p.words, word)
			p.isContent[word] = !token.Stop
		}
	}
	return p
}

func (p profile) has(word string) bool {
	_, ok := p.isContent[word]
	return ok
}

// merit weighs a candidate beside the source, which is taken[0], and the candidates that were taken before it.
//
// It gains by the content words that none of those has, and by the distance of its tree from the nearest of theirs. A word
// counts for less the more uses it has had in the label's other rows, or one turn of phrase would win in all.
func merit(p profile, taken []profile, uses func(word string) int) float64 {
	source, novelty, changes := taken[0], 0.0, 0.0
	for _, word := range p.words {
		isNew := p.isContent[word]
		for _, other := range taken {
			isNew = isNew && !other.has(word)
		}
		if isNew {
			novelty += 1 / math.Sqrt(float64(1+uses(word)))
		}
		if !source.has(word) {
			changes += addedWord
		}
	}
	for _, word := range source.words {
		switch {
		case p.has(word):
		case source.isContent[word]:
			changes += lostContentWord
		default:
			changes += lostFunctionWord
		}
	}
	shape := 1.0
	for _, other := range taken {
		d := nearest.Between(p.shape, other.shape)
		shape = min(shape, float64(d.Edits)/float64(max(d.Length, 1)))
	}
	return math.Sqrt(novelty) + shape + changes
}
