package subword

import "unicode/utf8"

// newWordPiece returns BERT's model: the longest piece first, and the unknown token for the whole
// word if any part of it has no piece.
func newWordPiece(s *modelSpec) (model, error) {
	unknown, err := s.readPieces()
	if err != nil {
		return nil, err
	}
	vocab := s.pieces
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
				piece = piece[:len(piece)-size]
				if len(piece) == len(prefix) {
					return append(ids[:before], unknown)
				}
				id, ok = vocab[piece]
			}
			ids = append(ids, id)
			word = word[len(piece)-len(prefix):]
		}
		return ids
	}, nil
}
