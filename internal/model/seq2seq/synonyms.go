package seq2seq

import (
	"slices"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
)

// The further inputs of an encoder that reads synonyms, each of Int64.
const (
	// SynonymIDs is [sources, synonyms, words], with -1 for padding.
	SynonymIDs = "synonym_ids"
	// SynonymPositions is [sources, synonyms].
	SynonymPositions = "synonym_positions"
)

const (
	noWord           = -1
	replaceableInput = "replaceable"
)

// synonymMultiple is the multiple that synonyms are padded to, so that the last bits of a result do not
// depend on the other sources of the batch.
const synonymMultiple = 16

// Synonym is a word or phrase that can stand for the source's token at Position.
type Synonym struct {
	Words    []int64
	Position int64
}

// PaddedSynonyms returns the inputs SynonymIDs and SynonymPositions, from each source's synonyms.
func PaddedSynonyms(sources [][]Synonym) (ids, positions onnx.Tensor) {
	count, length := synonymMultiple, 1
	for _, synonyms := range sources {
		count = max(count, roundUp(len(synonyms), synonymMultiple))
		for _, s := range synonyms {
			length = max(length, len(s.Words))
		}
	}
	words := slices.Repeat([]int64{noWord}, len(sources)*count*length)
	places := make([]int64, len(sources)*count)
	for i, synonyms := range sources {
		for j, s := range synonyms {
			copy(words[(i*count+j)*length:], s.Words)
			places[i*count+j] = s.Position
		}
	}
	shape := []int64{int64(len(sources)), int64(count), int64(length)}
	return onnx.Tensor{Shape: shape, Data: words}, onnx.Tensor{Shape: shape[:2], Data: places}
}

// Inspection is the graph that shows how a model that reads synonyms sees whole pairs.
type Inspection struct {
	// Attention is each label's weights over its source's synonyms, as [pairs, 1, labels, synonyms],
	// padded in the last two.
	Attention *onnx.Value
	// Replaceable has a logit for each word of the sources, in order. It is nil without labelling.
	Replaceable *onnx.Value
	// Inputs returns what a run needs, besides the weights.
	Inputs func([]Pair) map[string]onnx.Tensor
}

// Inspection builds that graph. The model must read synonyms.
func (a *Architecture) Inspection() *Inspection {
	n := newNet()
	a.teacherForced(n)
	in := &Inspection{Attention: n.synonymWeights, Inputs: a.inputs}
	if a.Labelling {
		in.Replaceable = a.labellingLogits(n)
	}
	return in
}
