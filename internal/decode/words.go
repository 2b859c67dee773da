package decode

import (
	"cmp"
	"math"
	"slices"
)

// Forced words follow Post and Vilar, "Fast Lexically Constrained Decoding with Dynamic Beam
// Allocation" (2018), with the dealing of Hu et al. (2019).

// allocate adds each row's best token, and the tokens that bring it nearer to holding the words, to
// the best candidates. It puts them in banks by their progress and deals from the banks in turn, the
// furthest first. So the beam always holds a hypothesis that is on its way to all the words.
func (s *search) allocate(candidates []candidate, logProbs func(row int) []float32) []candidate {
	add := func(c candidate) {
		if c.sum > float32(math.Inf(-1)) && !slices.Contains(candidates, c) {
			candidates = append(candidates, c)
		}
	}
	for row, h := range s.live {
		own := shortlist{size: 1}
		s.offer(&own, row, logProbs(row))
		for _, c := range own.items {
			add(c)
		}
		for _, word := range s.Words {
			if s.holds(h.tokens, word) {
				continue
			}
			if token := word[begun(h.tokens, word)]; s.allows(row, token) {
				add(candidate{row, token, h.sum + logProbs(row)[token]})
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
	for _, word := range s.Words {
		if s.holds(tokens, word) {
			held += len(word)
		} else {
			partial = max(partial, begun(tokens, word))
		}
	}
	return held + partial
}

func (s *search) holdsWords(tokens []int64) bool {
	return !slices.ContainsFunc(s.Words, func(word []int64) bool { return !s.holds(tokens, word) })
}

// holds reports whether the word occurs with no token joined to its end.
func (s *search) holds(tokens, word []int64) bool {
	for end := len(word); end <= len(tokens); end++ {
		if slices.Equal(tokens[end-len(word):end], word) && (end == len(tokens) || s.kinds[tokens[end]] != Joining) {
			return true
		}
	}
	return false
}

// begun returns the length of the longest proper prefix of the word that the tokens end with.
func begun(tokens, word []int64) int {
	n := min(len(word)-1, len(tokens))
	for n > 0 && !slices.Equal(tokens[len(tokens)-n:], word[:n]) {
		n--
	}
	return n
}
