package vocabulary

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/model/subword"
)

// The defaults of transformers, and a bound that keeps a damaged setting from exhausting memory.
const (
	t5Sentinels   = 100
	pegasusOffset = 103
	maxUnlisted   = 1 << 16
)

// FromSentencePiece makes the tokenizer of T5, mT5 or Pegasus from the content of spiece.model, with the ids that
// transformers gives. As there, a character without a piece is unknown even if the model has pieces for bytes.
func FromSentencePiece(content []byte, s Settings) (*Vocabulary, error) {
	model, err := subword.ParseSentencePiece(content)
	if err != nil {
		return nil, err
	}
	pieces, err := s.withUnlisted(model.Pieces)
	if err != nil {
		return nil, err
	}
	unknown := slices.IndexFunc(pieces, func(p subword.ScoredPiece) bool { return p.Unknown })
	if unknown < 0 {
		return nil, errors.New("it has no unknown token")
	}
	ids := make(map[string]int64, len(pieces))
	entries := make([][2]any, len(pieces))
	var specials []string
	for id, p := range pieces {
		ids[p.Text], entries[id] = int64(id), [2]any{p.Text, p.Score}
		if p.Control || isSentinel(p) {
			specials = append(specials, p.Text)
		}
	}
	added, err := s.addedTo(ids, len(pieces))
	if err != nil {
		return nil, err
	}
	spaces := object{"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": true}
	file := tokenizerFile{ids: ids, added: added, steps: object{
		"normalizer":    nil,
		"pre_tokenizer": object{"type": "Sequence", "pretokenizers": []object{{"type": "WhitespaceSplit"}, spaces}},
		"decoder":       spaces,
		"model":         object{"type": "Unigram", "vocab": entries, "unk_id": unknown},
	}}
	if len(model.CharsMap) > 0 {
		file.steps["normalizer"] = object{"type": "Precompiled", "precompiled_charsmap": model.CharsMap}
	}
	return file.parse(specials, "", "</s>")
}

// withUnlisted adds the tokens of pretraining, which have ids in the model but no place in its SentencePiece file.
func (s Settings) withUnlisted(pieces []subword.ScoredPiece) ([]subword.ScoredPiece, error) {
	switch s.family() {
	case "", "t5", "mt5":
		count := t5Sentinels
		if slices.ContainsFunc(pieces, isSentinel) {
			count = 0
		}
		sentinels, err := unlisted("extra_ids", valueOr(s.ExtraIDs, count), t5Sentinel)
		slices.Reverse(sentinels)
		return slices.Concat(pieces, sentinels), err
	case "pegasus":
		masks, err := unlisted("offset", valueOr(s.Offset, pegasusOffset), pegasusMask)
		// Only <pad> and </s> keep their ids.
		return slices.Insert(pieces, min(2, len(pieces)), masks...), err
	}
	return nil, fmt.Errorf("it is the tokenizer of %s; only those of t5, mt5 and pegasus can be read", s.family())
}

func unlisted(setting string, count int, spell func(i int) string) ([]subword.ScoredPiece, error) {
	if count < 0 || count > maxUnlisted {
		return nil, fmt.Errorf("its %s is %d where 0 to %d are supported", setting, count, maxUnlisted)
	}
	pieces := make([]subword.ScoredPiece, count)
	for i := range pieces {
		pieces[i] = subword.ScoredPiece{Text: spell(i), Control: true}
	}
	return pieces, nil
}

func t5Sentinel(i int) string { return fmt.Sprintf("<extra_id_%d>", i) }

// isSentinel also knows those of mT5, which has them among its pieces, each after a space.
func isSentinel(p subword.ScoredPiece) bool {
	return strings.HasPrefix(strings.TrimPrefix(p.Text, "▁"), "<extra_id_")
}

func pegasusMask(i int) string {
	if i < 2 {
		return fmt.Sprintf("<mask_%d>", i+1)
	}
	return fmt.Sprintf("<unk_%d>", i)
}
