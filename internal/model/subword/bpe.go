package subword

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// bpe is byte-pair encoding over the characters that the ByteLevel step gives.
type bpe struct {
	letters map[rune]int64
	merges  map[[2]int64]merge
}

type merge struct {
	rank int
	id   int64
}

func newBPE(s *modelSpec) (model, error) {
	if s.Prefix != "" || s.Suffix != "" || s.Dropout != 0 || s.IgnoreMerges {
		return nil, errors.New("BPE with word affixes, dropout or ignore_merges is not supported")
	}
	if err := json.Unmarshal(s.Vocab, &s.pieces); err != nil {
		return nil, fmt.Errorf("the vocabulary: %w", err)
	}
	vocab := s.pieces
	b := &bpe{letters: map[rune]int64{}, merges: map[[2]int64]merge{}}
	for piece, id := range vocab {
		if runes := []rune(piece); len(runes) == 1 {
			b.letters[runes[0]] = id
		}
	}
	for _, r := range byteLetters {
		if _, ok := b.letters[r]; !ok && s.UnknownToken != "" {
			return nil, errors.New("only byte-level BPE is supported")
		}
	}
	pairs, err := readMerges(s.Merges)
	if err != nil {
		return nil, fmt.Errorf("the merges: %w", err)
	}
	for rank, pair := range pairs {
		left, leftOK := vocab[pair[0]]
		right, rightOK := vocab[pair[1]]
		id, ok := vocab[pair[0]+pair[1]]
		if !leftOK || !rightOK || !ok {
			return nil, fmt.Errorf("the merge %q is not in the vocabulary", pair)
		}
		if !s.hidden[pair[0]+pair[1]] {
			b.merges[[2]int64{left, right}] = merge{rank, id}
		}
	}
	return b.encode, nil
}

// readMerges takes both forms: pairs, and the older strings with a space between the parts.
func readMerges(data []byte) (pairs [][2]string, err error) {
	var lines []string
	if json.Unmarshal(data, &lines) != nil {
		err = json.Unmarshal(data, &pairs)
		return pairs, err
	}
	for _, line := range lines {
		left, right, _ := strings.Cut(line, " ")
		pairs = append(pairs, [2]string{left, right})
	}
	return pairs, nil
}

// encode applies the leftmost merge of the lowest rank until there is none.
func (b *bpe) encode(ids []int64, word string) []int64 {
	start := len(ids)
	for _, r := range word {
		if id, ok := b.letters[r]; ok {
			ids = append(ids, id)
		}
	}
	parts := ids[start:]
	after := func(i int) merge {
		if i+1 < len(parts) {
			if m, ok := b.merges[[2]int64{parts[i], parts[i+1]}]; ok {
				return m
			}
		}
		return merge{rank: math.MaxInt}
	}
	next := make([]merge, 0, 32)
	for i := range parts {
		next = append(next, after(i))
	}
	for len(parts) > 1 {
		best := 0
		for i := range next {
			if next[i].rank < next[best].rank {
				best = i
			}
		}
		if next[best].rank == math.MaxInt {
			break
		}
		parts[best] = next[best].id
		parts = slices.Delete(parts, best+1, best+2)
		next = slices.Delete(next, best+1, best+2)
		next[best] = after(best)
		if best > 0 {
			next[best-1] = after(best - 1)
		}
	}
	return ids[:start+len(parts)]
}
