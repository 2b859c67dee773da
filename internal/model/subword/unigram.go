package subword

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"
)

// unknownPenalty is how far SentencePiece scores an unknown character below the rarest piece.
const unknownPenalty = 10

// unigram is SentencePiece's language model over pieces (Kudo, 2018).
type unigram struct {
	pieces map[string]piece
	// longest is the length of the longest piece, in bytes.
	longest int
	unknown piece
}

type piece struct {
	id    int64
	score float64
}

func newUnigram(s *modelSpec) (model, error) {
	var vocab [][2]any
	if err := json.Unmarshal(s.Vocab, &vocab); err != nil {
		return nil, fmt.Errorf("the vocabulary: %w", err)
	}
	if s.UnknownID == nil {
		return nil, errors.New("the unigram model has no unknown token")
	}
	u := &unigram{pieces: make(map[string]piece, len(vocab)), unknown: piece{*s.UnknownID, math.Inf(1)}}
	s.pieces = make(map[string]int64, len(vocab))
	for id, entry := range vocab {
		text, isText := entry[0].(string)
		score, isNumber := entry[1].(float64)
		if !isText || !isNumber {
			return nil, fmt.Errorf("entry %d of the vocabulary is not a piece and its score", id)
		}
		s.pieces[text] = int64(id)
		if !s.hidden[text] {
			u.pieces[text] = piece{int64(id), score}
		}
		u.longest = max(u.longest, len(text))
		u.unknown.score = min(u.unknown.score, score-unknownPenalty)
	}
	return u.encode, nil
}

// encode finds the likeliest segmentation by Viterbi's method. Of equally likely ones it keeps the
// first found, and a run of unknown characters gives one token.
func (u *unigram) encode(ids []int64, word string) []int64 {
	type path struct {
		score float64
		id    int64
		// length is that of the last piece. It is 0 while no path ends here.
		length int
	}
	best := make([]path, len(word)+1)
	for start, r := range word {
		first := start + utf8.RuneLen(r)
		for end := first; end <= min(len(word), max(first, start+u.longest)); end++ {
			p, ok := u.pieces[word[start:end]]
			if !ok && end == first {
				p, ok = u.unknown, true
			}
			if score := best[start].score + p.score; ok && (best[end].length == 0 || score > best[end].score) {
				best[end] = path{score, p.id, end - start}
			}
		}
	}
	before := len(ids)
	for end := len(word); end > 0; end -= best[end].length {
		if id := best[end].id; id != u.unknown.id || len(ids) == before || ids[len(ids)-1] != id {
			ids = append(ids, id)
		}
	}
	slices.Reverse(ids[before:])
	return ids
}
