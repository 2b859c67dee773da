package subword

import (
	"encoding/json"
	"fmt"
	"unicode/utf8"
)

// newWordPiece returns BERT's model: the longest piece first, and the unknown token for the whole
// word if any part of it has no piece.
func newWordPiece(s *modelSpec) (model, error) {
	if err := json.Unmarshal(s.Vocab, &s.pieces); err != nil {
		return nil, fmt.Errorf("the vocabulary: %w", err)
	}
	vocab := s.pieces
	unknown, ok := vocab[s.UnknownToken]
	if !ok {
		return nil, fmt.Errorf("the vocabulary lacks its unknown token %q", s.UnknownToken)
	}
	continuing, maxChars, hidden := s.Prefix, s.MaxChars, s.hidden
	return func(ids []int64, word string) []int64 {
		if utf8.RuneCountInString(word) > maxChars {
			return append(ids, unknown)
		}
		before := len(ids)
		for prefix := ""; word != ""; prefix = continuing {
			piece := prefix + word
			id, ok := vocab[piece]
			for !ok || hidden[piece] {
				_, size := utf8.DecodeLastRuneInString(piece)
				if piece = piece[:len(piece)-size]; len(piece) == len(prefix) {
					return append(ids[:before], unknown)
				}
				id, ok = vocab[piece]
			}
			ids, word = append(ids, id), word[len(piece)-len(prefix):]
		}
		return ids
	}, nil
}
