package decode

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Forced words follow Post and Vilar, "Fast Lexically Constrained Decoding with Dynamic Beam
// Allocation" (2018), with the dealing of Hu et al. (2019). Whether a word is held is told from the text, since a
// word has other tokens after a quote or a bracket, and in Chinese shares tokens with its neighbours.

// allocateBeam adds each row's best token, and the tokens that bring it nearer to holding the words, to
// the best candidates. It puts them in banks by their progress and deals from the banks in turn, the
// furthest first. So the beam always holds a hypothesis that is on its way to all the words.
func (s *search) allocateBeam(candidates []candidate, logProbs func(row int) []float32) []candidate {
	add := func(c candidate) {
		if c.sum > float32(math.Inf(-1)) && !slices.Contains(candidates, c) {
			candidates = append(candidates, c)
		}
	}
	for row, h := range s.live {
		own := shortlist{size: 1}
		s.offerRow(&own, row, logProbs(row))
		for _, c := range own.items {
			add(c)
		}
		for w, word := range s.Words {
			for _, spelling := range [][]int64{word.Spaced, word.Bare} {
				n, ok := s.begunLength(h.tokens, spelling)
				if ok && !s.holds(h.tokens, w) && s.allows(row, spelling[n]) {
					add(candidate{row, spelling[n], h.sum + logProbs(row)[spelling[n]]})
				}
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.sum, a.sum) })

	type place struct{ round, bank int }
	places, dealt := map[candidate]place{}, map[int]int{}
	for _, c := range candidates {
		bank := s.progress(s.extend(c).tokens)
		places[c] = place{dealt[bank], bank}
		dealt[bank]++
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(places[a].round, places[b].round), cmp.Compare(places[b].bank, places[a].bank))
	})
	return candidates
}

// missedWords reports whether a row has most likely reached its end without the words. It may then go on
// only toward them. Otherwise it would ramble, and the length penalty would hide their cost in the ramble.
func (s *search) missedWords(row int, logProbs []float32) bool {
	return logProbs[s.end] > -math.Ln2 && !s.holdsWords(s.live[row].tokens)
}

// progress counts the tokens of the words that are held, and those of the furthest begun of the rest.
func (s *search) progress(tokens []int64) int {
	held, partial := 0, 0
	for w, word := range s.Words {
		if s.holds(tokens, w) {
			held += max(len(word.Spaced), len(word.Bare))
			continue
		}
		spaced, _ := s.begunLength(tokens, word.Spaced)
		bare, _ := s.begunLength(tokens, word.Bare)
		partial = max(partial, spaced, bare)
	}
	return held + partial
}

func (s *search) holdsWords(tokens []int64) bool {
	for w := range s.Words {
		if !s.holds(tokens, w) {
			return false
		}
	}
	return true
}

// holds reports whether a word of the job occurs with nothing joined to either end.
func (s *search) holds(tokens []int64, w int) bool {
	text, word := s.spell(tokens), s.wanted[w]
	for at := 0; at < len(text); at++ {
		found := bytes.Index(text[at:], word)
		if found < 0 {
			break
		}
		at += found
		if isBoundary(text, at) && isBoundary(text, at+len(word)) {
			return true
		}
	}
	return false
}

// begunLength returns the length of the longest proper prefix of a spelling that the tokens end with, where a word may
// start. If not even the empty one is such, it returns false.
func (s *search) begunLength(tokens, spelling []int64) (int, bool) {
	for n := min(len(spelling)-1, len(tokens)); n >= 0; n-- {
		before := tokens[:len(tokens)-n]
		if slices.Equal(tokens[len(before):], spelling[:n]) {
			at := len(s.spell(before))
			if isBoundary(s.spell(slices.Concat(before, spelling)), at) {
				return n, true
			}
		}
	}
	return 0, false
}

// spell returns the text of tokens, until its next call.
func (s *search) spell(tokens []int64) []byte {
	s.text = s.text[:0]
	for _, token := range tokens {
		s.text = append(s.text, s.pieces[token]...)
	}
	return s.text
}

// isBoundary reports whether a word may start or end at an offset. Chinese has no spaces to tell, so there any
// place will do. "well" is no whole word in "well-known", nor "can" in "can't".
func isBoundary(text []byte, at int) bool {
	left, leftSize := utf8.DecodeLastRune(text[:at])
	right, rightSize := utf8.DecodeRune(text[at:])
	isHan := unicode.Is(unicode.Han, left) || unicode.Is(unicode.Han, right)
	if leftSize == 0 || rightSize == 0 || left == ' ' || right == ' ' || isHan {
		return true
	}
	const joiners = "-'’_"
	if before, size := utf8.DecodeLastRune(text[:at-leftSize]); size > 0 && strings.ContainsRune(joiners, left) {
		left = before
	}
	if after, size := utf8.DecodeRune(text[at+rightSize:]); size > 0 && strings.ContainsRune(joiners, right) {
		right = after
	}
	return !inWord(left) || !inWord(right)
}

// inWord counts a part of a character, which a token may end with, as a letter.
func inWord(r rune) bool {
	return r == utf8.RuneError || unicode.In(r, unicode.L, unicode.N, unicode.M)
}
