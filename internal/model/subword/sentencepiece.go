package subword

import (
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
)

// SentencePiece is what a tokenizer needs of a unigram model that SentencePiece saved, such as spiece.model.
type SentencePiece struct {
	// Pieces are in the order of their ids.
	Pieces []ScoredPiece
	// CharsMap is the table of the Precompiled normalizer. It is empty if text is not normalised.
	CharsMap []byte
}

// ScoredPiece is an entry of a unigram vocabulary.
type ScoredPiece struct {
	Text  string
	Score float64
	// Control says that the piece is not text, and Unknown that it stands for what has no piece.
	Control, Unknown bool
}

// These are the numbers of the fields that are read, by their messages in sentencepiece_model.proto.
const (
	modelPieces, modelTrainer, modelNormalizer = 1, 2, 3
	pieceText, pieceScore, pieceType           = 1, 2, 3
	trainerType, trainerSpaceAsSuffix          = 3, 24
	normalizerCharsMap, normalizerDummyPrefix  = 2, 3
)

// These are values of trainerType and pieceType. The other types of piece are control tokens, spare ones and bytes.
const (
	unigramModel                                = 1
	normalPiece, unknownPiece, userDefinedPiece = 1, 2, 4
)

var errNotSentencePiece = errors.New("it is not a SentencePiece model, or is cut short")

// ParseSentencePiece reads a model file, and refuses one that is not a unigram model with the usual marks for spaces.
func ParseSentencePiece(data []byte) (*SentencePiece, error) {
	m := &SentencePiece{}
	whole := false
	err := eachField(data, func(f field) error {
		switch f.number {
		case modelPieces:
			return m.addPiece(f.bytes)
		case modelTrainer:
			return eachField(f.bytes, checkTrainer)
		case modelNormalizer:
			// This message comes after the pieces, so it shows that none of them was cut off.
			whole = true
			return eachField(f.bytes, m.readNormalizer)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !whole || len(m.Pieces) == 0 {
		return nil, errNotSentencePiece
	}
	return m, nil
}

func (m *SentencePiece) addPiece(message []byte) error {
	var p ScoredPiece
	err := eachField(message, func(f field) error {
		switch f.number {
		case pieceText:
			p.Text = string(f.bytes)
		case pieceScore:
			p.Score = float64(math.Float32frombits(uint32(f.integer)))
		case pieceType:
			p.Control = f.integer != normalPiece && f.integer != userDefinedPiece
			p.Unknown = f.integer == unknownPiece
		}
		return nil
	})
	if err != nil {
		return err
	}
	if p.Text == "" || !utf8.ValidString(p.Text) || math.IsNaN(p.Score) || math.IsInf(p.Score, 0) {
		return fmt.Errorf("its piece %d is damaged", len(m.Pieces))
	}
	m.Pieces = append(m.Pieces, p)
	return nil
}

func checkTrainer(f field) error {
	switch {
	case f.number == trainerType && f.integer != unigramModel:
		return errors.New("it is not a unigram model, the only kind of SentencePiece that is supported")
	case f.number == trainerSpaceAsSuffix && f.integer != 0:
		return unsupported("SentencePiece option", "treat_whitespace_as_suffix")
	}
	return nil
}

func (m *SentencePiece) readNormalizer(f field) error {
	switch {
	case f.number == normalizerCharsMap:
		m.CharsMap = f.bytes
	case f.number == normalizerDummyPrefix && f.integer == 0:
		return unsupported("SentencePiece option", "add_dummy_prefix=false")
	}
	return nil
}

// field is one field of a protobuf message. It has bytes or an integer, by its wire type.
type field struct {
	number  protowire.Number
	bytes   []byte
	integer uint64
}

func eachField(message []byte, visit func(field) error) error {
	for len(message) > 0 {
		number, kind, length := protowire.ConsumeField(message)
		if length < 0 {
			return errNotSentencePiece
		}
		// ConsumeField has checked all that is read below.
		_, _, tagLength := protowire.ConsumeTag(message)
		value := message[tagLength:length]
		f := field{number: number}
		switch kind {
		case protowire.BytesType:
			f.bytes, _ = protowire.ConsumeBytes(value)
		case protowire.VarintType:
			f.integer, _ = protowire.ConsumeVarint(value)
		case protowire.Fixed32Type:
			bits, _ := protowire.ConsumeFixed32(value)
			f.integer = uint64(bits)
		}
		if err := visit(f); err != nil {
			return err
		}
		message = message[length:]
	}
	return nil
}
