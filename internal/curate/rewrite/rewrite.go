// Package rewrite paraphrases English sentences without a model. It changes a sentence's frame, such as the form of a
// question or the place of a clause, and swaps phrases and words for others that mean the same. The rules are in
// frames.txt and phrases.txt.
package rewrite

import (
	"math/rand/v2"
	"slices"

	"github.com/phrasemill/phrasemill/internal/curate/protect"
	"github.com/phrasemill/phrasemill/internal/lang/thesaurus"
	"github.com/phrasemill/phrasemill/syntax"
)

// Candidate is a rewritten text, with its slots and placeholders as the user wrote them.
type Candidate struct {
	Text string
	// Doubt grows with the risk that it reads badly. It is 0 for a text that only safe rules have changed.
	Doubt float64
}

const (
	// frameShare is how often a text that has other frames gets one.
	frameShare = 0.8
	// spelledOutShare is how often its contractions are written in full.
	spelledOutShare = 0.3
	// A text with more than one new frame and maxSwaps swaps reads as if a machine wrote it.
	maxSwaps = 3
)

// edit replaces the words of one sentence from start to end.
type edit struct {
	sentence, start, end int
	words                []word
	// mark is the sentence's new last mark, or "" to keep its own.
	mark  string
	doubt float64
}

// Candidates draws rewrites, and returns the different ones. parsed is the analysis of the plain text, and synonyms has a
// list for each of its tokens.
func Candidates(source protect.Text, parsed syntax.Sentence, synonyms [][]thesaurus.Candidate, draws int,
	chance *rand.Rand) []Candidate {
	original := read(source, parsed, synonyms)
	frames := original.frames()
	var candidates []Candidate
	unchanged := original.String()
	seen := map[string]bool{unchanged: true}
	for range draws {
		t := original
		t.sentences = slices.Clone(t.sentences)
		doubt := 0.0
		if chance.Float64() < frameShare {
			doubt += t.applyOne(frames, chance)
		}
		for range chance.IntN(maxSwaps + 1) {
			doubt += t.applyOne(t.swaps(), chance)
		}
		// A text whose contractions alone have changed is no paraphrase.
		t.spelledOut = chance.Float64() < spelledOutShare && t.String() != unchanged
		if written := t.String(); !seen[written] && t.keepsPositions() {
			seen[written] = true
			candidates = append(candidates, Candidate{written, doubt})
		}
	}
	return candidates
}

// applyOne draws a match, and then one of its edits, so that a rule with many wordings does not crowd out the others.
func (t *text) applyOne(matches [][]edit, chance *rand.Rand) (doubt float64) {
	if len(matches) == 0 {
		return 0
	}
	edits := matches[chance.IntN(len(matches))]
	e := edits[chance.IntN(len(edits))]
	s := &t.sentences[e.sentence]
	words := slices.Clone(e.words)
	words[0].joined = s.words[e.start].joined
	words[0].opens |= s.words[e.start].opens
	words[len(words)-1].closes |= s.words[e.end-1].closes
	s.words = slices.Concat(s.words[:e.start], words, s.words[e.end:])
	// A text that was typed without marks gets none, and an exclamation stays one.
	if e.mark != "" && s.mark != "" && (e.mark == "?" || s.mark[0] != '!') {
		s.mark = e.mark
	}
	return e.doubt
}

// keepsPositions reports whether placeholders such as %s are still in their order.
func (t *text) keepsPositions() bool {
	var positions []int
	for _, s := range t.sentences {
		for _, w := range s.words {
			if w.position > 0 {
				positions = append(positions, w.position)
			}
		}
	}
	return slices.IsSorted(positions)
}
