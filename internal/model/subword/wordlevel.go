package subword

import (
	"encoding/json"
	"fmt"
)

const wordLevel = "WordLevel"

// newWordLevel returns the model in which a word is one token, or else unknown.
func newWordLevel(s *modelSpec) (model, error) {
	unknown, err := s.readPieces()
	vocab, hidden := s.pieces, s.hidden
	return func(ids []int64, word string) []int64 {
		if id, ok := vocab[word]; ok && !hidden[word] {
			return append(ids, id)
		}
		return append(ids, unknown)
	}, err
}

// readPieces reads a vocabulary that maps pieces to ids, and returns the id of its unknown token.
func (s *modelSpec) readPieces() (unknown int64, err error) {
	if err := json.Unmarshal(s.Vocab, &s.pieces); err != nil {
		return 0, fmt.Errorf("the vocabulary: %w", err)
	}
	unknown, ok := s.pieces[s.UnknownToken]
	if !ok {
		return 0, fmt.Errorf("the vocabulary lacks its unknown token %q", s.UnknownToken)
	}
	return unknown, nil
}
